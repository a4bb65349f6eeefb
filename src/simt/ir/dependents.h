// Follows values forwards without limit. This has no source file, because anywarp-cc's plugin for
// Clang uses it too, and links none of our libraries.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Instructions.h>

namespace anywarp::simt {

/// `roots`, and every instruction that uses one of them, directly or not.
inline llvm::DenseSet<const llvm::Value*> dependents(llvm::SmallVector<const llvm::Value*> roots) {
  llvm::DenseSet<const llvm::Value*> found;
  while (!roots.empty()) {
    const llvm::Value* value = roots.pop_back_val();
    if (found.insert(value).second) llvm::append_range(roots, value->users());
  }
  return found;
}

/// The loads that depend on one of `indices`, and all that depends on those loads.
inline llvm::DenseSet<const llvm::Value*> loaded_by(llvm::SmallVector<const llvm::Value*> indices) {
  llvm::SmallVector<const llvm::Value*> loads;
  llvm::copy_if(dependents(std::move(indices)), std::back_inserter(loads),
                llvm::IsaPred<llvm::LoadInst>);
  return dependents(std::move(loads));
}

}  // namespace anywarp::simt
