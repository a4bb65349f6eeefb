// Content hashes, for cache keys and checksums. They are not cryptographic.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace anywarp::support {

struct Hash {
  std::uint64_t high = 0, low = 0;

  /// This hash extended by one more part. Where one part ends and the next begins matters.
  [[nodiscard]] Hash with(std::string_view part) const;
  /// 32 digits.
  [[nodiscard]] std::string hex() const;

  auto operator<=>(const Hash&) const = default;
};

Hash hash(std::string_view bytes);

}  // namespace anywarp::support
