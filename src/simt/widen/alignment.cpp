// The tests of alignment that thread/alignment_tests.cpp has left. Where the lanes lie a multiple
// of the size apart, one scalar for each row tells for all.
#include "simt/widen/widen.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

Value* is_any_lane_misaligned(Gang& gang, const Value* address, std::int64_t size) {
  IRBuilder<>& builder = gang.builder();
  const auto is_misaligned = [&](Value* value) {
    return builder.CreateIsNotNull(builder.CreateAnd(value, size - 1));
  };
  const auto is_multiple = [&](std::int64_t distance) { return distance % size == 0; };
  const Shape shape = gang.shape(address);
  if (shape.is_varying() || !all_of(shape.offsets, is_multiple) ||
      (shape.wrap && !is_multiple(shape.wrap->jump))) {
    return builder.CreateIsNotNull(
        builder.CreateAnd(gang.compress(is_misaligned(gang.vector(address))), gang.mask()));
  }
  if (const LowBits low = shape.low_bits(); low.count >= Log2_64(size))
    return builder.getInt1(low.value % size != 0);
  const Parts bases = gang.parts(address);
  if (shape.rows == 1) return is_misaligned(bases.front());
  Value* any = builder.getFalse();
  for (unsigned row = 0; row < shape.rows; ++row) {
    Value* is_on = builder.CreateIsNotNull(gang.row_mask(gang.mask(), row, shape.rows));
    any = builder.CreateOr(builder.CreateLogicalAnd(is_on, is_misaligned(bases[row])), any);
  }
  return any;
}

}  // namespace

void widen_alignment_test(Gang& gang, const CallInst& test) {
  IRBuilder<>& builder = gang.builder();
  auto* size = cast<ConstantInt>(test.getArgOperand(0));
  Value* fails = is_any_lane_misaligned(gang, test.getArgOperand(1), size->getSExtValue());
  if (fails == builder.getFalse()) return;
  BasicBlock* fault = gang.new_block("misaligned");
  BasicBlock* rest = gang.new_block("aligned");
  gang.branch(fails, fault, rest, Odds::kUnlikely);

  builder.SetInsertPoint(fault);
  Function& function = *fault->getParent();
  CallInst* call =
      builder.CreateCall(function.getParent()->getOrInsertFunction(
                             std::string(abi::kServicePrefix) + abi::kMisalignedService,
                             builder.getVoidTy(), builder.getPtrTy(), size->getType()),
                         {function.getArg(0), size});
  call->setDoesNotReturn();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::Cold);
  call->setCannotMerge();  // its address tells the line
  builder.CreateUnreachable();
  builder.SetInsertPoint(rest);
}

}  // namespace anywarp::simt
