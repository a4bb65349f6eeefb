// Finds the loops in which a thread may be waiting for another.
#pragma once

#include "simt/flow.h"

namespace anywarp::simt {

/// A wrong yes costs a little time; a wrong no is a hang.
bool may_poll(const llvm::Loop& loop, const Flow& flow);

}  // namespace anywarp::simt
