// Copies and fills.
#include "cpu/memory/transfer.h"

#include "abi/device_model.h"
#include "driver/graph/capture.h"
#include "driver/graph/graph.h"
#include "driver/memory/array.h"

namespace anywarp::driver {
namespace {

using cpu::Strided;
using cpu::Timing;

struct Order {
  CUstream stream = nullptr;
  Timing timing = Timing::kSynchronous;
};

Order in(CUstream stream) { return {stream, Timing::kAsynchronous}; }

/// One half of a CUDA_MEMCPY3D.
struct Side {
  std::size_t x, y, z;
  CUmemorytype type;
  const void* host;
  CUdeviceptr device;
  CUarray array;
  std::size_t pitch, height;
};

Strided resolve_in_array(const Side& side, cpu::Box box) {
  const Array array = find_array(side.array);
  const auto fits = [](std::size_t start, std::size_t count, std::size_t size) {
    return count <= size && start <= size - count;
  };
  require(fits(side.x, box.width, array.row_bytes()) && fits(side.y, box.height, array.rows()) &&
          fits(side.z, box.depth, array.slices()));
  const std::size_t slice_pitch = array.row_bytes() * array.rows();
  return {array.texels + (side.z * slice_pitch) + (side.y * array.row_bytes()) + side.x,
          array.row_bytes(), slice_pitch, true};
}

Strided resolve(const Side& side, cpu::Box box) {
  if (side.type == CU_MEMORYTYPE_ARRAY) return resolve_in_array(side, box);
  require(side.type == CU_MEMORYTYPE_HOST || side.type == CU_MEMORYTYPE_DEVICE ||
          side.type == CU_MEMORYTYPE_UNIFIED);
  const bool has_slices = box.depth > 1 || side.z > 0;
  if (has_slices) require(box.height <= side.height && side.y <= side.height - box.height);
  if (has_slices || box.height > 1 || side.y > 0 || side.pitch != 0) {
    require(side.pitch <= abi::device_model().pitch_bytes);
    require(box.width <= side.pitch && side.x <= side.pitch - box.width);
  }
  const CUdeviceptr base = side.type == CU_MEMORYTYPE_HOST ? address_of(side.host) : side.device;
  require(base != 0);
  const std::size_t slice_pitch = side.pitch * side.height;
  return {to_pointer(base + side.z * slice_pitch + side.y * side.pitch + side.x), side.pitch,
          slice_pitch, side.type == CU_MEMORYTYPE_DEVICE};
}

struct Copy {
  Strided to;
  Strided from;
  cpu::Box box;
};

Copy resolve(const CUDA_MEMCPY3D& d) {
  const cpu::Box box{d.WidthInBytes, d.Height, d.Depth};
  if (box.width == 0 || box.height == 0 || box.depth == 0) return {};
  const Side to{d.dstXInBytes, d.dstY,     d.dstZ,     d.dstMemoryType, d.dstHost,
                d.dstDevice,   d.dstArray, d.dstPitch, d.dstHeight};
  const Side from{d.srcXInBytes, d.srcY,     d.srcZ,     d.srcMemoryType, d.srcHost,
                  d.srcDevice,   d.srcArray, d.srcPitch, d.srcHeight};
  return {resolve(to, box), resolve(from, box), box};
}

CUresult copy(const CUDA_MEMCPY3D* description, Order order = {}) {
  return with_context([&](Context& context) {
    const StreamPtr stream = context.find_stream(order.stream);
    if (is_captured(*stream)) {
      CUgraphNodeParams node{.type = CU_GRAPH_NODE_TYPE_MEMCPY};
      node.memcpy = {.copyCtx = stream->context.handle(), .copyParams = out(description)};
      capture_node(*stream, node);
      return;
    }
    const auto [to, from, box] = resolve(out(description));
    cpu::copy(stream->context.device, stream, order.timing, to, from, box);
  });
}

struct End {
  CUmemorytype type;
  CUdeviceptr address;
};

End anywhere(CUdeviceptr address) { return {CU_MEMORYTYPE_UNIFIED, address}; }
End on_host(const void* pointer) { return {CU_MEMORYTYPE_HOST, address_of(pointer)}; }
End on_device(CUdeviceptr address) { return {CU_MEMORYTYPE_DEVICE, address}; }

CUresult copy(End to, End from, std::size_t bytes, Order order = {}) {
  const CUDA_MEMCPY3D description{.srcMemoryType = from.type,
                                  .srcHost = to_pointer(from.address),
                                  .srcDevice = from.address,
                                  .dstMemoryType = to.type,
                                  .dstHost = to_pointer(to.address),
                                  .dstDevice = to.address,
                                  .WidthInBytes = bytes,
                                  .Height = 1,
                                  .Depth = 1};
  return copy(&description, order);
}

CUresult copy(const Side& to, const Side& from, cpu::Box box, Order order = {}) {
  const CUDA_MEMCPY3D description{.srcXInBytes = from.x,
                                  .srcY = from.y,
                                  .srcMemoryType = from.type,
                                  .srcHost = from.host,
                                  .srcDevice = from.device,
                                  .srcArray = from.array,
                                  .srcPitch = from.pitch,
                                  .dstXInBytes = to.x,
                                  .dstY = to.y,
                                  .dstMemoryType = to.type,
                                  .dstHost = const_cast<void*>(to.host),
                                  .dstDevice = to.device,
                                  .dstArray = to.array,
                                  .dstPitch = to.pitch,
                                  .WidthInBytes = box.width,
                                  .Height = box.height,
                                  .Depth = 1};
  return copy(&description, order);
}

CUresult copy(const CUDA_MEMCPY2D* d, Order order = {}) {
  if (d == nullptr) return CUDA_ERROR_INVALID_VALUE;
  return copy({d->dstXInBytes, d->dstY, 0, d->dstMemoryType, d->dstHost, d->dstDevice, d->dstArray,
               d->dstPitch, 0},
              {d->srcXInBytes, d->srcY, 0, d->srcMemoryType, d->srcHost, d->srcDevice, d->srcArray,
               d->srcPitch, 0},
              {d->WidthInBytes, d->Height}, order);
}

/// All contexts share one address space.
template <class Call>
CUresult between(CUcontext to, CUcontext from, Call call) {
  return guarded([&] {
    context_or_current(to);
    context_or_current(from);
    return call();
  });
}

CUresult copy(const CUDA_MEMCPY3D_PEER* d, Order order = {}) {
  if (d == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const auto description = std::bit_cast<CUDA_MEMCPY3D>(*d);
  return between(d->dstContext, d->srcContext, [&] { return copy(&description, order); });
}

Side row_at(const void* pointer) { return {.type = CU_MEMORYTYPE_HOST, .host = pointer}; }
Side row_at(CUdeviceptr address) { return {.type = CU_MEMORYTYPE_DEVICE, .device = address}; }
Side row_at(CUarray array, std::size_t offset) {
  return {.x = offset, .type = CU_MEMORYTYPE_ARRAY, .array = array};
}

struct Fill {
  Strided to;
  std::uint32_t pattern;
  cpu::Box box;
};

Fill resolve(const CUDA_MEMSET_NODE_PARAMS& fill) {
  const unsigned size = fill.elementSize;
  require(size == 1 || size == 2 || size == 4);
  require(fill.dst % size == 0 && fill.width <= SIZE_MAX / size);
  const cpu::Box box{fill.width * size, fill.height};
  require(fill.height <= 1 || fill.pitch >= box.width);
  const std::uint32_t mask = UINT32_MAX >> (32 - 8 * size);
  return {{.start = to_pointer(fill.dst), .row_pitch = fill.pitch, .on_device = true},
          UINT32_MAX / mask * (fill.value & mask),
          box};
}

template <class Element>
CUresult fill(CUdeviceptr address, std::size_t pitch, Element value, std::size_t width,
              std::size_t height, Order order = {}) {
  return with_context([&](Context& context) {
    const StreamPtr stream = context.find_stream(order.stream);
    if (is_captured(*stream)) {
      CUgraphNodeParams node{.type = CU_GRAPH_NODE_TYPE_MEMSET};
      node.memset = {address, pitch, value, sizeof value, width, height, stream->context.handle()};
      capture_node(*stream, node);
      return;
    }
    const auto [to, pattern, box] =
        resolve(CUDA_MEMSET_NODE_PARAMS{address, pitch, value, sizeof value, width, height});
    cpu::fill(stream->context.device, stream, order.timing, to, pattern, box);
  });
}

}  // namespace

cpu::Recipe prepare_copy(Context& context, const CUDA_MEMCPY3D& copy) {
  const auto [to, from, box] = resolve(copy);
  return cpu::prepare_transfer(context.device, to, from, 0, box);
}

cpu::Recipe prepare_fill(Context& context, const CUDA_MEMSET_NODE_PARAMS& fill) {
  const auto [to, pattern, box] = resolve(fill);
  return cpu::prepare_transfer(context.device, to, std::nullopt, pattern, box);
}

extern "C" {

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy(anywhere(to), anywhere(from), bytes);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  return copy(on_device(to), on_host(from), bytes);
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  return copy(on_host(to), on_device(from), bytes);
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy(on_device(to), on_device(from), bytes);
}

CUresult cuMemcpy3D(const CUDA_MEMCPY3D* description) { return copy(description); }

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy(anywhere(to), anywhere(from), bytes, in(stream));
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return copy(on_device(to), on_host(from), bytes, in(stream));
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy(on_host(to), on_device(from), bytes, in(stream));
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy(on_device(to), on_device(from), bytes, in(stream));
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* description, CUstream stream) {
  return copy(description, in(stream));
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D* description) { return copy(description); }

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* description) { return copy(description); }

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* description, CUstream stream) {
  return copy(description, in(stream));
}

