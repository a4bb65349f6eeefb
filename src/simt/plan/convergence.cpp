// The part of the plan that finds where a gang may leave lockstep (see plan.h).
//
// A value that is the same in all lanes can be kept once for the gang, even across a cut, but only
// if all the lanes cross that cut together. Here they do not:
//
//     if (threadIdx.x % 2 == 0) x = __shfl_sync(all, x, 1);
//     else                      y = __shfl_sync(all, y, 0);
//
// The gang visits the first branch with its even lanes, and they must wait there for the odd ones,
// which have not come to their shuffle yet. So the lanes part, and each has to carry its own values
// until a barrier brings them together again. Code in between is called scattered.
//
// The method has two steps. The first goes backwards through the function, and finds for each block
// the waits that a thread could come to from there. The second goes forwards. At a wait, it looks
// at the pending blocks, where the gang's other lanes stand. If those lanes could come to a wait
// that matters to this one, the gang scatters, and that spreads along the gang's path up to a
// barrier that gathers it. Both steps repeat until nothing changes, because of loops.
#include "simt/ir/operations.h"
#include "simt/plan/plan.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

// A set of waits has a bit for each WarpOp that may come before the next barrier, and one for
// "any wait, however far ahead".
constexpr unsigned kAnyWait = 1U << 31;

unsigned bit_of(abi::WarpOp op) { return 1U << static_cast<unsigned>(op); }

}  // namespace

void Plan::find_reachable_waits() {
  reachable_waits_.assign(flow_.size(), 0);
  for (bool changed = true; changed;) {
    changed = false;
    for (Node node = flow_.size(); node-- > 0;) {
      unsigned waits = 0;
      for (const Node next : flow_.successors(node)) waits |= reachable_waits_[next];
      if (const auto op = warp_op(flow_.block(node).front())) waits |= kAnyWait | bit_of(*op);
      if (blocks_[node].cut == Cut::kPoll) waits |= kAnyWait;
      if (blocks_[node].cut == Cut::kBarrier) waits = kAnyWait;
      changed |= std::exchange(reachable_waits_[node], waits) != waits;
    }
  }
}

unsigned Plan::waits_ahead_of_others(Node node) const {
  unsigned waits = 0;
  for (const Node other : lanes_.pending(node)) waits |= reachable_waits_[other];
  return waits;
}

// Lanes that will never wait again do not scatter a gang: they run to their end in one go.
bool Plan::find_scattering() {
  bool barriers_gather = true;
  for (Node node = 0; node < flow_.size(); ++node) {
    if (blocks_[node].cut == Cut::kBarrier && waits_ahead_of_others(node) != 0)
      barriers_gather = false;
  }

  struct Drift {
    bool scattered = false;
    bool overtaken = false;  ///< lanes may come here in several goes
  };
  std::vector<Drift> on_entry(flow_.size());
  bool changed = false;
  for (bool spreading = true; spreading;) {
    spreading = false;
    for (Node node = 0; node < flow_.size(); ++node) {
      BlockPlan& plan = blocks_[node];
      Drift drift = on_entry[node];
      const unsigned others = waits_ahead_of_others(node);
      const bool alone = lanes_.pending(node).empty();
      if (const auto op = warp_op(flow_.block(node).front())) {
        if (drift.scattered || (others & bit_of(*op)) != 0 || target_.width < abi::kWarpSize)
          changed |= std::exchange(plan.cut, Cut::kCollective) != Cut::kCollective;
        drift.scattered |= plan.cut == Cut::kCollective;
      } else if (plan.cut == Cut::kBarrier) {
        drift.scattered = !barriers_gather && (drift.scattered || others != 0);
        drift.overtaken = !alone;
      } else if (plan.cut == Cut::kPoll) {
        // A header's pending set holds those of its whole loop.
        drift.scattered |= others != 0;
        drift.overtaken |= !alone;
      }
      changed |= drift.scattered && !plan.scattered;
      plan.scattered |= drift.scattered;
      plan.all_lanes = alone && !plan.scattered && !drift.overtaken && target_.analyses &&
                       target_.block.threads() % target_.width == 0;
      for (const Node next : lanes_.next(node)) {
        Drift& there = on_entry[next];
        const bool grows =
            (plan.scattered && !there.scattered) || (drift.overtaken && !there.overtaken);
        spreading |= grows && next <= node;
        there.scattered |= plan.scattered;
        there.overtaken |= drift.overtaken;
      }
    }
  }
  return changed;
}

// A gang that has passed a test of kWholeGang has all its lanes on, up to a cut or a divergent
// branch, and again where the sides of that branch have joined. Loops are taken to keep it whole
// until that proves wrong.
void Plan::find_whole_gangs() {
  if (!target_.is_tuned) return;
  std::vector<bool> whole(flow_.size());
  for (Node node = 0; node < flow_.size(); ++node) {
    const BlockPlan& plan = blocks_[node];
    whole[node] = plan.all_lanes || (node != 0 && plan.cut == Cut::kNone && !plan.scattered);
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (Node node = 1; node < flow_.size(); ++node) {
      if (!whole[node] || blocks_[node].all_lanes) continue;
      const auto sends_all = [&](const BasicBlock* source) {
        const Node from = flow_.node(source);
        const auto& branch = *cast<BranchInst>(source->getTerminator());
        const bool has_passed = branch.isConditional() &&
                                is_call_to(*branch.getCondition(), kWholeGang) &&
                                branch.getSuccessor(1) != &flow_.block(node);
        return !diverges(from) && (whole[from] || has_passed);
      };
      whole[node] =
          all_of(predecessors(&flow_.block(node)), sends_all) ||
          (!flow_.is_header(node) && whole[flow_.anchor(node)] && flow_.rejoins_anchor(node));
      changed |= !whole[node];
    }
  }
  for (Node node = 0; node < flow_.size(); ++node) blocks_[node].all_lanes = whole[node];
}

}  // namespace anywarp::simt
