// The operations by which a gang chooses a copy of some code (see tune/whole_gangs.cpp).
#include <llvm/IR/PatternMatch.h>

#include "simt/widen/widen.h"

namespace anywarp::simt {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

/// Where the value has a shape, it is enough to look at the lowest and highest lane of each row.
Value* all_below(Gang& gang, const Value* value, const Value* bound) {
  IRBuilder<>& builder = gang.builder();
  const Value* failure = nullptr;
  if (match(bound, m_One()) && match(value, m_ZExtOrSExt(m_Value(failure))) &&
      failure->getType()->isIntegerTy(1) && gang.is_defined_here(value))
    return builder.CreateIsNull(gang.bits(failure));
  const Shape shape = gang.shape(value);
  if (shape.is_varying() || shape.wrap || !gang.shape(bound).is_uniform()) {
    return builder.CreateIsNull(
        gang.compress(builder.CreateICmpUGE(gang.vector(value), gang.vector(bound))));
  }
  Value* all = builder.getTrue();
  const unsigned length = gang.width() / shape.rows;
  for (const auto [row, base] : enumerate(gang.parts(value))) {
    std::int64_t lowest = 0;
    std::int64_t highest = 0;
    for (unsigned lane = row * length; lane < (row + 1) * length; ++lane) {
      lowest = std::min(lowest, shape.offset(lane));
      highest = std::max(highest, shape.offset(lane));
    }
    const auto constant = [&](std::int64_t offset) { return APInt(shape.bits(), offset, true); };
    Value* room =
        builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, gang.scalar(bound),
                                      builder.getInt(constant(highest) - constant(lowest)));
    all = builder.CreateAnd(
        builder.CreateICmpULT(builder.CreateAdd(base, builder.getInt(constant(lowest))), room),
        all);
  }
  return all;
}

}  // namespace

void widen_gate(Gang& gang, const CallInst& gate) {
  Value* passes = gang.is_full();
  for (unsigned test = 0; test < gate.arg_size(); test += 2)
    passes = gang.builder().CreateAnd(
        all_below(gang, gate.getArgOperand(test), gate.getArgOperand(test + 1)), passes);
  gang.define_whole(&gate, passes);
}

void widen_first_lane(Gang& gang, const CallInst& call) {
  const Value* value = call.getArgOperand(0);
  gang.define_whole(&call,
                    gang.shape(value).is_varying()
                        ? gang.builder().CreateExtractElement(gang.vector(value), std::uint64_t{0})
                        : gang.scalar(value));
}

}  // namespace anywarp::simt
