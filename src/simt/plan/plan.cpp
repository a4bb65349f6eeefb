#include "simt/plan/plan.h"

#include "support/internal_error.h"

namespace anywarp::simt {

using namespace llvm;

Plan::Plan(Function& function, const Target& target, bool is_kernel)
    : target_(target), flow_(function), lanes_(flow_), blocks_(flow_.size()) {
  if (!is_kernel) {
    settle_shapes();
    return;
  }
  cut_waits();
  find_reachable_waits();
  for (bool changed = true; changed;) {
    settle_shapes();
    changed = find_scattering();
    form_regions();
    changed |= demote_scattered_values();
    changed = changed || cut_steps();
  }
  find_whole_gangs();
  find_unison();
}

Node Plan::region_of(const Use& use) const {
  const auto* user = cast<Instruction>(use.getUser());
  const BasicBlock* reader = user->getParent();
  const Cut cut = blocks_[flow_.node(reader)].cut;
  if (const auto* phi = dyn_cast<PHINode>(user)) {
    reader = phi->getIncomingBlock(use);
  } else if (user == &reader->front() && is_meeting(cut)) {
    // Threads hand in their operands before they wait.
    reader = reader->getSinglePredecessor();
    support::ensure(reader != nullptr, "a wait starts a block that has one predecessor");
  }
  return blocks_[flow_.node(reader)].region;
}

bool Plan::crosses_cut(const Instruction& value) const {
  const Node node = flow_.node(value.getParent());
  const Node region = blocks_[node].region;
  if (isa<PHINode>(value) && node == region) return true;
  return any_of(value.uses(), [&](const Use& use) { return region_of(use) != region; });
}

}  // namespace anywarp::simt
