// Chooses how many threads share a gang. More registers for each value hide latency and spread the
// cost of scalar work, as long as the values that are live together still fit.
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "simt/ir/dependents.h"
#include "simt/ir/operations.h"
#include "simt/plan/polling.h"
#include "simt/thread/passes.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

/// An estimate, from one interval in the function's layout for each value.
int most_live_floats(Function& kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  DenseMap<const Value*, unsigned> positions;
  for (const Instruction& value : instructions(kernel))
    positions.try_emplace(&value, positions.size());
  std::vector<int> changes(positions.size() + 1);
  for (const Instruction& value : instructions(kernel)) {
    if (!value.getType()->isFloatingPointTy() || is_fixed_for_block(value)) continue;
    unsigned last = positions[&value];
    for (const User* user : value.users()) {
      const auto* use = cast<Instruction>(user);
      const Loop* loop = loops.getLoopFor(use->getParent());
      if (loop != nullptr && !loop->contains(&value) && loop->getLoopLatch() != nullptr)
        use = loop->getLoopLatch()->getTerminator();
      last = std::max(last, positions[use]);
    }
    const int registers = value.getType()->isDoubleTy() ? 2 : 1;
    changes[positions[&value]] += registers;
    changes[last] -= registers;
  }
  int most = 0;
  for (int live = 0; const int change : changes) most = std::max(most, live += change);
  return most;
}

/// Each thread walks its own list, of its own length, and does little with what it finds. In
/// vectors that is all gathers and idle lanes, which is slower than one thread after another.
bool walks_lists(Function& kernel) {
  constexpr unsigned kMaxInstructionsPerLoad = 10;
  SmallVector<const Value*> threads;
  for (const Instruction& value : instructions(kernel)) {
    if (barrier_op(value) || observes_progress(value)) return false;
    if (is_call_to(value, abi::kThread)) threads.push_back(&value);
  }
  const DenseSet<const Value*> from_memory = loaded_by(threads);

  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  const auto walks_a_list = [&](const Loop* loop) {
    unsigned size = 0;
    unsigned indirect_loads = 0;
    bool ends_by_data = false;
    for (const BasicBlock* block : loop->blocks()) {
      size += block->size();
      ends_by_data |= loop->isLoopExiting(block) && from_memory.contains(block->getTerminator());
      indirect_loads += count_if(*block, [&](const Instruction& load) {
        return isa<LoadInst>(load) && from_memory.contains(address_of(load));
      });
    }
    return ends_by_data && size <= kMaxInstructionsPerLoad * indirect_loads;
  };
  return !loops.empty() && all_of(loops, walks_a_list);
}

/// A measurement must not decide this, or a program would not do the same from run to run.
bool shows_order_of_threads(const Instruction& instruction) {
  if (const auto* call = dyn_cast<CallInst>(&instruction)) {
    const Function& callee = *call->getCalledFunction();
    return !callee.isDeclaration() ||
           (callee.getName().starts_with(abi::kServicePrefix) && !callee.doesNotReturn());
  }
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  const bool commutes = update != nullptr && update->use_empty() &&
                        !update->isFloatingPointOperation() &&
                        update->getOperation() != AtomicRMWInst::Xchg;
  return instruction.isAtomic() && !commutes;
}

}  // namespace

Widths choose_width(Function& kernel, const CpuCosts& cpu) {
  if (any_of(instructions(kernel), acts_by_warp)) return {abi::kWarpSize, 0};
  const unsigned registers = most_live_floats(kernel) > cpu.most_live_floats ? 2 : 4;
  const unsigned wide = std::min(registers * cpu.lanes, abi::kWarpSize);
  const unsigned usual = walks_lists(kernel) ? 1 : wide;
  if (any_of(instructions(kernel), shows_order_of_threads)) return {usual, 0};
  const unsigned narrower = std::max(wide / 2, cpu.lanes);
  return {usual, (wide | narrower | cpu.lanes | 1) & ~usual};
}

}  // namespace anywarp::simt
