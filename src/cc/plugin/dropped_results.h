// Makes host code tell `anywarp check` of a failed call whose result it drops; see
// abi/host_watch.h.
#pragma once

#include <llvm/IR/Module.h>

namespace anywarp::cc {

/// For code as Clang has made it, before any optimisation.
void report_dropped_results(llvm::Module& module);

}  // namespace anywarp::cc
