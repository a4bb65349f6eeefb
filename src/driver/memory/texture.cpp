// Texture and surface objects: from the API's descriptions to what kernels read.
#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "abi/device_model.h"
#include "cpu/kernel/textures.h"
#include "cpu/memory/alignment.h"
#include "driver/memory/array.h"
#include "support/internal_error.h"

namespace anywarp::driver {
namespace {

using abi::Addressing;
using abi::Channel;
using abi::TextureKind;
using abi::TextureObject;
using abi::TextureShape;
using cpu::ObjectTable;
using Use = ObjectTable::Use;

constexpr unsigned kFaces = 6;

struct Record {
  Use use;
  Context* context;
  CUDA_RESOURCE_DESC resource;
  CUDA_TEXTURE_DESC sampling{};
  CUDA_RESOURCE_VIEW_DESC view{};
  const std::byte* array = nullptr;  ///< its first texel
};

/// A texture or surface object. Kernels can use its handle while it lives.
struct LiveObject {
  LiveObject(const Record& record, const TextureObject& object)
      : record(record), handle(ObjectTable::get().add(record.use, object)) {}
  LiveObject(const LiveObject&) = delete;
  LiveObject& operator=(const LiveObject&) = delete;
  ~LiveObject() { ObjectTable::get().remove(handle); }

