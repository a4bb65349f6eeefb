// Copies and fills.
#include "runtime/transfer.h"

#include <optional>
#include <span>

#include "runtime/call.h"
#include "runtime/registry.h"

namespace anywarp::runtime {
namespace {

/// The stream of an asynchronous call; nothing for a synchronous one.
using Order = std::optional<cudaStream_t>;

void check_kind(cudaMemcpyKind kind) {
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
}

CUresult copy(const Driver& cu, void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
              Order order) {
  check_kind(kind);
  if (bytes == 0) return CUDA_SUCCESS;
  const auto call = [&](auto synchronous, auto asynchronous, auto target, auto source) {
    return order ? asynchronous(target, source, bytes, *order) : synchronous(target, source, bytes);
  };
  switch (kind) {
    case cudaMemcpyHostToDevice:
      return call(cu.cuMemcpyHtoD, cu.cuMemcpyHtoDAsync, address_of(to), from);
    case cudaMemcpyDeviceToHost:
      return call(cu.cuMemcpyDtoH, cu.cuMemcpyDtoHAsync, to, address_of(from));
    case cudaMemcpyDeviceToDevice:
      return call(cu.cuMemcpyDtoD, cu.cuMemcpyDtoDAsync, address_of(to), address_of(from));
    default:
      return call(cu.cuMemcpy, cu.cuMemcpyAsync, address_of(to), address_of(from));
  }
}

cudaError_t copy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, Order order) {
  return with_context([&](const Driver& cu) { return copy(cu, to, from, bytes, kind, order); });
}

cudaError_t copy_between(void* to, int to_device, const void* from, int from_device, size_t bytes,
                         Order order) {
  return with_context([&](const Driver& cu) {
    check_device(to_device);
    check_device(from_device);
    return copy(cu, to, from, bytes, cudaMemcpyDeviceToDevice, order);
  });
}

CUmemorytype memory_type(cudaMemcpyKind kind, cudaMemcpyKind kind_with_this_side_on_host) {
  if (kind == cudaMemcpyDefault) return CU_MEMORYTYPE_UNIFIED;
  return kind == cudaMemcpyHostToHost || kind == kind_with_this_side_on_host ? CU_MEMORYTYPE_HOST
                                                                             : CU_MEMORYTYPE_DEVICE;
}

cudaError_t copy(const cudaMemcpy3DParms* parameters, Order order) {
  return with_context([&](const Driver& cu) {
    const cudaMemcpy3DParms& p = out(parameters);
    const auto [width, height, depth] = p.extent;
    check_kind(p.kind);
    if (width == 0 || height == 0 || depth == 0) return CUDA_SUCCESS;
    const CUDA_MEMCPY3D description = describe(p);
    return order ? cu.cuMemcpy3DAsync(&description, *order) : cu.cuMemcpy3D(&description);
  });
}

cudaError_t copy(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                 size_t height, cudaMemcpyKind kind, Order order) {
  const cudaMemcpy3DParms parameters{
      .srcPtr = make_cudaPitchedPtr(const_cast<void*>(from), from_pitch, width, height),
      .dstPtr = make_cudaPitchedPtr(to, to_pitch, width, height),
      .extent = make_cudaExtent(width, height, 1),
      .kind = kind};
  return copy(&parameters, order);
}

cudaError_t copy_to_symbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                           cudaMemcpyKind kind, Order order) {
  return with_context([&](const Driver& cu) {
    if (bytes == 0) return CUDA_SUCCESS;
    void* to = part_of(symbol, offset, bytes, kind, cudaMemcpyHostToDevice);
    return copy(cu, to, from, bytes, kind, order);
  });
}

cudaError_t copy_from_symbol(void* to, const void* symbol, size_t bytes, size_t offset,
                             cudaMemcpyKind kind, Order order) {
  return with_context([&](const Driver& cu) {
    if (bytes == 0) return CUDA_SUCCESS;
    const void* from = part_of(symbol, offset, bytes, kind, cudaMemcpyDeviceToHost);
    return copy(cu, to, from, bytes, kind, order);
  });
}

