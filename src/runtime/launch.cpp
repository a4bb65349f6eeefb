// Kernels: launching them, their attributes and their occupancy.
#include <array>
#include <climits>
#include <span>
#include <utility>

#include "runtime/checked.h"
#include "runtime/registry.h"
#include "runtime/same_layout.h"

namespace anywarp::runtime {
namespace {

struct Configuration {
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
};

/// A stack, since a launch's arguments are evaluated after its <<<...>>> and may launch too. An
/// argument that throws leaves its entry behind, so the oldest entries are overwritten.
constexpr unsigned kMaxPendingLaunches = 16;
thread_local std::array<Configuration, kMaxPendingLaunches> configurations;
thread_local unsigned pushed = 0;
/// Whether the next launch comes from a kernel's stub, which drops the result.
thread_local bool is_in_stub = false;

CUfunction function_of(const void* kernel) { return registry().kernel(kernel).function; }

int attribute_of(CUfunction function, CUfunction_attribute attribute) {
  int value = 0;
  check(driver().cuFuncGetAttribute(&value, attribute, function));
  return value;
}

int resident_blocks(CUfunction function, int block_size, size_t shared_bytes, unsigned flags = 0) {
  int blocks = 0;
  check(driver().cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, function, block_size,
                                                                      shared_bytes, flags));
  return blocks;
}

}  // namespace

extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  configurations[pushed++ % kMaxPendingLaunches] = {grid, block, shared_bytes, stream};
  return 0;
}

ANYWARP_EXPORT cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                                      cudaStream_t* stream) {
  // The stub launches whatever this returns, so give it an empty grid.
  const Configuration top =
      pushed > 0 ? configurations[--pushed % kMaxPendingLaunches] : Configuration{.grid = 0};
  *grid = top.grid;
  *block = top.block;
  *shared_bytes = top.shared_bytes;
  *stream = top.stream;
  is_in_stub = true;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  const cudaError_t error = with_context([&](const Driver& cu) {
    require(shared_bytes <= UINT_MAX);
    return cu.cuLaunchKernel(function_of(kernel), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                             shared_bytes, stream, arguments, nullptr);
  });
  if (std::exchange(is_in_stub, false) && error != cudaSuccess) tell_of_refused_launch(error);
  return error;
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  return with_context([&](const Driver& cu) {
    require(shared_bytes <= UINT_MAX);
    return cu.cuLaunchCooperativeKernel(function_of(kernel), grid.x, grid.y, grid.z, block.x,
                                        block.y, block.z, shared_bytes, stream, arguments);
  });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                void** arguments) {
  return with_context([&](const Driver& cu) {
    const auto [grid, block, shared_bytes, stream, asked, count] = out(config);
    require((count == 0 || asked != nullptr) && shared_bytes <= UINT_MAX);
    std::vector<CUlaunchAttribute> attributes;
    for (const cudaLaunchAttribute& attribute : std::span(asked, count)) {
      // It allows an overlap, which code for sm_80 has no way to wait out.
      if (attribute.id == cudaLaunchAttributeProgrammaticStreamSerialization) continue;
      attributes.push_back(as<CUlaunchAttribute>(attribute));
    }
    const CUlaunchConfig converted{grid.x,
                                   grid.y,
                                   grid.z,
                                   block.x,
                                   block.y,
                                   block.z,
                                   static_cast<unsigned>(shared_bytes),
                                   stream,
                                   attributes.data(),
                                   static_cast<unsigned>(attributes.size())};
    return cu.cuLaunchKernelEx(&converted, function_of(kernel), arguments, nullptr);
  });
}

cudaError_t cudaGetKernel(cudaKernel_t* handle, const void* kernel) {
  return with_context(
      [&](const Driver& /*cu*/) { out(handle) = registry().kernel_handle(kernel); });
}

cudaError_t cudaFuncGetName(const char** name, const void* kernel) {
  return with_context([&](const Driver& cu) {
    const LoadedKernel found = registry().kernel(kernel);
    out(name) = found.name;
    return found.name != nullptr ? CUDA_SUCCESS : cu.cuFuncGetName(name, found.function);
  });
}

cudaError_t cudaFuncGetParamInfo(const void* kernel, size_t index, size_t* offset, size_t* bytes) {
  return with_context([&](const Driver& cu) {
    return cu.cuFuncGetParamInfo(function_of(kernel), index, offset, bytes);
  });
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* function, const void* kernel) {
  return with_context([&](const Driver& /*cu*/) { out(function) = function_of(kernel); });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return with_context([&](const Driver& /*cu*/) {
    cudaFuncAttributes& result = out(attributes) = {};
    CUfunction function = function_of(kernel);
    const auto read = [&](auto& field, CUfunction_attribute attribute) {
      field = attribute_of(function, attribute);
    };
    read(result.sharedSizeBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    read(result.constSizeBytes, CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES);
    read(result.localSizeBytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
    read(result.maxThreadsPerBlock, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    read(result.numRegs, CU_FUNC_ATTRIBUTE_NUM_REGS);
    read(result.ptxVersion, CU_FUNC_ATTRIBUTE_PTX_VERSION);
    read(result.binaryVersion, CU_FUNC_ATTRIBUTE_BINARY_VERSION);
    read(result.cacheModeCA, CU_FUNC_ATTRIBUTE_CACHE_MODE_CA);
    read(result.maxDynamicSharedSizeBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    read(result.preferredShmemCarveout, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
    // These stay 0 if the driver has no answer, as for a device without clusters.
    const auto ask = [&](int& field, CUfunction_attribute attribute) {
      driver().cuFuncGetAttribute(&field, attribute, function);
    };
    ask(result.clusterDimMustBeSet, CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET);
    ask(result.requiredClusterWidth, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH);
    ask(result.requiredClusterHeight, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT);
    ask(result.requiredClusterDepth, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH);
    ask(result.nonPortableClusterSizeAllowed, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED);
    ask(result.clusterSchedulingPolicyPreference,
        CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE);
  });
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return with_context([&](const Driver& cu) {
    return cu.cuFuncSetAttribute(function_of(kernel), static_cast<CUfunction_attribute>(attribute),
                                 value);
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache config) {
  return with_context([&](const Driver& cu) {
    return cu.cuFuncSetCacheConfig(function_of(kernel), static_cast<CUfunc_cache>(config));
  });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* kernel, cudaSharedMemConfig config) {
  const cudaError_t error = with_context([&](const Driver& /*cu*/) { function_of(kernel); });
  return error != cudaSuccess ? error : cudaDeviceSetSharedMemConfig(config);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel,
                                                          int block_size, size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, block_size,
                                                                shared_bytes, cudaOccupancyDefault);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel,
                                                                   int block_size,
                                                                   size_t shared_bytes,
                                                                   unsigned flags) {
  return with_context([&](const Driver& /*cu*/) {
    out(blocks) = resident_blocks(function_of(kernel), block_size, shared_bytes, flags);
  });
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, const void* kernel,
                                                      int blocks, int block_size) {
  return with_context([&](const Driver& /*cu*/) {
    CUfunction function = function_of(kernel);
    require(blocks > 0 && resident_blocks(function, block_size, 0) >= blocks);
    size_t fits = 0;
    size_t too_much = attribute_of(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) + 1;
    while (too_much - fits > 1) {
      const size_t middle = (fits + too_much) / 2;
      (resident_blocks(function, block_size, middle) >= blocks ? fits : too_much) = middle;
    }
    out(shared_bytes) = fits;
  });
}

}  // extern "C"
}  // namespace anywarp::runtime
