#include "simt/plan/polling.h"

#include "simt/ir/operations.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

SmallVector<BasicBlock*> exiting_blocks(const Loop& loop) {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  return exiting;
}

/// The instructions of `loop` whose values feed the branch at the end of `block`.
InstructionSet inputs_of_branch(const BasicBlock& block, const Loop& loop) {
  InstructionSet inputs = sources_of(
      *block.getTerminator(), [&](const Instruction& input) { return loop.contains(&input); });
  inputs.remove_if(
      [&](const Instruction* input) { return input->isTerminator() || !loop.contains(input); });
  return inputs;
}

}  // namespace

bool observes_progress(const Instruction& instruction) {
  if (isa<FenceInst>(instruction) || is_call_to(instruction, abi::kSleep)) return true;
  if (address_of(instruction) == nullptr || instruction.use_empty()) return false;
  return (instruction.isAtomic() || instruction.isVolatile()) && others_may_write(instruction);
}

// That is so if some exit is tried in every iteration, on counters and arithmetic alone.
bool Polling::ends_by_counting(const Loop& loop) const {
  const auto is_counter = [&](const Instruction* input) {
    return isa<PHINode>(input) && input->getParent() == loop.getHeader();
  };
  const auto only_counts = [&](const Instruction* input) {
    return is_counter(input) || is_pure(*input) || is_block_constant(*input) ||
           is_call_to(*input, abi::kThread);
  };
  SmallVector<BasicBlock*> latches;
  loop.getLoopLatches(latches);
  return any_of(exiting_blocks(loop), [&](const BasicBlock* block) {
    const InstructionSet inputs = inputs_of_branch(*block, loop);
    return all_of(latches,
                  [&](BasicBlock* latch) { return dominators_.dominates(block, latch); }) &&
           any_of(inputs, is_counter) && all_of(inputs, only_counts);
  });
}

bool Polling::may_poll(const Loop& loop) const {
  if (none_of(loop.blocks(),
              [](const BasicBlock* block) { return any_of(*block, observes_progress); }))
    return false;
  // A loop that tries a fixed number of times still waits, if what it reads can end it sooner.
  return !ends_by_counting(loop) || any_of(exiting_blocks(loop), [&](const BasicBlock* block) {
    const InstructionSet inputs = inputs_of_branch(*block, loop);
    return any_of(make_pointee_range(inputs), observes_progress);
  });
}

bool Polling::may_end_loop(const Instruction& read) const {
  const auto passes_on = [](const Instruction& user) {
    return is_pure(user) || isa<PHINode, ExtractValueInst>(user) || warp_op(user);
  };
  return flows_to(read, passes_on, [&](const Use& use) {
    const auto& user = *cast<Instruction>(use.getUser());
    const Loop* loop = loops_.getLoopFor(user.getParent());
    return isa<ReturnInst>(user) ||
           (user.isTerminator() && loop != nullptr && loop->isLoopExiting(user.getParent()));
  });
}

InstructionSet Polling::deciders(const Loop& loop) const {
  InstructionSet found;
  if (ends_by_counting(loop)) return found;
  const auto add = [&](const Value* value) {
    const auto* input = dyn_cast<Instruction>(value);
    if (input != nullptr && loop.contains(input)) found.insert(input);
  };
  const auto add_branch = [&](const BasicBlock* block) { add(block->getTerminator()); };
  for_each(exiting_blocks(loop), add_branch);
  SmallDenseSet<unsigned> spaces_followed{abi::kGlobalSpace, abi::kReadOnlySpace};
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows while it is walked.
  for (std::size_t next = 0; next < found.size(); ++next) {
    const Instruction& input = *found[next];
    for_each(input.operand_values(), add);
    if (const auto* phi = dyn_cast<PHINode>(&input)) for_each(phi->blocks(), add_branch);
    const auto* node = dominators_.getNode(input.getParent());
    if ((input.isTerminator() || isa<StoreInst>(input)) && node != nullptr &&
        node->getIDom() != nullptr)
      add_branch(node->getIDom()->getBlock());
    if (!isa<LoadInst>(input) || !spaces_followed.insert(space_of(input)).second) continue;
    for (const BasicBlock* block : loop.blocks()) {
      if (loops_.getLoopFor(block) != &loop) continue;
      for (const Instruction& store : *block) {
        if (isa<StoreInst>(store) && space_of(store) == space_of(input)) add(&store);
      }
    }
  }
  return found;
}

}  // namespace anywarp::simt
