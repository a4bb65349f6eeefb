// Makes thread IR raise the events of abi/events.h.
#pragma once

#include <llvm/IR/Module.h>

#include "abi/events.h"

namespace anywarp::instrument {

/// For IR whose registers are SSA values, and whose accesses are still those of the PTX.
/// `has_rolled_loop` says that the kernel forbids unrolling one of its loops.
void add_events(llvm::Module& module, abi::Tool tool, bool has_rolled_loop);

}  // namespace anywarp::instrument