CUresult cuMemcpyHtoA(CUarray to, size_t offset, const void* from, size_t bytes) {
  return copy(row_at(to, offset), row_at(from), {bytes});
}

CUresult cuMemcpyAtoH(void* to, CUarray from, size_t offset, size_t bytes) {
  return copy(row_at(to), row_at(from, offset), {bytes});
}

CUresult cuMemcpyDtoA(CUarray to, size_t offset, CUdeviceptr from, size_t bytes) {
  return copy(row_at(to, offset), row_at(from), {bytes});
}

CUresult cuMemcpyAtoD(CUdeviceptr to, CUarray from, size_t offset, size_t bytes) {
  return copy(row_at(to), row_at(from, offset), {bytes});
}

CUresult cuMemcpyAtoA(CUarray to, size_t to_offset, CUarray from, size_t from_offset,
                      size_t bytes) {
  return copy(row_at(to, to_offset), row_at(from, from_offset), {bytes});
}

CUresult cuMemcpyHtoAAsync(CUarray to, size_t offset, const void* from, size_t bytes,
                           CUstream stream) {
  return copy(row_at(to, offset), row_at(from), {bytes}, in(stream));
}

CUresult cuMemcpyAtoHAsync(void* to, CUarray from, size_t offset, size_t bytes, CUstream stream) {
  return copy(row_at(to), row_at(from, offset), {bytes}, in(stream));
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count) {
  return fill(to, 0, value, count, 1);
}

