// The slow way to make an access whose addresses have a shape: one lane at a time, out of line.
#pragma once

#include "simt/widen/gang.h"

namespace anywarp::simt {

enum class Direction : std::uint8_t { kLoad, kStore };

/// Copies between `lanes` and memory for the lanes that are on. `address` has the shape `shape`.
/// The call keeps all registers, so it costs the code around it nothing until it runs.
void copy_lanes(Gang& gang, Direction direction, const Shape& shape, const Parts& address,
                std::uint64_t size, const LaneArray& lanes);

}  // namespace anywarp::simt
