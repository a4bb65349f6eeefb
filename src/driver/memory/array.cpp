// Making and freeing arrays and mipmapped arrays.
#include "driver/memory/array.h"

#include <bit>
#include <functional>
#include <span>

#include "abi/device_model.h"
#include "driver/graph/capture.h"

namespace anywarp::driver {
namespace {

using Description = CUDA_ARRAY3D_DESCRIPTOR;

struct MipmappedArray {
  std::vector<CUarray> levels;  ///< in one allocation
};

struct ArrayTables {
  HandleTable<CUarray, Array> arrays;
  HandleTable<CUmipmappedArray, MipmappedArray> mipmapped;
};

ArrayTables& array_tables() {
  static ArrayTables& all = *new ArrayTables;
  return all;
}

void check_shape(const Description& d) {
  constexpr unsigned kFlags = CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_SURFACE_LDST |
                              CUDA_ARRAY3D_CUBEMAP | CUDA_ARRAY3D_TEXTURE_GATHER;
  constexpr std::size_t kFaces = 6;
  const bool is_layered = (d.Flags & CUDA_ARRAY3D_LAYERED) != 0;
  require(d.Width != 0 && (d.Flags & ~kFlags) == 0);
  require(is_layered ? d.Depth != 0 : d.Depth == 0 || d.Height != 0);
  if ((d.Flags & CUDA_ARRAY3D_CUBEMAP) != 0) {
    require(d.Width == d.Height && (is_layered ? d.Depth % kFaces == 0 : d.Depth == kFaces));
  }
  if ((d.Flags & CUDA_ARRAY3D_TEXTURE_GATHER) != 0) require(d.Height != 0 && d.Depth == 0);
}

bool is_small_enough(const Array& array, bool is_mipmapped) {
  const Description& d = array.description;
  const abi::TextureLimits& most = abi::device_model().textures;
  const std::array size{d.Width, d.Height, d.Depth};
  const auto fits = [&](std::span<const unsigned> limits) {
    return std::ranges::equal(std::span(size).first(limits.size()), limits, std::less_equal());
  };
  if (array.is_stacked()) return fits(most.layered_plane);
  if (d.Depth != 0) return fits(most.volume) || fits(most.deep_volume);
  if (is_mipmapped || array.has(CUDA_ARRAY3D_TEXTURE_GATHER)) return fits(most.mipmapped_plane);
  if (d.Height == 0 && array.has(CUDA_ARRAY3D_SURFACE_LDST)) return d.Width <= most.surface_line;
  return fits(most.plane);
}

Array checked_array(Context& context, const Description& description, bool is_mipmapped) {
  const Array array{.context = &context,
                    .description = description,
                    .format = TexelFormat::of(description.Format, description.NumChannels),
                    .is_level = is_mipmapped};
  check_shape(description);
  require(is_small_enough(array, is_mipmapped));
  return array;
}

/// The count is clamped to what the size allows.
std::vector<Array> levels_of(Array level, unsigned count) {
  Description& d = level.description;
  std::vector<std::size_t*> shrinking{&d.Width, &d.Height};
  if (!level.is_stacked()) shrinking.push_back(&d.Depth);
  std::vector<Array> levels{level};
  const auto can_shrink = [](const std::size_t* size) { return *size > 1; };
  while (levels.size() < count && std::ranges::any_of(shrinking, can_shrink)) {
    for (std::size_t* size : shrinking) *size /= can_shrink(size) ? 2 : 1;
    levels.push_back(level);
  }
  return levels;
}

std::vector<CUarray> allocate(Context& context, std::vector<Array> levels) {
  forbid_during_capture();
  std::size_t bytes = 0;
  for (const Array& level : levels) bytes += level.bytes();
  std::byte* next = context.device.memory().allocate(bytes, cpu::MemoryKind::kDevice);
  std::vector<CUarray> handles;
  for (Array& level : levels) {
    level.texels = std::exchange(next, next + level.bytes());
    handles.push_back(array_tables().arrays.add(context.resources, std::make_shared<Array>(level)));
  }
  return handles;
}

/// Waits first, as a GPU does, so that no kernel still uses the memory.
void release(const std::vector<CUarray>& levels) {
  const Array first = find_array(levels.front());
  const std::optional<cpu::Allocation> texels = first.context->device.find(first.texels);
  if (texels) wait_for_users(*texels);
  for (CUarray level : levels) disable_objects_over(*array_tables().arrays.remove(level));
  first.context->device.memory().release(first.texels);
}

}  // namespace

TexelFormat TexelFormat::of(CUarray_format format, unsigned channels) {
  // In the order of abi::Channel.
  constexpr std::array kFormats{CU_AD_FORMAT_UNSIGNED_INT8,  CU_AD_FORMAT_SIGNED_INT8,
                                CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_SIGNED_INT16,
                                CU_AD_FORMAT_UNSIGNED_INT32, CU_AD_FORMAT_SIGNED_INT32,
                                CU_AD_FORMAT_HALF,           CU_AD_FORMAT_FLOAT};
  const auto* found = std::ranges::find(kFormats, format);
  require(found != kFormats.end() && channels <= 4 && std::has_single_bit(channels));
  return {static_cast<abi::Channel>(found - kFormats.begin()), channels};
}

Array find_array(CUarray handle) { return *array_tables().arrays.get(handle); }

std::vector<Array> find_levels(CUmipmappedArray handle) {
  const std::shared_ptr<MipmappedArray> array = array_tables().mipmapped.get(handle);
  std::vector<Array> levels;
  levels.reserve(array->levels.size());
  for (CUarray level : array->levels) levels.push_back(find_array(level));
  return levels;
}

extern "C" {

CUresult cuArray3DCreate(CUarray* array, const Description* description) {
  return with_context([&](Context& context) {
    require(array != nullptr);
    *array = allocate(context, {checked_array(context, out(description), false)}).front();
  });
}

CUresult cuArrayCreate(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* description) {
  if (description == nullptr) return cuArray3DCreate(array, nullptr);
  const auto [width, height, format, channels] = *description;
  const Description flat{width, height, 0, format, channels, 0};
  return cuArray3DCreate(array, &flat);
}

CUresult cuArray3DGetDescriptor(Description* description, CUarray array) {
  return with_context(
      [&](Context& /*context*/) { out(description) = find_array(array).description; });
}

CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR* description, CUarray array) {
  return with_context([&](Context& /*context*/) {
    const Description d = find_array(array).description;
    require(d.Depth == 0);
    out(description) = {d.Width, d.Height, d.Format, d.NumChannels};
  });
}

CUresult cuArrayDestroy(CUarray array) {
  return with_context([&](Context& /*context*/) {
    // A level lasts as long as its mipmapped array.
    if (!find_array(array).is_level) release({array});
  });
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray* array, const Description* description,
                                unsigned levels) {
  return with_context([&](Context& context) {
    require(array != nullptr);
    const Array first = checked_array(context, out(description), true);
    *array = array_tables().mipmapped.add(
        context.resources,
        std::make_shared<MipmappedArray>(allocate(context, levels_of(first, levels))));
  });
}

CUresult cuMipmappedArrayGetLevel(CUarray* level, CUmipmappedArray handle, unsigned index) {
  return with_context([&](Context& /*context*/) {
    const std::shared_ptr<MipmappedArray> array = array_tables().mipmapped.get(handle);
    require(index < array->levels.size());
    out(level) = array->levels[index];
  });
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray array) {
  return with_context(
      [&](Context& /*context*/) { release(array_tables().mipmapped.remove(array)->levels); });
}

}  // extern "C"
}  // namespace anywarp::driver
