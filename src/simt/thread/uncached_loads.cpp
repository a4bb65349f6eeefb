#include "simt/thread/uncached_loads.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "simt/ir/operations.h"
#include "simt/plan/polling.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

using Slice = SetVector<Instruction*>;

bool is_uncached(const Instruction& instruction) {
  return isa<LoadInst>(instruction) && instruction.hasMetadata(abi::kUncached);
}

void add_operands(Slice& slice, Instruction& user, const Loop& loop) {
  for (Value* operand : user.operands()) {
    auto* input = dyn_cast<Instruction>(operand);
    if (input != nullptr && loop.contains(input)) slice.insert(input);
  }
}

/// All in the loop that may decide whether it ends: by value, by a branch or by the block's memory.
Slice deciders(const Loop& loop, const LoopInfo& loops, const DominatorTree& dominators) {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  Slice slice;
  for (BasicBlock* block : exiting) slice.insert(block->getTerminator());
  SmallDenseSet<unsigned> spaces_followed{abi::kGlobalSpace, abi::kReadOnlySpace};
  for (std::size_t next = 0; next < slice.size(); ++next) {
    Instruction& input = *slice[next];
    add_operands(slice, input, loop);
    const auto add_branch = [&](BasicBlock* block) {
      if (loop.contains(block)) slice.insert(block->getTerminator());
    };
    if (auto* phi = dyn_cast<PHINode>(&input)) for_each(phi->blocks(), add_branch);
    const auto* node = dominators.getNode(input.getParent());
    if ((input.isTerminator() || isa<StoreInst>(input)) && node != nullptr &&
        node->getIDom() != nullptr)
      add_branch(node->getIDom()->getBlock());
    if (!isa<LoadInst>(input) || !spaces_followed.insert(space_of(input)).second) continue;
    for (BasicBlock* block : loop.blocks()) {
      if (loops.getLoopFor(block) != &loop) continue;
      for (Instruction& store : *block) {
        if (isa<StoreInst>(store) && space_of(store) == space_of(input)) slice.insert(&store);
      }
    }
  }
  return slice;
}

}  // namespace

void order_polling_loads(Function& function) {
  if (none_of(instructions(function), is_uncached)) return;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (ends_by_counting(*loop, dominators)) continue;
    for (Instruction* input : deciders(*loop, loops, dominators)) {
      if (is_uncached(*input)) cast<LoadInst>(input)->setAtomic(AtomicOrdering::Monotonic);
    }
  }
}

}  // namespace anywarp::simt
