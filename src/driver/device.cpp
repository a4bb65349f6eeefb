// Questions about the driver and its device.
#include <cstdio>
#include <string>
#include <string_view>

#include "abi/cpu_info.h"
#include "abi/error_text.h"
#include "driver/context.h"
#include "jit/program.h"
#include "support/os.h"

namespace anywarp::driver {
namespace {

void copy_text(const std::string& text, char* buffer, int capacity) {
  require(buffer != nullptr && capacity > 0);
  std::snprintf(buffer, capacity, "%s", text.c_str());
}

CUresult give_text(const char* text, const char** result) {
  if (result != nullptr) *result = text;
  return result != nullptr && text != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

extern "C" {

CUresult cuDriverGetVersion(int* version) {
  return guarded([&] { out(version) = CUDA_VERSION; });
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  return give_text(abi::driver_error_text(error).name, name);
}

CUresult cuGetErrorString(CUresult error, const char** description) {
  return give_text(abi::driver_error_text(error).description, description);
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return with_device(ordinal, [&](Context& /*context*/) { out(device) = ordinal; });
}

CUresult cuDeviceGetCount(int* count) {
  return with_device(0, [&](Context& /*context*/) { out(count) = 1; });
}

CUresult cuDeviceGetName(char* name, int capacity, CUdevice device) {
  return with_device(device, [&](Context& /*context*/) {
    static const std::string& processor = *new std::string(os::processor_name());
    copy_text(processor.empty() ? "anywarp CPU" : "anywarp CPU (" + processor + ")", name,
              capacity);
  });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return with_device(device, [&](Context& /*context*/) { out(uuid) = {"anywarp CPU 0"}; });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return with_device(device,
                     [&](Context& context) { out(bytes) = context.device.memory().capacity(); });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return with_device(device, [&](Context& context) {
    const std::optional<int> found = context.device.attribute(attribute);
    if (!found) return CUDA_ERROR_INVALID_VALUE;
    out(value) = *found;
    return CUDA_SUCCESS;
  });
}

CUresult cuDeviceGetPCIBusId(char* id, int capacity, CUdevice device) {
  return with_device(device,
                     [&](Context& /*context*/) { copy_text("0000:00:00.0", id, capacity); });
}

CUresult cuDeviceGetByPCIBusId(CUdevice* device, const char* id) {
  return with_device(0, [&](Context& /*context*/) {
    // The domain or the function may be left out.
    const std::string_view text = &out(id);
    require(text.find(':') != std::string_view::npos);
    require(text.find_first_not_of("0:.") == std::string_view::npos, CUDA_ERROR_INVALID_DEVICE);
    out(device) = 0;
  });
}

CUresult cuDeviceCanAccessPeer(int* can_access, CUdevice device, CUdevice peer) {
  return with_device(device, [&](Context& /*context*/) {
    require(peer == 0, CUDA_ERROR_INVALID_DEVICE);
    out(can_access) = 0;
  });
}

}  // extern "C"
}  // namespace anywarp::driver

bool anywarp_cpu_info(anywarp::abi::CpuInfo* info) {
  using namespace anywarp;
  const auto describe = [&](driver::Context& context) {
    const jit::Host& host = jit::host();
    *info = {host.cpu.c_str(), host.llvm_version.c_str(), host.simd_lanes,
             context.device.multiprocessors()};
  };
  return cuInit(0) == CUDA_SUCCESS && driver::with_device(0, describe) == CUDA_SUCCESS;
}
