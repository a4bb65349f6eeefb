// The one analysis of loops in which a thread may be waiting for another, as here:
//
//     while (*ready == 0) {}                    // `ready` is volatile, or read by an atomic
//
// On a GPU the other thread runs meanwhile. On a CPU it may be a later gang of the same block, so
// the loop must let others run, or it never ends. Whether a loop waits cannot be decided, and the
// answer rests on two facts instead: which reads can see another thread's progress, and how a read
// bears on the loop's end. A loop with an exit that only counts will end whatever others do.
//
// The plan asks which loops to cut, a pass asks which ld.cg must not be hoisted, and the checker
// asks which reads are somebody's way of waiting.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "simt/ir/data_flow.h"

namespace anywarp::simt {

/// May see another thread's progress, so that a loop around it may be waiting for that thread.
bool observes_progress(const llvm::Instruction& instruction);

class Polling {
 public:
  Polling(const llvm::LoopInfo& loops, const llvm::DominatorTree& dominators)
      : loops_(loops), dominators_(dominators) {}

  /// A wrong yes costs a little time; a wrong no is a hang.
  [[nodiscard]] bool may_poll(const llvm::Loop& loop) const;
  /// Whether the value that is read is tested to leave a loop, or is returned to a caller, who
  /// might do that.
  [[nodiscard]] bool may_end_loop(const llvm::Instruction& read) const;
  /// All in the loop that may decide whether it ends: by value, by a branch or through the block's
  /// memory. Nothing does if a counter ends it anyway.
  [[nodiscard]] InstructionSet deciders(const llvm::Loop& loop) const;

 private:
  [[nodiscard]] bool ends_by_counting(const llvm::Loop& loop) const;

  const llvm::LoopInfo& loops_;
  const llvm::DominatorTree& dominators_;
};

}  // namespace anywarp::simt
