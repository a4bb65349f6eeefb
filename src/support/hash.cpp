// Content hashes, by xxHash's 128-bit XXH3.
#include "support/hash.h"

#include <fmt/format.h>

#include <array>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace anywarp::support {

Hash hash(std::string_view bytes) {
  const XXH128_hash_t sum = XXH3_128bits(bytes.data(), bytes.size());
  return {.high = sum.high64, .low = sum.low64};
}

Hash Hash::with(std::string_view part) const {
  const std::array<Hash, 2> pair = {*this, hash(part)};
  return hash({reinterpret_cast<const char*>(pair.data()), sizeof pair});
}

std::string Hash::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

}  // namespace anywarp::support
