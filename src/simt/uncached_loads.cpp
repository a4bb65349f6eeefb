#include "simt/uncached_loads.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "simt/operations.h"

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

/// Whether the exit is tried in every iteration, on counters and arithmetic alone.
bool exits_by_counting(BasicBlock& exiting, const Loop& loop, const DominatorTree& dominators) {
  SmallVector<BasicBlock*> latches;
  loop.getLoopLatches(latches);
  if (!all_of(latches, [&](BasicBlock* latch) { return dominators.dominates(&exiting, latch); }))
    return false;
  Slice slice;
  add_operands(slice, *exiting.getTerminator(), loop);
  bool has_counter = false;
  for (std::size_t next = 0; next < slice.size(); ++next) {
    Instruction& input = *slice[next];
    const bool is_counter = isa<PHINode>(input) && input.getParent() == loop.getHeader();
    const bool is_getter = isa<CallInst>(input) && !input.mayReadOrWriteMemory();
    if (!is_counter && !is_pure(input) && !is_getter && !is_block_constant(input)) return false;
    has_counter |= is_counter;
    add_operands(slice, input, loop);
  }
  return has_counter;
}

/// All in the loop that may decide whether it ends: by value, by a branch or by the block's memory.
Slice deciders(const Loop& loop, ArrayRef<BasicBlock*> exiting, const LoopInfo& loops,
               const DominatorTree& dominators) {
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
    SmallVector<BasicBlock*> exiting;
    loop->getExitingBlocks(exiting);
    if (any_of(exiting,
               [&](BasicBlock* block) { return exits_by_counting(*block, *loop, dominators); }))
      continue;
    for (Instruction* input : deciders(*loop, exiting, loops, dominators)) {
      if (is_uncached(*input)) cast<LoadInst>(input)->setAtomic(AtomicOrdering::Monotonic);
    }
  }
}

}  // namespace anywarp::simt
