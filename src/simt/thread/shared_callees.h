// A thread can only wait in the kernel's own body. Inlining every function that may wait copies it
// for each path to it, which for a runtime library such as OpenMP's is far too much. Such functions
// get one copy instead, with their frames on a stack, at the price of slower code.
#pragma once

#include <llvm/IR/Function.h>

#include <vector>

namespace anywarp::simt {

/// In its own instructions.
bool may_wait(const llvm::Function& function);

/// Erases it afterwards.
void inline_everywhere(llvm::Function& callee);

/// Empty if inlining will do. Otherwise the kernel is left as one call to one of them.
std::vector<llvm::Function*> choose_shared_callees(llvm::Function& kernel);

}  // namespace anywarp::simt
