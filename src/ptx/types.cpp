// The names and sizes of PTX's types and state spaces.
#include "ptx/types.h"

#include <array>
#include <cstddef>

namespace anywarp::ptx {
namespace {

struct TypeRow {
  std::string_view name;
  unsigned bits;
};

// Both tables are in the order of their enums.
constexpr auto kTypes = std::to_array<TypeRow>({
    {"pred", 1},  {"b8", 8},   {"b16", 16}, {"b32", 32},    {"b64", 64},        {"b128", 128},
    {"u8", 8},    {"u16", 16}, {"u32", 32}, {"u64", 64},    {"s8", 8},          {"s16", 16},
    {"s32", 32},  {"s64", 64}, {"f16", 16}, {"f16x2", 32},  {"bf16", 16},       {"bf16x2", 32},
    {"tf32", 32}, {"f32", 32}, {"f64", 64}, {"texref", 64}, {"samplerref", 64}, {"surfref", 64},
});
constexpr auto kSpaces = std::to_array<std::string_view>(
    {"generic", "reg", "param", "global", "shared", "const", "local"});

}  // namespace

std::optional<Type> type_named(std::string_view name) {
  for (std::size_t i = 0; i < kTypes.size(); ++i) {
    if (kTypes[i].name == name) return static_cast<Type>(i);
  }
  return std::nullopt;
}

std::optional<Space> space_named(std::string_view name) {
  // The generic space has no spelling in PTX.
  for (std::size_t i = 1; i < kSpaces.size(); ++i) {
    if (kSpaces[i] == name) return static_cast<Space>(i);
  }
  return std::nullopt;
}

std::string_view name_of(Type type) { return kTypes[static_cast<std::size_t>(type)].name; }
std::string_view name_of(Space space) { return kSpaces[static_cast<std::size_t>(space)]; }
unsigned bits_of(Type type) { return kTypes[static_cast<std::size_t>(type)].bits; }

}  // namespace anywarp::ptx
