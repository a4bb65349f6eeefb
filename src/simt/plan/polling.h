// Finds the loops in which a thread may be waiting for another.
#pragma once

#include "simt/ir/flow.h"

namespace anywarp::simt {

/// Whether some exit is tried in every iteration, on counters and arithmetic alone.
bool ends_by_counting(const llvm::Loop& loop, const llvm::DominatorTree& dominators);

/// A wrong yes costs a little time; a wrong no is a hang.
bool may_poll(const llvm::Loop& loop, const Flow& flow);

}  // namespace anywarp::simt
