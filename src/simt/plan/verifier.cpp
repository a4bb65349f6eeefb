// The analyses feed each other until nothing changes, so one that stops early leaves a plan that
// contradicts itself. This looks only at the result, and only at what the widener takes on trust.
#include "simt/plan/verifier.h"

#include <fmt/format.h>

#include <bit>

#include "simt/ir/operations.h"
#include "support/internal_error.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

/// Checks the plan for one basic block.
class PlanVerifier {
 public:
  PlanVerifier(const Plan& plan, Node node)
      : plan_(plan), flow_(plan.flow()), node_(node), block_(plan.block(node)) {}

  void verify() const {
    verify_edges();
    verify_cut();
    for (const Instruction& value : flow_.block(node_)) {
      if (value.getType()->isVoidTy()) continue;
      verify_shape(plan_.shape(&value));
      verify_agreement(value);
    }
  }

 private:
  void ensure(bool holds, const char* promise,
              std::source_location place = std::source_location::current()) const {
    if (holds) return;
    throw support::InternalError(
        fmt::format("it is not true that {}, in the plan for block {} '{}'", promise, node_,
                    flow_.block(node_).getName().str()),
        place);
  }

  void verify_edges() const {
    for (const Node next : flow_.successors(node_)) {
      if (next <= node_) {
        ensure(flow_.is_header(next) && flow_.loop(next)->getNumBlocks() == node_ - next + 1,
               "only the last block of a loop branches back, and the loop has no gaps");
      }
      ensure(plan_.block(next).cut != Cut::kNone || plan_.block(next).region == block_.region,
             "an edge into another region ends at a cut");
    }
    const bool is_entry = node_ == 0 || block_.cut != Cut::kNone;
    ensure(is_entry == (block_.region == node_), "the regions start at the cuts");
    ensure(flow_.dominators().dominates(&flow_.block(block_.region), &flow_.block(node_)),
           "a region has one entry");
  }

  void verify_cut() const {
    const Instruction& first = flow_.block(node_).front();
    const Target& target = plan_.target();
    const bool is_part_of_warp = target.width < abi::kWarpSize;
    if (barrier_op(first)) {
      ensure(block_.cut == Cut::kBarrier ||
                 (block_.cut == Cut::kUnison && plain_barrier(first, target.block.threads())),
             "a barrier is a cut, and only a plain one is left to the order of regions");
    } else {
      ensure(block_.cut != Cut::kBarrier && block_.cut != Cut::kUnison,
             "a barrier's cut starts with the barrier");
    }
    if (warp_op(first)) {
      ensure(block_.cut == Cut::kCollective || !(block_.scattered || is_part_of_warp),
             "a collective whose members may be elsewhere is a cut");
    } else {
      ensure(block_.cut != Cut::kCollective, "a collective's cut starts with the collective");
    }
    if (block_.cut == Cut::kPoll || block_.cut == Cut::kStep)
      ensure(flow_.is_header(node_), "a loop is cut at its header");
    if (block_.all_lanes) {
      ensure(!block_.scattered && (target.is_tuned || target.block.threads() % target.width == 0),
             "only a full gang in lockstep has all its lanes on");
    }
    ensure(!(block_.in_unison && block_.scattered), "threads in unison are not scattered");
  }

  void verify_shape(const Shape& shape) const {
    if (shape.is_varying()) return;
    const unsigned width = plan_.target().width;
    ensure(plan_.target().analyses, "the reference, which has no analyses, knows no shapes");
    ensure(std::has_single_bit(shape.rows) && shape.rows <= width, "rows divide a gang evenly");
    ensure(shape.offsets.empty() || shape.offsets.size() == width, "each lane has an offset");
    for (unsigned lane = 0; lane < width; lane += width / shape.rows)
      ensure(shape.offset(lane) == 0, "a row's base is the value of its first lane");
  }

  /// Whatever is kept once for many lanes must be the same for them all.
  void verify_agreement(const Instruction& value) const {
    const Shape shape = plan_.shape(&value);
    if (plan_.is_common(&value))
      ensure(block_.in_unison && shape.is_uniform(), "a common value is uniform, and in unison");
    if (shape.is_varying()) return;
    ensure(!(isa<PHINode>(value) && block_.is_join), "a phi is varying where lanes join");
    const bool is_timeless =
        is_pure(value) || is_block_constant(value) || is_call_to(value, abi::kThread);
    ensure(is_timeless || !block_.scattered || !plan_.crosses_cut(value),
           "what scattered lanes carry over a cut is kept lane by lane");
  }

  const Plan& plan_;
  const Flow& flow_;
  const Node node_;
  const BlockPlan& block_;
};

}  // namespace

void verify_plan(const Plan& plan) {
  for (Node node = 0; node < plan.flow().size(); ++node) PlanVerifier(plan, node).verify();
}

}  // namespace anywarp::simt
