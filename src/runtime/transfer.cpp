// Copies and fills.
#include "runtime/transfer.h"

#include <algorithm>
#include <optional>
#include <span>

#include "runtime/array.h"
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

/// Here x and the width count bytes, also in arrays.
CUDA_MEMCPY3D describe_in_bytes(const cudaMemcpy3DParms& p) {
  const auto [width, height, depth] = p.extent;
  const auto type_of = [&](cudaArray_t array, const cudaPitchedPtr& memory,
                           cudaMemcpyKind host_kind) {
    const CUmemorytype type = memory_type(p.kind, host_kind);
    if (array != nullptr) {
      require(memory.ptr == nullptr && type != CU_MEMORYTYPE_HOST);
      return CU_MEMORYTYPE_ARRAY;
    }
    require((height == 1 && depth == 1) || width <= memory.pitch, cudaErrorInvalidPitchValue);
    return type;
  };
  return {
      .srcXInBytes = p.srcPos.x,
      .srcY = p.srcPos.y,
      .srcZ = p.srcPos.z,
      .srcMemoryType = type_of(p.srcArray, p.srcPtr, cudaMemcpyHostToDevice),
      .srcHost = p.srcPtr.ptr,
      .srcDevice = address_of(p.srcPtr.ptr),
      .srcArray = runtime::to_driver(p.srcArray),
      .srcPitch = p.srcPtr.pitch,
      .srcHeight = p.srcPtr.ysize,
      .dstXInBytes = p.dstPos.x,
      .dstY = p.dstPos.y,
      .dstZ = p.dstPos.z,
      .dstMemoryType = type_of(p.dstArray, p.dstPtr, cudaMemcpyDeviceToHost),
      .dstHost = p.dstPtr.ptr,
      .dstDevice = address_of(p.dstPtr.ptr),
      .dstArray = runtime::to_driver(p.dstArray),
      .dstPitch = p.dstPtr.pitch,
      .dstHeight = p.dstPtr.ysize,
      .WidthInBytes = width,
      .Height = height,
      .Depth = depth,
  };
}

CUresult copy(const Driver& cu, const CUDA_MEMCPY3D& description, Order order) {
  return order ? cu.cuMemcpy3DAsync(&description, *order) : cu.cuMemcpy3D(&description);
}

cudaError_t copy(const cudaMemcpy3DParms* parameters, Order order) {
  return with_context([&](const Driver& cu) {
    const cudaMemcpy3DParms& p = out(parameters);
    check_kind(p.kind);
    if (p.extent.width == 0 || p.extent.height == 0 || p.extent.depth == 0) return CUDA_SUCCESS;
    return copy(cu, describe(p), order);
  });
}

/// One side of a copy that involves an array.
struct Corner {
  cudaArray_const_t array = nullptr;
  size_t x = 0, y = 0;
  const void* memory = nullptr;
  size_t pitch = 0;
  bool is_array = true;
};

Corner in_memory(const void* pointer, size_t pitch = 0) {
  return {.memory = pointer, .pitch = pitch, .is_array = false};
}

void check_corners(const Corner& to, const Corner& from, cudaMemcpyKind kind) {
  check_kind(kind);
  for (const auto& [corner, host_kind] :
       {std::pair{to, cudaMemcpyDeviceToHost}, {from, cudaMemcpyHostToDevice}}) {
    if (!corner.is_array) continue;
    require(memory_type(kind, host_kind) != CU_MEMORYTYPE_HOST, cudaErrorInvalidMemcpyDirection);
    require(corner.array != nullptr, cudaErrorInvalidResourceHandle);
  }
}

void copy_rows(const Driver& cu, const Corner& to, const Corner& from, size_t width, size_t height,
               cudaMemcpyKind kind, Order order) {
  const auto memory = [&](const Corner& corner) {
    return make_cudaPitchedPtr(const_cast<void*>(corner.memory), corner.pitch, width, height);
  };
  check(copy(cu,
             describe_in_bytes({.srcArray = const_cast<cudaArray_t>(from.array),
                                .srcPos = {from.x, from.y, 0},
                                .srcPtr = memory(from),
                                .dstArray = const_cast<cudaArray_t>(to.array),
                                .dstPos = {to.x, to.y, 0},
                                .dstPtr = memory(to),
                                .extent = {width, height, 1},
                                .kind = kind}),
             order));
}

cudaError_t copy_rectangle(const Corner& to, const Corner& from, size_t width, size_t height,
                           cudaMemcpyKind kind, Order order) {
  return with_context([&](const Driver& cu) {
    if (width == 0 || height == 0) return;
    check_corners(to, from, kind);
    copy_rows(cu, to, from, width, height, kind, order);
  });
}

/// A place in a run of bytes that goes on from the end of one row to the start of the next.
class Cursor {
 public:
  Cursor(const Driver& cu, const Corner& corner, size_t bytes) : corner_(corner) {
    if (!corner.is_array) return;
    const CUDA_ARRAY3D_DESCRIPTOR array = describe(cu, corner.array);
    const size_t rows = std::max<size_t>(array.Height, 1);
    row_bytes_ = array.Width * texel_bytes(cu, corner.array);
    require(corner.x < row_bytes_ && corner.y < rows &&
            bytes <= ((rows - corner.y) * row_bytes_) - corner.x);
  }

  [[nodiscard]] size_t rest_of_row() const { return row_bytes_ - corner_.x; }
  [[nodiscard]] bool has_rows_of(size_t width) const {
    return !corner_.is_array || width == row_bytes_;
  }

