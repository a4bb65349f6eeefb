// Whether an address lies in a range of memory.
#pragma once

#include <cstddef>
#include <cstdint>

namespace anywarp::cpu {

/// One comparison does, since an address below the start wraps round to a large offset.
inline bool lies_within(std::uint64_t address, const std::byte* start, std::size_t bytes) {
  return address - reinterpret_cast<std::uintptr_t>(start) < bytes;
}

}  // namespace anywarp::cpu
