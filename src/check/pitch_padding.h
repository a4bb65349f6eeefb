// Finds kernels that stray into the padding at the end of a pitched allocation's rows.
//
// The padding is allocated memory, and may be used on purpose: by copies and fills, by a vector
// that starts inside a row, and by a kernel that sweeps the whole allocation. Such a kernel is
// known by reaching the very end, which one with a missing guard or a wrong pitch does not. That
// can only be judged afterwards, so the padding's shadow is searched when it is about to be lost.
#pragma once

#include "check/shared_state.h"

namespace anywarp::check {

/// Does nothing for a region with no padding.
void check_padding(SharedState& state, Region& region);

}  // namespace anywarp::check
