// Where the device's allocations start.
#pragma once

#include <cstddef>

namespace anywarp::cpu {

/// Of allocations and pitches. CUDA promises 256; GPUs give this.
constexpr std::size_t kAllocationAlignment = 512;

constexpr std::size_t round_up(std::size_t value, std::size_t unit) {
  return (value + unit - 1) / unit * unit;
}

}  // namespace anywarp::cpu
