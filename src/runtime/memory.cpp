// Allocating memory, and asking what a pointer or a symbol stands for.
#include <array>

#include "runtime/registry.h"
#include "runtime/same_layout.h"

namespace anywarp::runtime {
namespace {

/// An empty allocation is a null pointer, which the driver would refuse to give.
template <class Allocate>
cudaError_t allocate(void** pointer, bool is_empty, Allocate driver_call) {
  return with_context([&](const Driver& cu) {
    out(pointer) = nullptr;
    CUdeviceptr address = 0;
    if (!is_empty) check(driver_call(cu, &address));
    *pointer = to_pointer(address);
  });
}

CUmemLocation to_driver(cudaMemLocation location) {
  return {static_cast<CUmemLocationType>(location.type), location.id};
}

/// Drivers before CUDA 12.2 know a location only by a device's number.
CUdevice as_device(cudaMemLocation location) {
  if (location.type == cudaMemLocationTypeDevice) return location.id;
  require(location.type == cudaMemLocationTypeHost, cudaErrorCallRequiresNewerDriver);
  return CU_DEVICE_CPU;
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return allocate(pointer, bytes == 0, [&](const Driver& cu, CUdeviceptr* address) {
    return cu.cuMemAlloc(address, bytes);
  });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  if (pitch == nullptr) return remember(cudaErrorInvalidValue);
  *pitch = 0;
  return allocate(pointer, width == 0 || height == 0, [&](const Driver& cu, CUdeviceptr* address) {
    return cu.cuMemAllocPitch(address, pitch, width, height, 4);
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
  if (pointer == nullptr) return remember(cudaErrorInvalidValue);
  size_t rows = 0;
  if (__builtin_mul_overflow(extent.height, extent.depth, &rows)) {
    return remember(cudaErrorMemoryAllocation);
  }
  *pointer = make_cudaPitchedPtr(nullptr, 0, extent.width, extent.height);
  return cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width, rows);
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return allocate(pointer, bytes == 0, [&](const Driver& cu, CUdeviceptr* address) {
    return cu.cuMemAllocManaged(address, bytes, flags);
  });
}

cudaError_t cudaFree(void* pointer) {
  return with_context([&](const Driver& cu) { return cu.cuMemFree(address_of(pointer)); });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return cudaHostAlloc(pointer, bytes, cudaHostAllocDefault);
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return with_context([&](const Driver& cu) {
    out(pointer) = nullptr;
    return bytes == 0 ? CUDA_SUCCESS : cu.cuMemHostAlloc(pointer, bytes, flags);
  });
}

cudaError_t cudaFreeHost(void* pointer) {
  return with_context([&](const Driver& cu) {
    return pointer == nullptr ? CUDA_SUCCESS : cu.cuMemFreeHost(pointer);
  });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return with_context(
      [&](const Driver& cu) { return cu.cuMemHostRegister(pointer, bytes, flags); });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return with_context([&](const Driver& cu) { return cu.cuMemHostUnregister(pointer); });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
  return allocate(on_device, false, [&](const Driver& cu, CUdeviceptr* address) {
    return cu.cuMemHostGetDevicePointer(address, on_host, flags);
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return with_context([&](const Driver& cu) { return cu.cuMemHostGetFlags(flags, pointer); });
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  return with_context([&](const Driver& cu) { return cu.cuMemGetInfo(available, total); });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return with_context([&](const Driver& cu) {
    cudaPointerAttributes& result = out(attributes) = {};
    unsigned type = 0;
    unsigned is_managed = 0;
    std::array questions{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                         CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                         CU_POINTER_ATTRIBUTE_HOST_POINTER};
    std::array<void*, questions.size()> answers{&type, &is_managed, &result.device,
                                                static_cast<void*>(&result.devicePointer),
                                                static_cast<void*>(&result.hostPointer)};
    check(cu.cuPointerGetAttributes(questions.size(), questions.data(), answers.data(),
                                    address_of(pointer)));
    result.type = is_managed != 0 ? cudaMemoryTypeManaged : static_cast<cudaMemoryType>(type);
  });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream) {
  return with_context([&](const Driver& cu) {
    const CUresult result =
        cu.cuMemPrefetchAsync(address_of(pointer), bytes, to_driver(location), flags, stream);
    if (result != CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER) return result;
    require(flags == 0);
    static auto* const older =
        driver_function<CUresult(CUdeviceptr, size_t, CUdevice, CUstream)>("cuMemPrefetchAsync");
    return older(address_of(pointer), bytes, as_device(location), stream);
  });
}

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                          cudaMemLocation location) {
  return with_context([&](const Driver& cu) {
    const auto what = static_cast<CUmem_advise>(advice);
    const CUresult result = cu.cuMemAdvise(address_of(pointer), bytes, what, to_driver(location));
    if (result != CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER) return result;
    static auto* const older =
        driver_function<CUresult(CUdeviceptr, size_t, CUmem_advise, CUdevice)>("cuMemAdvise");
    const bool ignores_location = advice == cudaMemAdviseSetReadMostly ||
                                  advice == cudaMemAdviseUnsetReadMostly ||
                                  advice == cudaMemAdviseUnsetPreferredLocation;
    return older(address_of(pointer), bytes, what,
                 ignores_location ? CU_DEVICE_CPU : as_device(location));
  });
}

cudaError_t cudaMemRangeGetAttribute(void* value, size_t value_bytes,
                                     cudaMemRangeAttribute attribute, const void* pointer,
                                     size_t bytes) {
  return pass_on(&Driver::cuMemRangeGetAttribute, value, value_bytes, attribute, pointer, bytes);
}

cudaError_t cudaMemRangeGetAttributes(void** values, size_t* value_bytes,
                                      cudaMemRangeAttribute* attributes, size_t count,
                                      const void* pointer, size_t bytes) {
  return with_context([&](const Driver& cu) {
    require(values != nullptr && value_bytes != nullptr && attributes != nullptr);
    for (size_t i = 0; i < count; ++i) {
      check(cu.cuMemRangeGetAttribute(values[i], value_bytes[i],
                                      as<CUmem_range_attribute>(attributes[i]), address_of(pointer),
                                      bytes));
    }
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes,
                                     unsigned flags) {
  return with_context([&](const Driver& cu) {
    return cu.cuStreamAttachMemAsync(stream, address_of(pointer), bytes, flags);
  });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return with_context([&](const Driver& /*cu*/) {
    out(pointer) = to_pointer(registry().variable(symbol).address);
  });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return with_context([&](const Driver& /*cu*/) { out(bytes) = registry().variable(symbol).size; });
}

}  // extern "C"
}  // namespace anywarp::runtime
