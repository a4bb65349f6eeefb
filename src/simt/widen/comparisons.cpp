// Bounds checks such as `i < n`. Where i counts up through the lanes, the mask follows from two
// scalars, which is shorter than comparing vectors and packing their signs.
#include "simt/plan/shape_rules.h"
#include "simt/widen/widen.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

bool counts_up(const Shape& shape, unsigned width) {
  if (shape.is_varying() || shape.wrap) return false;
  return all_of(seq(width),
                [&](unsigned lane) { return shape.offset(lane) == lane % (width / shape.rows); });
}

/// The lanes for which `base + lane` compares so with `bound`, as the low `length` bits of an i64.
Value* compare_row(IRBuilderBase& builder, ICmpInst::Predicate predicate, Value* base, Value* bound,
                   unsigned length) {
  if (predicate == ICmpInst::ICMP_NE || ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate)) {
    Value* others =
        compare_row(builder, ICmpInst::getInversePredicate(predicate), base, bound, length);
    return builder.CreateXor(others, maxUIntN(length));
  }
  Value* one = builder.getInt64(1);
  Value* gap = builder.CreateZExt(builder.CreateSub(bound, base), builder.getInt64Ty());
  Value* lane = builder.CreateShl(
      one, builder.CreateBinaryIntrinsic(Intrinsic::umin, gap, builder.getInt64(length)));
  if (predicate == ICmpInst::ICMP_EQ) return builder.CreateAnd(lane, maxUIntN(length));
  Value* lanes = builder.CreateSub(lane, one);
  if (ICmpInst::isLE(predicate))
    lanes = builder.CreateAnd(builder.CreateOr(lanes, lane), maxUIntN(length));
  return builder.CreateSelect(builder.CreateICmp(predicate, base, bound), lanes,
                              builder.getInt64(0));
}

Value* compare_rows(Gang& gang, ICmpInst::Predicate predicate, const Parts& bases,
                    const Parts& bounds, bool counts) {
  IRBuilder<>& builder = gang.builder();
  const unsigned length = gang.width() / bases.size();
  Value* mask = builder.getInt64(0);
  for (const auto [row, base, bound] : enumerate(bases, bounds)) {
    Value* lanes =
        counts ? compare_row(builder, predicate, base, bound, length)
               : builder.CreateSelect(builder.CreateICmp(predicate, base, bound),
                                      builder.getInt64(maxUIntN(length)), builder.getInt64(0));
    mask = builder.CreateOr(builder.CreateShl(lanes, row * length), mask);
  }
  return builder.CreateTrunc(mask, gang.full_mask()->getType());
}

}  // namespace

Value* compare_by_scalars(Gang& gang, const ICmpInst& compare) {
  const bool only_masks = all_of(compare.users(), [](const User* user) {
    return isa<BranchInst>(user) || user->getType()->isIntegerTy(1) ||
           (isa<CastInst>(user) && user->hasOneUse() && is_call_to(*user->user_back(), kWholeGang));
  });
  const Value* lanes = compare.getOperand(0);
  const Value* bound = compare.getOperand(1);
  ICmpInst::Predicate predicate = compare.getPredicate();
  if (!only_masks || !is_index_type(lanes->getType())) return nullptr;
  if (!gang.shape(bound).is_flat()) {
    std::swap(lanes, bound);
    predicate = compare.getSwappedPredicate();
  }
  if (!gang.shape(bound).is_flat()) return nullptr;

  // More than two rows are no shorter than vectors.
  for (unsigned rows = std::max(gang.shape(lanes).rows, gang.shape(bound).rows);
       rows <= std::min(2U, max_rows(gang.width())); rows *= 2) {
    const Shape shape = gang.shape(lanes).refined(rows);
    if (!shape.is_flat() && !counts_up(shape, gang.width())) continue;
    const Parts bases = gang.parts(lanes, shape);
    const Parts bounds = gang.parts(bound, gang.shape(bound).refined(rows));
    IRBuilder<>& builder = gang.builder();
    Value* in_order = builder.getTrue();
    if (!compare.isEquality() && !never_overflows(shape, compare.isSigned())) {
      const APInt top = compare.isSigned() ? APInt::getSignedMaxValue(shape.bits())
                                           : APInt::getMaxValue(shape.bits());
      for (Value* base : bases) {
        in_order = builder.CreateAnd(
            builder.CreateICmp(compare.isSigned() ? ICmpInst::ICMP_SLE : ICmpInst::ICMP_ULE, base,
                               builder.getInt(top - shape.max_offset())),
            in_order);
      }
    }
    return gang.either(
        in_order, Odds::kLikely,
        [&] { return compare_rows(gang, predicate, bases, bounds, !shape.is_flat()); },
        [&] {
          return gang.compress(
              builder.CreateICmp(predicate, gang.vector(lanes), gang.vector(bound)));
        });
  }
  return nullptr;
}

}  // namespace anywarp::simt