CUresult cuMemsetD16(CUdeviceptr to, unsigned short value, size_t count) {
  return fill(to, 0, value, count, 1);
}

CUresult cuMemsetD32(CUdeviceptr to, unsigned value, size_t count) {
  return fill(to, 0, value, count, 1);
}

CUresult cuMemsetD2D8(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                      size_t height) {
  return fill(to, pitch, value, width, height);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
  return fill(to, 0, value, count, 1, in(stream));
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
  return fill(to, 0, value, count, 1, in(stream));
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  return fill(to, 0, value, count, 1, in(stream));
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                           size_t height, CUstream stream) {
  return fill(to, pitch, value, width, height, in(stream));
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                      CUcontext from_context, size_t bytes) {
  return between(to_context, from_context, [&] { return cuMemcpyDtoD(to, from, bytes); });
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, size_t bytes, CUstream stream) {
  return between(to_context, from_context,
                 [&] { return cuMemcpyDtoDAsync(to, from, bytes, stream); });
}

CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER* description) { return copy(description); }

CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER* description, CUstream stream) {
  return copy(description, in(stream));
}

CUresult cuMemsetD2D16(CUdeviceptr to, size_t pitch, unsigned short value, size_t width,
                       size_t height) {
  return fill(to, pitch, value, width, height);
}

CUresult cuMemsetD2D16Async(CUdeviceptr to, size_t pitch, unsigned short value, size_t width,
                            size_t height, CUstream stream) {
  return fill(to, pitch, value, width, height, in(stream));
}

CUresult cuMemsetD2D32(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height) {
  return fill(to, pitch, value, width, height);
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width,
                            size_t height, CUstream stream) {
  return fill(to, pitch, value, width, height, in(stream));
}

}  // extern "C"
}  // namespace anywarp::driver
