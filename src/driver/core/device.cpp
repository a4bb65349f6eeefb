// Questions about the driver and its device.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <string>
#include <string_view>

#include "abi/cpu_info.h"
#include "abi/error_text.h"
#include "driver/core/context.h"
#include "jit/kernel_cache.h"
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
  return with_device(0, [&](Context& /*context*/) { out(count) = device_count(); });
}

CUresult cuDeviceGetName(char* name, int capacity, CUdevice device) {
  return with_device(device, [&](Context& /*context*/) {
    static const std::string& processor = *new std::string(os::processor_name());
    copy_text(processor.empty() ? "anywarp CPU" : "anywarp CPU (" + processor + ")", name,
              capacity);
  });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return with_device(device, [&](Context& context) {
    out(uuid) = {};
    copy_text(fmt::format("anywarp CPU {}", context.device.slot()), uuid->bytes,
              sizeof uuid->bytes);
  });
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
  return with_device(device, [&](Context& context) {
    copy_text(fmt::format("0000:{:02X}:00.0", context.device.slot()), id, capacity);
  });
}

CUresult cuDeviceGetByPCIBusId(CUdevice* device, const char* id) {
  return guarded([&] {
    // [domain:]bus:device[.function], where only the bus is ever other than zero.
    std::string text = &out(id);
    const std::size_t end = text.rfind(':');
    require(end != std::string::npos && end > 0);
    const std::size_t start = text.rfind(':', end - 1) + 1;
    int bus = -1;
    require(std::from_chars(&text[start], &text[end], bus, 16).ptr == &text[end]);
    const std::vector<int>& slots = primary_context(0).device.machine().visible_devices;
    const auto found = std::ranges::find(slots, bus);
    require(found != slots.end() &&
                text.erase(start, end - start).find_first_not_of("0:.") == std::string::npos,
            CUDA_ERROR_INVALID_DEVICE);
    out(device) = static_cast<int>(found - slots.begin());
  });
}

CUresult cuDeviceCanAccessPeer(int* can_access, CUdevice device, CUdevice peer) {
  return with_device(device, [&](Context& context) {
    out(can_access) = &primary_context(peer) != &context ? 1 : 0;
  });
}

CUresult cuDeviceGetP2PAttribute(int* value, CUdevice_P2PAttribute attribute, CUdevice from,
                                 CUdevice to) {
  return with_device(from, [&](Context& context) {
    require(&primary_context(to) != &context, CUDA_ERROR_INVALID_DEVICE);
    require(attribute >= CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK &&
            attribute <= CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED);
    out(value) = attribute == CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK ? 0 : 1;
  });
}

}  // extern "C"
}  // namespace anywarp::driver

bool anywarp_cpu_info(anywarp::abi::CpuInfo* info) {
  using namespace anywarp;
  const auto describe = [&](driver::Context& context) {
    const jit::Host& host = jit::host();
    const cpu::AddressSpace& addresses = context.device.machine().addresses;
    *info = {host.cpu.c_str(),
             host.llvm_version.c_str(),
             host.simd_lanes,
             context.device.multiprocessors(),
             addresses.all_keys() != 0,
             addresses.tells_devices_apart(),
             !addresses.reserved().empty()};
  };
  return cuInit(0) == CUDA_SUCCESS && driver::with_device(0, describe) == CUDA_SUCCESS;
}
