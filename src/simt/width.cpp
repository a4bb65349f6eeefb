// Chooses how many threads share a gang. More registers for each value hide latency and spread the
// cost of scalar work, as long as the values that are live together still fit.
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "simt/operations.h"
#include "simt/passes.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

/// With four registers each, some spill already; measured on AVX2.
constexpr int kMaxLiveFloats = 7;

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

}  // namespace

unsigned choose_width(Function& kernel, unsigned lanes) {
  const bool acts_by_warp = any_of(instructions(kernel), [](const Instruction& instruction) {
    return warp_op(instruction) || needs_lockstep(instruction);
  });
  if (acts_by_warp) return abi::kWarpSize;

  return std::min((most_live_floats(kernel) > kMaxLiveFloats ? 2 : 4) * lanes, abi::kWarpSize);
}

}  // namespace anywarp::simt
