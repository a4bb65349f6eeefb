// Device code for `anywarp check`, in which each access of the source stays where it was written.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Passes/PassBuilder.h>

namespace anywarp::cc {

/// Leaves out the passes that merge, move or invent accesses, or that count on indices being in
/// bounds.
void keep_accesses(llvm::PassBuilder& builder);

/// Keeps arrays in memory even if all their indices are constants. In registers, an element that
/// was never written would leave no trace.
void keep_local_arrays(llvm::Function& function);

/// Makes each local array a variable of the PTX; the code generator would join them all into one.
void separate_local_arrays(llvm::Function& function);

}  // namespace anywarp::cc
