// The slow way to make an access: one lane at a time, out of line.
#pragma once

#include "simt/widen/addresses.h"
#include "simt/widen/gang.h"

namespace anywarp::simt {

enum class Direction : std::uint8_t { kLoad, kStore };

/// Copies between `lanes` and memory for the lanes that are on. `address` has the shape `shape`.
/// The call keeps all registers, so it costs the code around it nothing until it runs.
void copy_lanes(Gang& gang, Direction direction, const Shape& shape, const Parts& address,
                std::uint64_t size, const LaneArray& lanes);

/// The same for any addresses. A loop in quick code would keep its counter in memory, and would be
/// compiled again for each access.
void copy_scattered_lanes(Gang& gang, Direction direction, const ScatteredAddresses& addresses,
                          std::uint64_t size, const LaneArray& lanes);

}  // namespace anywarp::simt
