// The values that an integer can have in the threads that compute it.
#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>

namespace anywarp::simt {

/// Instructions may be added or replaced while it lives, but no branch may change.
class Ranges {
 public:
  explicit Ranges(llvm::Function& function);

  llvm::ConstantRange of(llvm::Value* integer);
  [[nodiscard]] const llvm::LoopInfo& loops() const { return loops_; }
  llvm::ScalarEvolution& evolution() { return evolution_; }
  [[nodiscard]] const llvm::DominatorTree& dominators() const { return dominators_; }

 private:
  llvm::TargetLibraryInfoImpl library_functions_;
  llvm::TargetLibraryInfo library_;
  llvm::AssumptionCache assumptions_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::ScalarEvolution evolution_;
};

}  // namespace anywarp::simt
