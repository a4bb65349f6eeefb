// What a program can ask of a kernel, and set in it.
#include "abi/device_model.h"
#include "driver/core/module.h"

namespace anywarp::driver {
namespace {

std::size_t wide_attribute_of(cpu::Function& function, CUfunction_attribute attribute) {
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
      return function.layout().max_threads;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
      return function.layout().static_shared_bytes;
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES:
      return function.module().constant_bytes();
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
      return function.layout().local_bytes;
    case CU_FUNC_ATTRIBUTE_NUM_REGS:
      return abi::device_model().thread_registers();
    case CU_FUNC_ATTRIBUTE_PTX_VERSION:
      return function.module().syntax().architecture;
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION:
      return abi::device_model().architecture;
    case CU_FUNC_ATTRIBUTE_CACHE_MODE_CA:
    case CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH:
    case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED:
    case CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
      return 0;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
      return function.max_dynamic_shared_bytes;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
      return function.preferred_carveout;
    case CU_FUNC_ATTRIBUTE_MAX:
      break;
  }
  throw cpu::Error(CUDA_ERROR_INVALID_VALUE);
}

}  // namespace

int attribute_of(cpu::Function& function, CUfunction_attribute attribute) {
  return static_cast<int>(wide_attribute_of(function, attribute));
}

void set_attribute(cpu::Function& function, CUfunction_attribute attribute, int value) {
  if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
    require(value >= 0 && value + function.layout().static_shared_bytes <=
                              abi::device_model().opt_in_shared_bytes());
    function.max_dynamic_shared_bytes = value;
  } else {
    require(attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
    require(value >= -1 && value <= 100);
    function.preferred_carveout = value;
  }
}

void describe_parameter(const cpu::Function& function, std::size_t index, std::size_t* offset,
                        std::size_t* bytes) {
  require(index < function.layout().parameters.size());
  const auto [start, size] = function.layout().parameters[index];
  out(offset) = start;
  if (bytes != nullptr) *bytes = size;
}

extern "C" {

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return with_context(
      [&](Context& context) { out(value) = attribute_of(*context.function(function), attribute); });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return with_context(
      [&](Context& context) { set_attribute(*context.function(function), attribute, value); });
}

// A preference, and a CPU's caches cannot be divided.
CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache config) {
  return with_context([&](Context& context) {
    context.function(function);
    require(static_cast<unsigned>(config) <= CU_FUNC_CACHE_PREFER_EQUAL);
  });
}

CUresult cuFuncGetName(const char** name, CUfunction function) {
  return with_context(
      [&](Context& context) { out(name) = context.function(function)->name().c_str(); });
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* bytes) {
  return with_context([&](Context& context) {
    describe_parameter(*context.function(function), index, offset, bytes);
  });
}

}  // extern "C"
}  // namespace anywarp::driver