  Corner take(size_t width, size_t height) {
    Corner start = corner_;
    if (corner_.is_array) {
      const size_t end = corner_.x + (width * height);
      corner_.x = end % row_bytes_;
      corner_.y += end / row_bytes_;
    } else {
      start.pitch = height > 1 ? width : 0;
      corner_.memory = static_cast<const char*>(corner_.memory) + (width * height);
    }
    return start;
  }

 private:
  Corner corner_;
  size_t row_bytes_ = SIZE_MAX;
};

cudaError_t copy_run(const Corner& to, const Corner& from, size_t bytes, cudaMemcpyKind kind,
                     Order order) {
  return with_context([&](const Driver& cu) {
    if (bytes == 0) return;
    check_corners(to, from, kind);
    Cursor target(cu, to, bytes);
    Cursor source(cu, from, bytes);
    while (bytes != 0) {
      const size_t width = std::min({bytes, target.rest_of_row(), source.rest_of_row()});
      const size_t height =
          target.has_rows_of(width) && source.has_rows_of(width) ? bytes / width : 1;
      copy_rows(cu, target.take(width, height), source.take(width, height), width, height, kind,
                order);
      bytes -= width * height;
    }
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

CUDA_MEMCPY3D describe(const cudaMemcpy3DParms& parameters) {
  cudaMemcpy3DParms copy = parameters;
  check_kind(copy.kind);
  const Driver& cu = driver();
  const size_t source = copy.srcArray != nullptr ? texel_bytes(cu, copy.srcArray) : 1;
  const size_t target = copy.dstArray != nullptr ? texel_bytes(cu, copy.dstArray) : 1;
  const bool has_array = copy.srcArray != nullptr || copy.dstArray != nullptr;
  require(copy.srcArray == nullptr || copy.dstArray == nullptr || source == target);
  require(!has_array || std::max({copy.srcPos.x, copy.dstPos.x, copy.extent.width}) <= INT_MAX);
  copy.srcPos.x *= source;
  copy.dstPos.x *= target;
  copy.extent.width *= std::max(source, target);
  return describe_in_bytes(copy);
}

cudaMemcpy3DParms parameters_of(const CUDA_MEMCPY3D& d) {
  const bool from_host = d.srcMemoryType == CU_MEMORYTYPE_HOST;
  const bool to_host = d.dstMemoryType == CU_MEMORYTYPE_HOST;
  cudaMemcpyKind kind = to_host ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
  if (from_host) kind = to_host ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
  if (d.srcMemoryType == CU_MEMORYTYPE_UNIFIED || d.dstMemoryType == CU_MEMORYTYPE_UNIFIED)
    kind = cudaMemcpyDefault;
  const auto array_in = [](CUmemorytype type, CUarray array) {
    return type == CU_MEMORYTYPE_ARRAY ? reinterpret_cast<cudaArray_t>(array) : nullptr;
  };
  cudaArray_t from = array_in(d.srcMemoryType, d.srcArray);
  cudaArray_t to = array_in(d.dstMemoryType, d.dstArray);
  const size_t source = from != nullptr ? texel_bytes(driver(), from) : 1;
  const size_t target = to != nullptr ? texel_bytes(driver(), to) : 1;
  return {.srcArray = from,
          .srcPos = {d.srcXInBytes / source, d.srcY, d.srcZ},
          .srcPtr = {from_host ? const_cast<void*>(d.srcHost) : to_pointer(d.srcDevice), d.srcPitch,
                     0, d.srcHeight},
          .dstArray = to,
          .dstPos = {d.dstXInBytes / target, d.dstY, d.dstZ},
          .dstPtr = {to_host ? d.dstHost : to_pointer(d.dstDevice), d.dstPitch, 0, d.dstHeight},
          .extent = {d.WidthInBytes / std::max(source, target), d.Height, d.Depth},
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

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                              cudaMemcpyKind kind) {
  return copy_run({to, x, y}, in_memory(from), bytes, kind, std::nullopt);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                   size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_run({to, x, y}, in_memory(from), bytes, kind, stream);
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  return copy_run(in_memory(to), {from, x, y}, bytes, kind, std::nullopt);
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_run(in_memory(to), {from, x, y}, bytes, kind, stream);
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                   size_t from_x, size_t from_y, size_t bytes,
                                   cudaMemcpyKind kind) {
  return copy_run({to, to_x, to_y}, {from, from_x, from_y}, bytes, kind, std::nullopt);
}

// Like any copy within the device, it need not be waited for.
ANYWARP_EXPORT cudaError_t cudaMemcpyArrayToArray_ptds(cudaArray_t to, size_t to_x, size_t to_y,
                                                       cudaArray_const_t from, size_t from_x,
                                                       size_t from_y, size_t bytes,
                                                       cudaMemcpyKind kind) {
  return copy_run({to, to_x, to_y}, {from, from_x, from_y}, bytes, kind, cudaStreamPerThread);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rectangle({to, x, y}, in_memory(from, pitch), width, height, kind, std::nullopt);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  return copy_rectangle({to, x, y}, in_memory(from, pitch), width, height, kind, stream);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rectangle(in_memory(to, pitch), {from, x, y}, width, height, kind, std::nullopt);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return copy_rectangle(in_memory(to, pitch), {from, x, y}, width, height, kind, stream);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rectangle({to, to_x, to_y}, {from, from_x, from_y}, width, height, kind,
                        std::nullopt);
}

// Like any copy within the device, it need not be waited for.
ANYWARP_EXPORT cudaError_t cudaMemcpy2DArrayToArray_ptds(cudaArray_t to, size_t to_x, size_t to_y,
                                                         cudaArray_const_t from, size_t from_x,
                                                         size_t from_y, size_t width, size_t height,
                                                         cudaMemcpyKind kind) {
  return copy_rectangle({to, to_x, to_y}, {from, from_x, from_y}, width, height, kind,
                        cudaStreamPerThread);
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