cudaError_t fill(void* to, int value, size_t bytes, Order order) {
  return with_context([&](const Driver& cu) {
    if (bytes == 0) return CUDA_SUCCESS;
    const auto byte = static_cast<unsigned char>(value);
    return order ? cu.cuMemsetD8Async(address_of(to), byte, bytes, *order)
                 : cu.cuMemsetD8(address_of(to), byte, bytes);
  });
}

cudaError_t fill(cudaPitchedPtr to, int value, cudaExtent extent, Order order) {
  return with_context([&](const Driver& cu) {
    auto [width, rows, slices] = extent;
    if (width == 0 || rows == 0 || slices == 0) return;
    require(slices == 1 || rows <= to.ysize);
    if (rows == to.ysize) {  // the slices follow each other like rows
      require(!__builtin_mul_overflow(rows, slices, &rows));
      slices = 1;
    }
    const auto byte = static_cast<unsigned char>(value);
    for (size_t slice = 0; slice < slices; ++slice) {
      const CUdeviceptr start = address_of(to.ptr) + slice * to.pitch * to.ysize;
      check(order ? cu.cuMemsetD2D8Async(start, to.pitch, byte, width, rows, *order)
                  : cu.cuMemsetD2D8(start, to.pitch, byte, width, rows));
    }
  });
}

cudaError_t fill(void* to, size_t pitch, int value, size_t width, size_t height, Order order) {
  return fill(make_cudaPitchedPtr(to, pitch, width, height), value,
              make_cudaExtent(width, height, 1), order);
}

cudaError_t copy(const cudaMemcpy3DPeerParms* parameters, Order order) {
  const cudaError_t error = guarded([&] {
    check_device(out(parameters).srcDevice);
    check_device(parameters->dstDevice);
  });
  if (error != cudaSuccess) return error;
  const cudaMemcpy3DPeerParms& p = *parameters;
  const cudaMemcpy3DParms plain{p.srcArray, p.srcPos, p.srcPtr, p.dstArray,
                                p.dstPos,   p.dstPtr, p.extent, cudaMemcpyDeviceToDevice};
  return copy(&plain, order);
}

}  // namespace

CUDA_MEMCPY3D describe(const cudaMemcpy3DParms& p) {
  const auto [width, height, depth] = p.extent;
  check_kind(p.kind);
  require(p.srcArray == nullptr && p.dstArray == nullptr);
  const bool is_one_row = height == 1 && depth == 1;
  require(is_one_row || (width <= p.srcPtr.pitch && width <= p.dstPtr.pitch),
          cudaErrorInvalidPitchValue);
  return {
      .srcXInBytes = p.srcPos.x,
      .srcY = p.srcPos.y,
      .srcZ = p.srcPos.z,
      .srcMemoryType = memory_type(p.kind, cudaMemcpyHostToDevice),
      .srcHost = p.srcPtr.ptr,
      .srcDevice = address_of(p.srcPtr.ptr),
      .srcPitch = p.srcPtr.pitch,
      .srcHeight = p.srcPtr.ysize,
      .dstXInBytes = p.dstPos.x,
      .dstY = p.dstPos.y,
      .dstZ = p.dstPos.z,
      .dstMemoryType = memory_type(p.kind, cudaMemcpyDeviceToHost),
      .dstHost = p.dstPtr.ptr,
      .dstDevice = address_of(p.dstPtr.ptr),
      .dstPitch = p.dstPtr.pitch,
      .dstHeight = p.dstPtr.ysize,
      .WidthInBytes = width,
      .Height = height,
      .Depth = depth,
  };
}

