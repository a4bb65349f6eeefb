// Makes host code tell `anywarp check` of its loads and stores; see abi/host_watch.h.
#pragma once

#include <llvm/IR/Module.h>

namespace anywarp::cc {

/// For code that has been optimised, so that the tests hinder no optimisation.
void report_host_accesses(llvm::Module& module);

}  // namespace anywarp::cc
