// Memory that is allocated and freed in stream order exists only between those two points. Work in
// another stream must be ordered after the one and before the other, however it happened to run
// here.
#pragma once

#include "check/shared_state.h"

namespace anywarp::check {

/// Leaves a record in all of the new region, which each later access is then compared with.
void record_allocation(SharedState& state, Region& region, const std::shared_ptr<Job>& allocation);
/// Reports the accesses to the region that are not in the past of its free.
void check_free(SharedState& state, Region& region, const Past& past);

}  // namespace anywarp::check
