// The part of the plan that cuts the kernel into regions (see plan.h).
#include <llvm/IR/Instructions.h>

#include "simt/ir/operations.h"
#include "simt/plan/plan.h"
#include "simt/plan/polling.h"
#include "simt/plan/strides.h"

namespace anywarp::simt {

using namespace llvm;

void Plan::cut_waits() {
  const Polling polling(flow_.loops(), flow_.dominators());
  for (Node node = 0; node < flow_.size(); ++node) {
    const Instruction& first = flow_.block(node).front();
    if (barrier_op(first)) {
      blocks_[node].cut = Cut::kBarrier;
    } else if (flow_.is_header(node) && polling.may_poll(*flow_.loop(node))) {
      blocks_[node].cut = Cut::kPoll;
    } else if (target_.width < abi::kWarpSize && needs_lockstep(first)) {
      blocks_[node].cut = Cut::kLockstep;
    }
  }
}

bool Plan::cut_steps() {
  if (!target_.analyses || target_.gangs() == 1) return false;
  bool changed = false;
  for (Node node = 0; node < flow_.size(); ++node) {
    BlockPlan& plan = blocks_[node];
    if (plan.cut != Cut::kNone || plan.scattered || !flow_.is_header(node)) continue;
    if (!sweeps_memory(*flow_.loop(node), *this)) continue;
    plan.cut = Cut::kStep;
    changed = true;
  }
  return changed;
}

void Plan::form_regions() {
  // A loop with a cut in it is run by the block's scheduler, so it starts and ends with cuts.
  SmallPtrSet<const Loop*, 8> cut_loops;
  for (Node node = 0; node < flow_.size(); ++node) {
    if (blocks_[node].cut == Cut::kNone) continue;
    for (const Loop* loop = flow_.loop(node); loop != nullptr; loop = loop->getParentLoop())
      cut_loops.insert(loop);
  }
  for (Node node = 1; node < flow_.size(); ++node) {
    BlockPlan& plan = blocks_[node];
    const BasicBlock* block = &flow_.block(node);
    const Node anchor_region = blocks_[flow_.anchor(node)].region;
    const auto is_cut_edge = [&](const BasicBlock* source) {
      const Node from = flow_.node(source);
      if (from >= node) return cut_loops.contains(flow_.loop(node));
      return blocks_[from].region != anchor_region;
    };
    if (plan.cut == Cut::kNone && any_of(predecessors(block), is_cut_edge)) plan.cut = Cut::kMerge;
    plan.region = plan.cut == Cut::kNone ? anchor_region : node;
  }
}

}  // namespace anywarp::simt
