// Device code for `anywarp check`, in which each access of the source stays where it was written.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Passes/PassBuilder.h>

namespace anywarp::cc {

/// Leaves out the passes that merge, move or invent accesses, or that count on indices being in
/// bounds.
void keep_accesses(llvm::PassBuilder& builder);

/// Makes each local array a variable of the PTX; the code generator would join them all into one.
void separate_local_arrays(llvm::Function& function);

}  // namespace anywarp::cc
