// The part of the plan that finds where the whole block runs in unison.
//
// This is the divergence analysis again, with the block in place of a gang. If it shows that all
// threads meet at every barrier, then running regions in order is all that a barrier needs. Where
// all threads come to a region together it needs no table, and what they all agree on is kept once.
#include "simt/ir/operations.h"
#include "simt/plan/plan.h"

namespace anywarp::simt {

using namespace llvm;

void Plan::find_unison() {
  const bool may_wait_elsewhere = any_of(blocks_, [](const BlockPlan& plan) {
    return plan.cut == Cut::kPoll || plan.cut == Cut::kCollective;
  });
  if (!target_.analyses || may_wait_elsewhere) return;

  DenseSet<const Value*> differs;
  const auto is_different = [&](const Value* value) { return differs.contains(value); };
  Linearizer threads(flow_);
  for (std::size_t known = 1; !threads.stable() || known != differs.size();) {
    known = differs.size();
    threads.restart();
    for (Node node = 0; node < flow_.size(); ++node) {
      for (const Instruction& value : flow_.block(node)) {
        const bool follows_operands =
            is_pure(value) || value.isTerminator() ||
            (isa<PHINode>(value) && !threads.is_join(node)) ||
            (isa<LoadInst>(value) && space_of(value) == abi::kReadOnlySpace);
        if (!is_block_constant(value) &&
            (!follows_operands || any_of(value.operands(), is_different)))
          differs.insert(&value);
      }
      threads.visit(node, is_different(flow_.block(node).getTerminator()),
                    [](Node, Node) { return true; });
    }
  }

  for (Node node = 0; node < flow_.size(); ++node) {
    if (blocks_[node].cut != Cut::kBarrier) continue;
    if (!plain_barrier(flow_.block(node).front(), target_.block.threads()) ||
        any_of(threads.pending(node), [&](Node other) { return reachable_waits_[other] != 0; }))
      return;
  }
  for (Node node = 0; node < flow_.size(); ++node) {
    BlockPlan& plan = blocks_[node];
    if (plan.cut == Cut::kBarrier) plan.cut = Cut::kUnison;
    plan.in_unison = threads.pending(node).empty();
    for (const Instruction& value : flow_.block(node)) {
      if (plan.in_unison && !is_different(&value) &&
          (value.isTerminator() || shape(&value).is_uniform()))
        common_.insert(&value);
    }
  }
}

}  // namespace anywarp::simt