cudaMemcpy3DParms parameters_of(const CUDA_MEMCPY3D& d) {
  const bool from_host = d.srcMemoryType == CU_MEMORYTYPE_HOST;
  const bool to_host = d.dstMemoryType == CU_MEMORYTYPE_HOST;
  cudaMemcpyKind kind = to_host ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
  if (from_host) kind = to_host ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
  if (d.srcMemoryType == CU_MEMORYTYPE_UNIFIED || d.dstMemoryType == CU_MEMORYTYPE_UNIFIED)
    kind = cudaMemcpyDefault;
  return {.srcPos = {d.srcXInBytes, d.srcY, d.srcZ},
          .srcPtr = {from_host ? const_cast<void*>(d.srcHost) : to_pointer(d.srcDevice), d.srcPitch,
                     0, d.srcHeight},
          .dstPos = {d.dstXInBytes, d.dstY, d.dstZ},
          .dstPtr = {to_host ? d.dstHost : to_pointer(d.dstDevice), d.dstPitch, 0, d.dstHeight},
          .extent = {d.WidthInBytes, d.Height, d.Depth},
          .kind = kind};
}

void* part_of(const void* symbol, size_t offset, size_t bytes, cudaMemcpyKind kind,
              cudaMemcpyKind host_kind) {
  const Variable variable = registry().variable(symbol);
  require(offset <= variable.size && bytes <= variable.size - offset);
  require(kind == host_kind || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
          cudaErrorInvalidMemcpyDirection);
  return to_pointer(variable.address + offset);
}

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copy(to, from, bytes, kind, std::nullopt);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy(to, from, bytes, kind, stream);
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return copy(to, to_pitch, from, from_pitch, width, height, kind, std::nullopt);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return copy(to, to_pitch, from, from_pitch, width, height, kind, stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) {
  return copy(parameters, std::nullopt);
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
  return copy(parameters, stream);
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t bytes) {
  return copy_between(to, to_device, from, from_device, bytes, std::nullopt);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t bytes, cudaStream_t stream) {
  return copy_between(to, to_device, from, from_device, bytes, stream);
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* parameters) {
  return copy(parameters, std::nullopt);
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* parameters, cudaStream_t stream) {
  return copy(parameters, stream);
}

cudaError_t cudaMemcpyBatchAsync(void* const* to, const void* const* from, const size_t* bytes,
                                 size_t count, cudaMemcpyAttributes* attributes,
                                 size_t* first_copies, size_t attribute_count,
                                 cudaStream_t stream) {
  return with_context([&](const Driver& cu) {
    require(to != nullptr && from != nullptr && bytes != nullptr && stream != nullptr &&
            stream != cudaStreamLegacy);
    require(attributes != nullptr && attribute_count > 0 && out(first_copies) == 0 &&
            first_copies[attribute_count - 1] < count);
    bool waits = false;
    for (const cudaMemcpyAttributes& each : std::span(attributes, attribute_count)) {
      require(each.srcAccessOrder >= cudaMemcpySrcAccessOrderStream &&
              each.srcAccessOrder <= cudaMemcpySrcAccessOrderAny);
      waits |= each.srcAccessOrder == cudaMemcpySrcAccessOrderDuringApiCall;
    }
    for (size_t i = 0; i < count; ++i)
      check(copy(cu, to[i], from[i], bytes[i], cudaMemcpyDefault, stream));
    if (waits) check(cu.cuStreamSynchronize(stream));
  });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return copy_to_symbol(symbol, from, bytes, offset, kind, std::nullopt);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_to_symbol(symbol, from, bytes, offset, kind, stream);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return copy_from_symbol(to, symbol, bytes, offset, kind, std::nullopt);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_from_symbol(to, symbol, bytes, offset, kind, stream);
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) {
  return fill(to, value, bytes, std::nullopt);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return fill(to, value, bytes, stream);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return fill(to, pitch, value, width, height, std::nullopt);
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return fill(to, pitch, value, width, height, stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return fill(to, value, extent, std::nullopt);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return fill(to, value, extent, stream);
}

}  // extern "C"
}  // namespace anywarp::runtime
