// Barriers and warp-wide operations.
#include <array>
#include <string>

#include "abi/thread_ir.h"
#include "lower/kernel_module.h"
#include "lower/op.h"

namespace anywarp::lower {
namespace {

using abi::BarrierOp;
using abi::WarpOp;

constexpr unsigned kBarriers = 16;

Value meet(Op& op, const char* name, llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::IRBuilder<>& builder = op.kernel().builder();
  return {builder, op.kernel().meet(name, builder.getInt32Ty(), arguments)};
}

void barrier(Op& op) {
  constexpr std::array kOperations{BarrierOp::kSync, BarrierOp::kArrive, BarrierOp::kCount,
                                   BarrierOp::kAll, BarrierOp::kAny};
  const BarrierOp operation = kOperations[op.which({"sync", "arrive", "popc", "and", "or"})];
  const bool reduces = op.has("red");
  auto operands = op.operands();
  Value predicate = op.constant(1, 0);
  if (reduces) {
    predicate = op.read(operands.back(), ptx::Type::kPred);
    operands = operands.subspan(1, operands.size() - 2);
  }
  const Value number = op.read(operands[0], ptx::Type::kU32);
  const Value count = operands.size() > 1 ? op.read(operands[1], ptx::Type::kU32) : number.like(0);
  if (number.known() >= kBarriers) op.fail("barriers are numbered from 0 to 15");
  if (count.known().value_or(0) % abi::kWarpSize != 0) {
    op.fail("a barrier's thread count must be a multiple of 32");
  }
  const Value result = meet(op, abi::kBarrier,
                            {number.like(static_cast<unsigned>(operation)).ir(),
                             (number & (kBarriers - 1)).ir(), count.ir(), predicate.ir()});
  if (op.name() == "bar" || op.has("aligned")) {
    llvm::cast<llvm::Instruction>(result.ir())
        ->setMetadata(abi::kAligned, llvm::MDNode::get(result.ir()->getContext(), {}));
  }
  if (reduces) op.out(operation == BarrierOp::kCount ? result : differ(result, 0));
}

/// The threads that take part: the last operand, or without .sync those that are active.
class Members {
 public:
  explicit Members(Op& op)
      : op_(op),
        mask_(op.has("sync") ? op.in(op.operands().size() - 1) : meet(op, abi::kActiveMask, {})) {}

  Value apply(WarpOp operation, const Term& value, const Term& lane = 0) {
    return meet(op_, abi::kWarp,
                {mask_.like(static_cast<unsigned>(operation)).ir(), mask_.ir(),
                 mask_.like(value).ir(), mask_.like(lane).ir()});
  }
  Value ballot(Value predicate) { return apply(WarpOp::kBallot, predicate.resize(32)); }

 private:
  Op& op_;
  Value mask_;
};

void shuffle(Op& op) {
  const Value value = op.in(1);
  const Value distance = op.in(2) & 31;
  const Value control = op.in(3);
  const Value lane = op.kernel().lane().as_signed();
  const Value segment = control >> 8 & 31;
  const Value segment_start = segment.known() == 0 ? segment : lane & segment;
  const Value bound = segment_start | (control & 31 & ~segment);

  const auto wanted = [&] {
    if (op.has("up")) return lane - distance;
    if (op.has("down")) return lane + distance;
    return op.has("bfly") ? lane ^ distance : (segment_start | (distance & ~segment)).as_signed();
  };
  const Value source = wanted();
  const Value in_range = op.has("up") ? source >= bound : source <= bound;
  op.out(Members(op).apply(WarpOp::kShuffle, value, select(in_range, source, lane)), in_range);
}

void vote(Op& op) {
  const Value predicate = op.in(1);
  Members members(op);
  const Value ballot = members.ballot(op.has("all") ? ~predicate : predicate);
  if (op.has("ballot")) return op.out(ballot);
  if (op.has("any")) return op.out(differ(ballot, 0));
  op.out(op.has("all") ? equal(ballot, 0)
                       : equal(ballot, 0) | equal(members.ballot(~predicate), 0));
}

void match(Op& op) {
  const Value value = op.in(1);
  Members members(op);
  Value peers = members.apply(WarpOp::kMatchAny, value.field(0, 32));
  if (value.bits() == 64) peers = peers & members.apply(WarpOp::kMatchAny, value.field(32, 32));
  if (op.has("any")) return op.out(peers);
  const Value all_match = equal(peers, members.ballot(op.constant(1, 1)));
  op.out(select(all_match, peers, 0), all_match);
}

void reduce(Op& op) {
  const bool is_signed = ptx::is_signed(op.type());
  const std::array operations{WarpOp::kAdd,
                              is_signed ? WarpOp::kMinSigned : WarpOp::kMinUnsigned,
                              is_signed ? WarpOp::kMaxSigned : WarpOp::kMaxUnsigned,
                              WarpOp::kAnd,
                              WarpOp::kOr,
                              WarpOp::kXor};
  const WarpOp operation = operations[op.which({"add", "min", "max", "and", "or", "xor"})];
  op.out(Members(op).apply(operation, op.in(1)));
}

}  // namespace

void add_collective_forms(Family family) {
  const auto add_barrier = [&](const std::string& operation, const char* type,
                               std::string_view operands) {
    family.effect("bar{.cta}" + operation + type, operands, barrier);
    family.effect("barrier{.cta}" + operation + "{.aligned}" + type, operands, barrier);
  };
  add_barrier(".sync", "", "u32, u32?");
  add_barrier(".arrive", "", "u32, u32");
  add_barrier(".red.popc", ".u32", "T, u32, u32?, pred");
  add_barrier(".red(.and|.or)", ".pred", "T, u32, u32?, pred");
  family.effect("bar.warp.sync", "b32", [](Op& op) { Members(op).apply(WarpOp::kSync, 0); });
  family.effect("activemask.b32", "T", [](Op& op) { op.out(meet(op, abi::kActiveMask, {})); });
  family.effect("shfl.sync(.up|.down|.bfly|.idx).b32", "T|pred, T, T, T, b32", shuffle);
  family.effect("shfl(.up|.down|.bfly|.idx).b32", "T|pred, T, T, T", shuffle);
  family.effect("vote.sync(.all|.any|.uni).pred", "T, pred, b32", vote);
  family.effect("vote.sync.ballot.b32", "T, pred, b32", vote);
  family.effect("vote(.all|.any|.uni).pred", "T, pred", vote);
  family.effect("vote.ballot.b32", "T, pred", vote);
  family.effect("match.any.sync(.b32|.b64)", "b32, T, b32", match);
  family.effect("match.all.sync(.b32|.b64)", "b32|pred, T, b32", match);
  family.effect("redux.sync(.add|.min|.max)(.s32|.u32)", "T, T, b32", reduce);
  family.effect("redux.sync(logic).b32", "T, T, b32", reduce);
}

}  // namespace anywarp::lower
