// Makes widened code quick to generate, by turning its vector instructions into calls.
#pragma once

#include <llvm/IR/Module.h>

namespace anywarp::jit {

/// Afterwards the module's functions keep their vectors in memory, and only new, small routines
/// compute on them. The results are the same, and so is the source line of a bad access.
void call_vector_routines(llvm::Module& module);

}  // namespace anywarp::jit
