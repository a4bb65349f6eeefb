// PTX's data types and state spaces.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace anywarp::ptx {

// clang-format off
enum class Type : std::uint8_t {
  kPred,
  kB8, kB16, kB32, kB64, kB128,
  kU8, kU16, kU32, kU64,
  kS8, kS16, kS32, kS64,
  kF16, kF16x2, kBf16, kBf16x2, kTf32, kF32, kF64,
  kTexref, kSamplerref, kSurfref,
};
// clang-format on

enum class Space : std::uint8_t { kGeneric, kRegister, kParam, kGlobal, kShared, kConst, kLocal };

/// Names have no leading dot.
std::optional<Type> type_named(std::string_view name);
std::optional<Space> space_named(std::string_view name);
std::string_view name_of(Type type);
std::string_view name_of(Space space);

unsigned bits_of(Type type);
inline unsigned bytes_of(Type type) { return (bits_of(type) + 7) / 8; }

inline bool is_untyped(Type type) { return type >= Type::kB8 && type <= Type::kB128; }
inline bool is_signed(Type type) { return type >= Type::kS8 && type <= Type::kS64; }
inline bool is_float(Type type) { return type >= Type::kF16 && type <= Type::kF64; }
inline bool is_opaque(Type type) { return type >= Type::kTexref; }

}  // namespace anywarp::ptx
