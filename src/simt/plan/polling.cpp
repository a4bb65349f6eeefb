#include "simt/plan/polling.h"

#include <llvm/ADT/SetVector.h>

#include "simt/ir/operations.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

/// The instructions of `loop` that feed the branch at the end of `block`.
SetVector<const Instruction*> inputs_of_branch(const BasicBlock& block, const Loop& loop) {
  SetVector<const Instruction*> inputs;
  const auto add_operands = [&](const Instruction& user) {
    for (const Value* operand : user.operands()) {
      const auto* input = dyn_cast<Instruction>(operand);
      if (input != nullptr && loop.contains(input)) inputs.insert(input);
    }
  };
  add_operands(*block.getTerminator());
  for (std::size_t next = 0; next < inputs.size();) add_operands(*inputs[next++]);
  return inputs;
}

}  // namespace

bool ends_by_counting(const Loop& loop, const DominatorTree& dominators) {
  const auto is_counter = [&](const Instruction* input) {
    return isa<PHINode>(input) && input->getParent() == loop.getHeader();
  };
  const auto only_counts = [&](const Instruction* input) {
    return is_counter(input) || is_pure(*input) || is_block_constant(*input) ||
           is_call_to(*input, abi::kThread);
  };
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  SmallVector<BasicBlock*> latches;
  loop.getLoopLatches(latches);
  return any_of(exiting, [&](const BasicBlock* block) {
    const auto inputs = inputs_of_branch(*block, loop);
    return all_of(latches, [&](BasicBlock* latch) { return dominators.dominates(block, latch); }) &&
           any_of(inputs, is_counter) && all_of(inputs, only_counts);
  });
}

bool may_poll(const Loop& loop, const Flow& flow) {
  if (none_of(loop.blocks(),
              [](const BasicBlock* block) { return any_of(*block, observes_progress); }))
    return false;

  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  for (const BasicBlock* block : exiting) {
    const auto inputs = inputs_of_branch(*block, loop);
    if (any_of(make_pointee_range(inputs), observes_progress)) return true;
  }
  // What was read may decide the exit by way of a branch, or of memory.
  return !ends_by_counting(loop, flow.dominators());
}

}  // namespace anywarp::simt
