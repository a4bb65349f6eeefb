// What holds for all the launches that one piece of tuned code may run. The device finds these
// facts and checks them at each launch, and the compiler relies on them.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <vector>

namespace anywarp::abi {

/// Both ends are included.
struct Interval {
  std::int64_t low = 0, high = 0;

  [[nodiscard]] bool is_single() const { return low == high; }
  [[nodiscard]] bool contains(const Interval& other) const {
    return low <= other.low && other.high <= high;
  }
  auto operator<=>(const Interval&) const = default;
};

/// Bytes of the parameters that a kernel reads as one integer, which may be a pointer.
struct ParameterWord {
  std::uint16_t offset = 0, size = 0;

  auto operator<=>(const ParameterWord&) const = default;
};

struct LaunchFacts {
  struct Integer {
    ParameterWord word;
    Interval values;  ///< as signed numbers

    auto operator<=>(const Integer&) const = default;
  };
  struct Pointer {
    std::uint16_t offset = 0;
    /// No other of these pointers is nearer to it than this many bytes.
    std::uint32_t clearance = 0;
    std::uint8_t alignment = 1;  ///< it is a multiple of this

    auto operator<=>(const Pointer&) const = default;
  };

  std::array<Interval, 3> grid;
  std::vector<Integer> integers;  ///< by offset
  std::vector<Pointer> pointers;  ///< by offset

  auto operator<=>(const LaunchFacts&) const = default;
};

}  // namespace anywarp::abi
