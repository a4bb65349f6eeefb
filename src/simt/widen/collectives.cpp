// Warp collectives as vector operations, for a gang that is a whole warp.
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "simt/ir/operations.h"
#include "simt/widen/widen.h"

namespace anywarp::simt {

using namespace llvm;
using abi::WarpOp;

namespace {

Intrinsic::ID reduction_of(WarpOp op) {
  switch (op) {
    case WarpOp::kAdd:
      return Intrinsic::vector_reduce_add;
    case WarpOp::kMinSigned:
      return Intrinsic::vector_reduce_smin;
    case WarpOp::kMaxSigned:
      return Intrinsic::vector_reduce_smax;
    case WarpOp::kMinUnsigned:
      return Intrinsic::vector_reduce_umin;
    case WarpOp::kMaxUnsigned:
      return Intrinsic::vector_reduce_umax;
    case WarpOp::kAnd:
      return Intrinsic::vector_reduce_and;
    case WarpOp::kOr:
      return Intrinsic::vector_reduce_or;
    default:
      return Intrinsic::vector_reduce_xor;
  }
}

Value* shuffle(Gang& gang, const Value* value, const Value* source) {
  IRBuilder<>& builder = gang.builder();
  // What an absent lane gives is undefined; zero makes it the same at every width.
  Value* values = gang.vector(value);
  values = builder.CreateSelect(gang.expand(gang.mask()), values,
                                Constant::getNullValue(values->getType()));
  constexpr unsigned kLaneBits = abi::kWarpSize - 1;
  if (gang.shape(source).is_uniform())
    return builder.CreateExtractElement(values, builder.CreateAnd(gang.scalar(source), kLaneBits));

  Value* sources = builder.CreateAnd(gang.vector(source), kLaneBits);
  Type* type = values->getType();
  CallInst* permute = builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(kPermute, type, type, type),
      {values, sources});
  permute->setDoesNotAccessMemory();
  permute->setDoesNotThrow();
  permute->addFnAttr(Attribute::WillReturn);
  return permute;
}

/// Gives each group of lanes with equal `keys` the answer for its key.
Value* for_each_distinct(Gang& gang, Value* keys,
                         function_ref<Value*(Value* key, Value* lanes)> answer) {
  IRBuilder<>& builder = gang.builder();
  LaneArray table(gang, keys);
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* loop = gang.new_block("group");
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  PHINode* left = builder.CreatePHI(gang.mask()->getType(), 2);
  PHINode* answers = builder.CreatePHI(keys->getType(), 2);
  left->addIncoming(gang.mask(), before);
  answers->addIncoming(Constant::getNullValue(keys->getType()), before);

  Value* key = table.get(gang.first_lane(left));
  Value* same = builder.CreateICmpEQ(keys, gang.splat(key));
  Value* lanes = builder.CreateAnd(gang.compress(same), gang.mask());
  Value* more = builder.CreateSelect(same, gang.splat(answer(key, lanes)), answers);
  Value* rest = builder.CreateAnd(left, builder.CreateNot(lanes));
  left->addIncoming(rest, loop);
  answers->addIncoming(more, loop);
  BasicBlock* done = gang.new_block("groups.done");
  gang.branch(builder.CreateIsNull(rest), done, loop);
  builder.SetInsertPoint(done);
  return more;
}

}  // namespace

Value* reduce_lanes(Gang& gang, Intrinsic::ID reduction, Value* vector, Value* mask) {
  IRBuilder<>& builder = gang.builder();
  Value* neutral =
      gang.splat(getReductionIdentity(reduction, vector->getType()->getScalarType(), {}));
  return builder.CreateUnaryIntrinsic(reduction,
                                      builder.CreateSelect(gang.expand(mask), vector, neutral));
}

Value* compute_collective(Gang& gang, const CallInst& call) {
  IRBuilder<>& builder = gang.builder();
  support::ensure(gang.width() == abi::kWarpSize, "a collective is computed by a whole warp");
  const auto op = static_cast<WarpOp>(cast<ConstantInt>(call.getArgOperand(0))->getZExtValue());
  const Value* members = call.getArgOperand(1);
  const Value* value = call.getArgOperand(2);
  const bool one_group = gang.shape(members).is_uniform();
  switch (op) {
    case WarpOp::kSync:
      return builder.getInt32(0);
    case WarpOp::kShuffle:
      return shuffle(gang, value, call.getArgOperand(3));
    case WarpOp::kBallot: {
      Value* votes = builder.CreateAnd(gang.compress(builder.CreateIsNotNull(gang.vector(value))),
                                       gang.mask());
      return one_group ? builder.CreateAnd(votes, gang.scalar(members))
                       : builder.CreateAnd(gang.splat(votes), gang.vector(members));
    }
    case WarpOp::kMatchAny: {
      Value* equals =
          for_each_distinct(gang, gang.vector(value), [](Value*, Value* lanes) { return lanes; });
      return builder.CreateAnd(equals, gang.vector(members));
    }
    default: {
      Value* values = gang.vector(value);
      const auto reduce = [&](Value* group, Value* = nullptr) {
        return reduce_lanes(gang, reduction_of(op), values, builder.CreateAnd(group, gang.mask()));
      };
      return one_group ? reduce(gang.scalar(members))
                       : for_each_distinct(gang, gang.vector(members), reduce);
    }
  }
}

}  // namespace anywarp::simt