  const Record record;
  const std::uint64_t handle;
};

HandleTable<std::uint64_t, LiveObject>& live_objects() {
  static auto& table = *new HandleTable<std::uint64_t, LiveObject>;
  return table;
}

std::size_t max_linear_texels(TexelFormat format) {
  return abi::device_model().textures.linear_bytes / std::max<std::size_t>(format.bytes(), 4);
}

// Resources

template <class... Sizes>
std::array<std::uint32_t, 3> sizes(Sizes... values) {
  return {static_cast<std::uint32_t>(values)...};
}

TextureObject over_memory(CUdeviceptr address, TextureShape shape, TexelFormat format) {
  require(address != 0 && address % cpu::kAllocationAlignment == 0);
  return {.kind = {.shape = shape, .channel = format.channel, .channels = format.channels},
          .texels = to_pointer(address)};
}

TextureObject over_linear(const CUDA_RESOURCE_DESC& resource) {
  const auto& [address, channel, channels, bytes] = resource.res.linear;
  const auto format = TexelFormat::of(channel, channels);
  const std::size_t count = bytes / format.bytes();
  require(count <= max_linear_texels(format));
  TextureObject object = over_memory(address, TextureShape::kLine, format);
  object.size = sizes(count, 1, 1);
  object.reported_size = sizes(count, 0, 0);
  return object;
}

TextureObject over_rows(const CUDA_RESOURCE_DESC& resource) {
  const auto& [address, channel, channels, width, height, pitch] = resource.res.pitch2D;
  const auto format = TexelFormat::of(channel, channels);
  const abi::TextureLimits& most = abi::device_model().textures;
  require(width <= most.pitched_plane[0] && height <= most.pitched_plane[1]);
  require(pitch <= most.pitch_bytes && pitch % most.pitch_alignment == 0);
  TextureObject object = over_memory(address, TextureShape::kPlane, format);
  object.pitch = pitch / format.bytes();
  object.size = sizes(std::max<std::size_t>(width, 1), std::max<std::size_t>(height, 1), 1);
  object.reported_size = sizes(width, height, 0);
  object.kind.is_huge = (object.pitch * height) + width > INT32_MAX ? 1 : 0;
  return object;
}

TextureShape shape_of(const Array& array, Use use) {
  const bool is_layered = array.has(CUDA_ARRAY3D_LAYERED);
  if (array.has(CUDA_ARRAY3D_CUBEMAP)) return TextureShape::kCube;
  if (array.description.Height == 0 && (is_layered || use == Use::kSurface))
    return TextureShape::kLine;
  return array.description.Depth != 0 && !is_layered ? TextureShape::kVolume : TextureShape::kPlane;
}

std::array<std::uint32_t, 3> reported_size(const Array& array, Use use) {
  const CUDA_ARRAY3D_DESCRIPTOR& d = array.description;
  if (d.Height == 0 && d.Depth != 0) return sizes(d.Width, d.Depth, 0);
  if (use == Use::kSurface) return sizes(d.Width, d.Height, d.Depth);
  if (!array.has(CUDA_ARRAY3D_CUBEMAP)) return sizes(d.Width, array.rows(), d.Depth);
  return sizes(d.Width, d.Height, array.has(CUDA_ARRAY3D_LAYERED) ? d.Depth / kFaces : 0);
}

TextureObject over_levels(const std::vector<Array>& levels, Use use) {
  const Array& first = levels.front();
  TextureObject object{.kind = {.shape = shape_of(first, use),
                                .channel = first.format.channel,
                                .channels = first.format.channels},
                       .pitch = static_cast<std::uint32_t>(first.description.Width),
                       .texels = first.texels,
                       .size = sizes(first.description.Width, first.rows(), first.slices()),
                       .reported_size = reported_size(first, use)};
  for (std::size_t i = 0; i < levels.size(); ++i) {
    object.level_starts.at(i) = (levels[i].texels - first.texels) / first.format.bytes();
  }
  const std::size_t bytes = levels.back().texels + levels.back().bytes() - first.texels;
  object.kind.is_huge = bytes / first.format.bytes() > INT32_MAX ? 1 : 0;
  return object;
}

/// The levels and layers that a view selects, in its format.
std::vector<Array> seen_through(const CUDA_RESOURCE_VIEW_DESC& view, std::vector<Array> levels) {
  const Array whole = levels.front();
  const CUDA_ARRAY3D_DESCRIPTOR& d = whole.description;
  require(view.format > CU_RES_VIEW_FORMAT_NONE && view.format <= CU_RES_VIEW_FORMAT_FLOAT_4X32);
  const unsigned number = view.format - 1;
  const TexelFormat format{static_cast<Channel>(number / 3), 1U << (number % 3)};
  require(format.bytes() == whole.format.bytes());
  require(view.width == d.Width && view.height == d.Height && view.depth == d.Depth);
  require(view.firstMipmapLevel <= view.lastMipmapLevel && view.lastMipmapLevel < levels.size());

  const bool is_layered = whole.has(CUDA_ARRAY3D_LAYERED);
  const std::size_t faces = whole.has(CUDA_ARRAY3D_CUBEMAP) ? kFaces : 1;
  require(view.firstLayer <= view.lastLayer);
  require(is_layered ? view.firstLayer * faces < d.Depth : view.lastLayer == 0);
  levels = {levels.begin() + view.firstMipmapLevel, levels.begin() + view.lastMipmapLevel + 1};
  for (Array& level : levels) {
    level.format = format;
    if (!is_layered) continue;
    level.texels += view.firstLayer * faces * level.rows() * level.row_bytes();
    level.description.Depth =
        std::min((view.lastLayer + 1UL) * faces, d.Depth) - (view.firstLayer * faces);
  }
  return levels;
}

TextureObject over_resource(Record& record, const CUDA_RESOURCE_VIEW_DESC* view) {
  const CUDA_RESOURCE_DESC& resource = record.resource;
  require(resource.flags == 0);
  require(resource.resType == CU_RESOURCE_TYPE_ARRAY || record.use == Use::kTexture);
  if (resource.resType == CU_RESOURCE_TYPE_LINEAR) return over_linear(resource);
  if (resource.resType == CU_RESOURCE_TYPE_PITCH2D) return over_rows(resource);

  const bool is_mipmapped = resource.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
  require(is_mipmapped || resource.resType == CU_RESOURCE_TYPE_ARRAY);
  std::vector<Array> levels = is_mipmapped ? find_levels(resource.res.mipmap.hMipmappedArray)
                                           : std::vector{find_array(resource.res.array.hArray)};
  record.array = levels.front().texels;
  if (view != nullptr) {
    record.view = *view;
    levels = seen_through(*view, levels);
  }
  TextureObject object = over_levels(levels, record.use);
  object.levels = is_mipmapped ? levels.size() : 0;
  return object;
}

// Sampling

/// A GPU keeps 8 significant bits of each, and none below 2^-14.
const std::array<float, 256>& srgb_table() {
  static const auto table = [] {
    // Its table is one unit off at these.
    constexpr auto kHigh = std::to_array<std::size_t>({33, 66, 184, 186, 252, 253});
    constexpr auto kLow = std::to_array<std::size_t>({32, 65, 68, 70, 97, 249, 250, 251});
    std::array<float, 256> values{};
    for (std::size_t i = 1; i < values.size(); ++i) {
      const double x = static_cast<double>(i) / 255;
      const double linear = x <= 0.04045 ? x / 12.92 : std::pow((x + 0.055) / 1.055, 2.4);
      const int last_place = std::max(std::ilogb(linear) - 7, -14);
      const auto units = std::lround(std::ldexp(linear, -last_place)) +
                         std::ranges::count(kHigh, i) - std::ranges::count(kLow, i);
      values.at(i) = std::ldexp(static_cast<float>(units), last_place);
    }
    return values;
  }();
  return table;
}

std::uint32_t half_toward_zero(float value) {
  const std::uint32_t sign = std::signbit(value) ? 0x8000 : 0;
  if (!std::isfinite(value)) return sign | (std::isnan(value) ? 0x7fff : 0x7c00);
  const float magnitude = std::min(std::abs(value), 65504.0F);
  const int exponent = std::max(std::ilogb(magnitude), -14);
  return sign | (((exponent + 14) << 10) + static_cast<int>(std::ldexp(magnitude, 10 - exponent)));
}

/// A border's channel is stored as a texel's would be. An integer takes the float's bits.
std::uint32_t stored_border(TextureKind kind, unsigned channel, float colour) {
  if (kind.channel == Channel::kHalf) return half_toward_zero(colour);
  if (kind.normalizes_reads == 0) return std::bit_cast<std::uint32_t>(colour);
  const bool is_signed = abi::is_signed(kind.channel);
  const double value = std::isnan(colour) ? 0 : std::clamp<double>(colour, is_signed ? -1 : 0, 1);
  if (kind.is_srgb(channel)) {
    const double encoded =
        value <= 0.0031308 ? value * 12.92 : (1.055 * std::pow(value, 1 / 2.4)) - 0.055;
    return std::lround(encoded * 255);
  }
  const int bits = static_cast<int>(abi::bits_of(kind.channel)) - (is_signed ? 1 : 0);
  const double cut = std::ldexp(std::trunc(std::ldexp(value, bits + 4)), -bits - 4);
  return std::lround(cut * ((1 << bits) - 1));
}

std::int32_t in_weight_units(float level, float least, float greatest) {
  return std::isnan(level)
             ? 0
             : static_cast<std::int32_t>(std::clamp(level, least, greatest) * abi::kWeightOne);
}

void set_levels(TextureObject& object, const CUDA_TEXTURE_DESC& sampling) {
  if (object.levels <= 1) return;
  const auto last = static_cast<float>(object.levels - 1);
  object.kind.has_levels = 1;
  object.kind.filters_levels = sampling.mipmapFilterMode;
  object.level_bias = in_weight_units(sampling.mipmapLevelBias, -16, 16);
  object.least_level = in_weight_units(sampling.minMipmapLevelClamp, 0, last);
  object.greatest_level = in_weight_units(sampling.maxMipmapLevelClamp, 0, last);
}

void set_addressing(TextureObject& object, const CUDA_TEXTURE_DESC& sampling) {
  TextureKind& kind = object.kind;
  const bool is_cube = kind.shape == TextureShape::kCube;
  const bool is_normalized = (sampling.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0;
  kind.normalized_coordinates = is_normalized || is_cube || object.levels != 0 ? 1 : 0;
  kind.seamless = is_cube && (sampling.flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0 ? 1 : 0;
  const auto mode = [&](unsigned axis) {
    const auto asked = static_cast<Addressing>(sampling.addressMode[axis]);
    const bool is_possible = is_normalized || is_cube || asked == Addressing::kBorder;
    return is_possible && kind.seamless == 0 ? asked : Addressing::kClamp;
  };
  kind.x = mode(0);
  kind.y = kind.shape != TextureShape::kLine ? mode(1) : Addressing::kClamp;
  kind.z = kind.shape == TextureShape::kVolume ? mode(2) : Addressing::kClamp;
  kind.ignores_y =
      kind.shape == TextureShape::kPlane && object.size[1] == 1 && kind.y != Addressing::kBorder
          ? 1
          : 0;
  const std::uint32_t depth = kind.shape == TextureShape::kVolume ? object.size[2] : 1;
  const std::uint32_t longest = std::max({object.size[0], object.size[1], depth});
  object.precision.fill(21 + (longest > 8192 ? 1 : 0) + (longest > 65536 ? 1 : 0));
}

void set_sampling(TextureObject& object, const CUDA_TEXTURE_DESC& sampling, bool is_linear) {
  for (const CUaddress_mode mode : sampling.addressMode) {
    require(static_cast<unsigned>(mode) <= CU_TR_ADDRESS_MODE_BORDER);
  }
  for (const CUfilter_mode mode : {sampling.filterMode, sampling.mipmapFilterMode}) {
    require(static_cast<unsigned>(mode) <= CU_TR_FILTER_MODE_LINEAR);
  }
  TextureKind& kind = object.kind;
  const bool is_narrow = !abi::is_float(kind.channel) && abi::bits_of(kind.channel) < 32;
  kind.normalizes_reads = is_narrow && (sampling.flags & CU_TRSF_READ_AS_INTEGER) == 0 ? 1 : 0;
  kind.srgb = kind.channel == Channel::kU8 && (sampling.flags & CU_TRSF_SRGB) != 0
                  ? kind.normalizes_reads
                  : 0;
  object.srgb_table = srgb_table().data();
  if (is_linear) {
    kind.x = Addressing::kBorder;  // it may have no texel at all
    return;
  }
  set_addressing(object, sampling);
  set_levels(object, sampling);
  // Integers are never blended.
  const bool gives_floats = abi::is_float(kind.channel) || kind.normalizes_reads != 0;
  kind.filters = gives_floats ? sampling.filterMode : 0;
  if (!gives_floats) kind.filters_levels = 0;
  for (unsigned i = 0; i < 4; ++i)
    object.border.at(i) = stored_border(kind, i, sampling.borderColor[i]);
}

// Handles

std::uint64_t add(const Record& record, const TextureObject& object) {
  const auto live = std::make_shared<LiveObject>(record, object);
  const bool is_new = live_objects().add(record.context->resources, live->handle, live);
  support::ensure(is_new, "no two texture or surface objects have one handle");
  return live->handle;
}

std::optional<Record> find(Use use, std::uint64_t handle) {
  const std::shared_ptr<LiveObject> live = live_objects().find(handle);
  if (live == nullptr || live->record.use != use) return std::nullopt;
  return live->record;
}

template <class Part>
CUresult describe(Use use, std::uint64_t handle, Part Record::* part, Part* result) {
  return with_context([&](Context& /*context*/) {
    const std::optional<Record> record = find(use, handle);
    if (!record) return CUDA_ERROR_INVALID_VALUE;
    out(result) = (*record).*part;
    return CUDA_SUCCESS;
  });
}

/// A GPU's driver accepts a handle that is not an object's, and programs pass such.
CUresult destroy(Use use, std::uint64_t handle) {
  return with_context([&](Context& /*context*/) {
    const std::optional<Record> record = find(use, handle);
    if (!record) return;
    record->context->device.wait();
    live_objects().take(handle);
  });
}

}  // namespace

void disable_objects_over(const Array& array) {
  const auto is_over = [&](const LiveObject& live) { return live.record.array == array.texels; };
  for (const auto& [handle, live] : live_objects().find_all(is_over))
    ObjectTable::get().remove(handle);
}

extern "C" {

CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource,
                           const CUDA_TEXTURE_DESC* sampling, const CUDA_RESOURCE_VIEW_DESC* view) {
  return with_context([&](Context& context) {
    require(texture != nullptr);
    Record record{Use::kTexture, &context, out(resource), out(sampling)};
    TextureObject object = over_resource(record, view);
    set_sampling(object, record.sampling, record.resource.resType == CU_RESOURCE_TYPE_LINEAR);
    *texture = add(record, object);
  });
}

CUresult cuTexObjectDestroy(CUtexObject texture) { return destroy(Use::kTexture, texture); }

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUtexObject texture) {
  return describe(Use::kTexture, texture, &Record::resource, resource);
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC* sampling, CUtexObject texture) {
  return describe(Use::kTexture, texture, &Record::sampling, sampling);
}

CUresult cuTexObjectGetResourceViewDesc(CUDA_RESOURCE_VIEW_DESC* view, CUtexObject texture) {
  return describe(Use::kTexture, texture, &Record::view, view);
}

CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t* elements, CUarray_format format,
                                            unsigned channels, CUdevice device) {
  return with_device(device, [&](Context& /*context*/) {
    out(elements) = max_linear_texels(TexelFormat::of(format, channels));
  });
}

CUresult cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  return with_context([&](Context& context) {
    require(surface != nullptr);
    Record record{Use::kSurface, &context, out(resource)};
    const TextureObject object = over_resource(record, nullptr);
    *surface = add(record, object);
  });
}

CUresult cuSurfObjectDestroy(CUsurfObject surface) { return destroy(Use::kSurface, surface); }

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUsurfObject surface) {
  return describe(Use::kSurface, surface, &Record::resource, resource);
}

}  // extern "C"
}  // namespace anywarp::driver
