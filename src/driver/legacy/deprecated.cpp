// The deprecated functions that still mean something, in terms of today's.
#include <cudaProfiler.h>

#include <cstring>

#include "abi/device_model.h"
#include "driver/core/context.h"

namespace anywarp::driver {
namespace {

template <class Change>
CUresult change_launch(CUfunction function, Change change) {
  return with_context([&](Context& context) { change(context.function(function)->next_launch); });
}

CUresult set_parameter(CUfunction function, int offset, const void* value, std::size_t bytes) {
  return change_launch(function, [&](cpu::Function::NextLaunch& launch) {
    require(value != nullptr && offset >= 0 &&
            offset + bytes <= abi::device_model().parameter_bytes);
    launch.parameters.resize(std::max(launch.parameters.size(), offset + bytes));
    std::memcpy(launch.parameters.data() + offset, value, bytes);
  });
}

void check_banks(CUsharedconfig config) {
  require(static_cast<unsigned>(config) <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE);
}

}  // namespace

extern "C" {

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return with_device(device, [&](Context& /*context*/) {
    out(major) = static_cast<int>(abi::device_model().major());
    out(minor) = static_cast<int>(abi::device_model().minor());
  });
}

CUresult cuDeviceGetProperties(CUdevprop* properties, CUdevice device) {
  return with_device(device, [&](Context& context) {
    const auto get = [&](CUdevice_attribute which) {
      return context.device.attribute(which).value_or(0);
    };
    out(properties) = {
        get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        {get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X), get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
         get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
        {get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
         get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
        get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
        get(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY),
        get(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
        get(CU_DEVICE_ATTRIBUTE_MAX_PITCH),
        get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK),
        get(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
        get(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT)};
  });
}

CUresult cuCtxAttach(CUcontext* handle, unsigned flags) {
  return with_context([&](Context& context) {
    require(flags == 0);
    out(handle) = context.handle();
    ++context.attachments;
  });
}

CUresult cuCtxDetach(CUcontext handle) {
  return guarded([&] {
    Context& context = find_context(handle);
    if (context.attachments == 0) return cuCtxDestroy(handle);
    --context.attachments;
    return CUDA_SUCCESS;
  });
}

// The banks' size is fixed, as on every GPU since Kepler.
CUresult cuCtxGetSharedMemConfig(CUsharedconfig* config) {
  return with_context(
      [&](Context& /*context*/) { out(config) = CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE; });
}

CUresult cuCtxSetSharedMemConfig(CUsharedconfig config) {
  return with_context([&](Context& /*context*/) { check_banks(config); });
}

CUresult cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig config) {
  return with_context([&](Context& context) {
    context.function(function);
    check_banks(config);
  });
}

CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z) {
  return change_launch(function, [&](cpu::Function::NextLaunch& launch) {
    require(x > 0 && y > 0 && z > 0);
    launch.block = {static_cast<unsigned>(x), static_cast<unsigned>(y), static_cast<unsigned>(z)};
  });
}

CUresult cuFuncSetSharedSize(CUfunction function, unsigned bytes) {
  return change_launch(function,
                       [&](cpu::Function::NextLaunch& launch) { launch.shared_bytes = bytes; });
}

CUresult cuParamSetSize(CUfunction function, unsigned bytes) {
  return change_launch(function, [&](cpu::Function::NextLaunch& launch) {
    require(bytes <= abi::device_model().parameter_bytes);
    launch.parameters.resize(bytes);
  });
}

CUresult cuParamSeti(CUfunction function, int offset, unsigned value) {
  return set_parameter(function, offset, &value, sizeof value);
}

CUresult cuParamSetf(CUfunction function, int offset, float value) {
  return set_parameter(function, offset, &value, sizeof value);
}

CUresult cuParamSetv(CUfunction function, int offset, void* value, unsigned bytes) {
  return set_parameter(function, offset, value, bytes);
}

CUresult cuLaunchGridAsync(CUfunction function, int width, int height, CUstream stream) {
  return with_context([&](Context& context) {
    auto [block, shared_bytes, parameters] = context.function(function)->next_launch;
    std::size_t size = parameters.size();
    std::array<void*, 5> extra{CU_LAUNCH_PARAM_BUFFER_POINTER, parameters.data(),
                               CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    return cuLaunchKernel(function, width, height, 1, block.x, block.y, block.z, shared_bytes,
                          stream, nullptr, extra.data());
  });
}

CUresult cuLaunchGrid(CUfunction function, int width, int height) {
  return cuLaunchGridAsync(function, width, height, nullptr);
}

CUresult cuLaunch(CUfunction function) { return cuLaunchGrid(function, 1, 1); }

CUresult cuProfilerInitialize(const char* /*settings*/, const char* /*output*/,
                              CUoutput_mode /*mode*/) {
  return CUDA_ERROR_NOT_SUPPORTED;
}

// NVIDIA's profilers, which these speak to, are never attached.
CUresult cuProfilerStart() { return CUDA_SUCCESS; }
CUresult cuProfilerStop() { return CUDA_SUCCESS; }

}  // extern "C"
}  // namespace anywarp::driver
