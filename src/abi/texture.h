// Texture and surface objects, as the CPU device writes them and compiled kernels read them.
#pragma once

#include <array>
#include <bit>
#include <compare>
#include <cstdint>
#include <map>
#include <vector>

namespace anywarp::abi {

/// A fetch of one shape from a resource of another gives zeros. Each may have layers.
enum class TextureShape : std::uint32_t {
  kNone,  ///< not a live object
  kLine,
  kPlane,  ///< for a texture, also a 1-D array without layers
  kVolume,
  kCube,
};

enum class Channel : std::uint32_t { kU8, kS8, kU16, kS16, kU32, kS32, kHalf, kFloat };

constexpr unsigned bits_of(Channel channel) {
  if (channel == Channel::kHalf) return 16;
  return channel == Channel::kFloat ? 32 : 8U << (static_cast<unsigned>(channel) / 2);
}
constexpr bool is_float(Channel channel) { return channel >= Channel::kHalf; }
constexpr bool is_signed(Channel channel) {
  return !is_float(channel) && static_cast<unsigned>(channel) % 2 != 0;
}

/// Numbered as in the API.
enum class Addressing : std::uint32_t { kWrap, kClamp, kMirror, kBorder };

/// All about a texture that decides which code samples it. Kernels are compiled for the kinds that
/// they can meet, so that they test no mode when they run.
struct TextureKind {
  TextureShape shape : 3 = TextureShape::kNone;
  Channel channel : 3 = Channel::kU8;
  std::uint32_t channels : 3 = 0;
  Addressing x : 2 = {}, y : 2 = {}, z : 2 = {};
  std::uint32_t normalizes_reads : 1 = 0;
  std::uint32_t srgb : 1 = 0;
  std::uint32_t normalized_coordinates : 1 = 0;
  std::uint32_t filters : 1 = 0;
  std::uint32_t has_levels : 1 = 0;
  std::uint32_t filters_levels : 1 = 0;
  std::uint32_t seamless : 1 = 0;
  std::uint32_t ignores_y : 1 = 0;  ///< it has one row, and no border above and below
  std::uint32_t is_huge : 1 = 0;    ///< a texel's index may not fit 31 bits
  std::uint32_t unused : 8 = 0;

  [[nodiscard]] std::uint32_t id() const { return std::bit_cast<std::uint32_t>(*this); }
  [[nodiscard]] bool is_srgb(unsigned number) const {
    return srgb != 0 && number < (channels == 4 ? 3 : 1);
  }
  bool operator==(const TextureKind& other) const { return id() == other.id(); }
  auto operator<=>(const TextureKind& other) const { return id() <=> other.id(); }
};

/// The textures that one launch can meet.
struct TextureKinds {
  /// Of the handles that fetches take straight from the kernel's parameters, by offset.
  std::map<std::uint32_t, TextureKind> in_parameters;
  /// What any other handle can be.
  std::vector<TextureKind> elsewhere;

  bool operator==(const TextureKinds&) const = default;
  auto operator<=>(const TextureKinds&) const = default;
};

constexpr unsigned kMaxLevels = 16;
/// Filter weights and levels of detail count in units of one part in this many.
constexpr int kWeightOne = 256;

/// An entry of the table of objects. A handle's remainder by kObjectSlots is its index.
struct alignas(256) TextureObject {
  std::uint64_t texture = 0;  ///< its handle, if it is a live texture
  std::uint64_t surface = 0;  ///< the same for a surface
  TextureKind kind;
  std::uint32_t pitch = 0;  ///< texels from one row to the next, without levels
  std::byte* texels = nullptr;
  /// In texels, of the first level. The last counts slices, layers or faces.
  std::array<std::uint32_t, 3> size{};
  /// What txq and suq give.
  std::array<std::uint32_t, 3> reported_size{};
  /// The fraction bits that a normalised coordinate keeps.
  std::array<std::uint32_t, 3> precision{};
  std::array<std::uint32_t, 4> border{};  ///< each channel as a texel would hold it
  std::uint32_t levels = 0;               ///< 0 unless it is mipmapped
  std::int32_t level_bias = 0, least_level = 0, greatest_level = 0;
  const float* srgb_table = nullptr;
  std::array<std::uint64_t, kMaxLevels> level_starts{};  ///< in texels
};

constexpr std::uint64_t kObjectSlots = 1 << 20;

/// The table's address follows the parameters of a kernel that uses objects.
constexpr std::size_t table_offset(std::size_t parameter_bytes) {
  return (parameter_bytes + 7) / 8 * 8;
}

/// The argument of the service `object_fault`, which does not return.
enum class ObjectFault : std::uint32_t {
  kBadTexture,
  kLateTexture,  ///< of a kind that did not exist at the launch
  kBadSurface,
  kOutsideSurface,
  kMisalignedSurface,
};

}  // namespace anywarp::abi
