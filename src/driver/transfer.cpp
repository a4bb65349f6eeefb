// Copies and fills.
#include "cpu/transfer.h"

#include "cpu/capability.h"
#include "driver/capture.h"
#include "driver/graph.h"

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
  std::size_t pitch, height;
};

Strided resolve(const Side& side, cpu::Box box) {
  require(side.type == CU_MEMORYTYPE_HOST || side.type == CU_MEMORYTYPE_DEVICE ||
          side.type == CU_MEMORYTYPE_UNIFIED);
  const bool has_slices = box.depth > 1 || side.z > 0;
  if (has_slices) require(box.height <= side.height && side.y <= side.height - box.height);
  if (has_slices || box.height > 1 || side.y > 0 || side.pitch != 0) {
    require(side.pitch <= cpu::kMaxPitch);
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
  const Side to{d.dstXInBytes, d.dstY,      d.dstZ,     d.dstMemoryType,
                d.dstHost,     d.dstDevice, d.dstPitch, d.dstHeight};
  const Side from{d.srcXInBytes, d.srcY,      d.srcZ,     d.srcMemoryType,
                  d.srcHost,     d.srcDevice, d.srcPitch, d.srcHeight};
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

}  // extern "C"
}  // namespace anywarp::driver
