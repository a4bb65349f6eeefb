// Pure instructions: scalars for each row where the shape allows, and otherwise vectors.
//
// Idle lanes and rows compute too, on values that the thread's own guards never saw. So nothing
// here may trap on any operand, or give poison, which would spread through a mask to other lanes.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include "simt/plan/shape_rules.h"
#include "simt/widen/widen.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

auto inputs_of(const Instruction& instruction) {
  return drop_end(instruction.operand_values(), isa<CallInst>(instruction) ? 1 : 0);
}

bool is_signed_division(unsigned opcode) {
  return opcode == Instruction::SDiv || opcode == Instruction::SRem;
}

/// Doubles hold 32-bit quotients exactly, and unlike integers they divide in vectors.
Value* divide_by_doubles(IRBuilderBase& builder, unsigned opcode, Value* dividend, Value* divisor) {
  const bool is_signed = is_signed_division(opcode);
  Type* type = dividend->getType();
  Type* doubles = type->getWithNewType(builder.getDoubleTy());
  const auto to_double = [&](Value* value) {
    Type* to = value->getType()->getWithNewType(builder.getDoubleTy());
    return is_signed ? builder.CreateSIToFP(value, to) : builder.CreateUIToFP(value, to);
  };
  Value* quotient = to_double(dividend);
  if (Value* same = getSplatValue(divisor)) {
    // Half a unit more keeps the rounded product on the right side of a whole number.
    Value* half = ConstantFP::get(doubles, 0.5);
    quotient =
        builder.CreateFAdd(quotient, is_signed ? builder.CreateCopySign(half, quotient) : half);
    Value* inverse = builder.CreateFDiv(ConstantFP::get(builder.getDoubleTy(), 1), to_double(same));
    quotient = builder.CreateFMul(
        quotient, builder.CreateVectorSplat(cast<VectorType>(type)->getElementCount(), inverse));
  } else {
    quotient = builder.CreateFDiv(quotient, to_double(divisor));
  }
  quotient = builder.CreateFreeze(is_signed ? builder.CreateFPToSI(quotient, type)
                                            : builder.CreateFPToUI(quotient, type));
  if (opcode == Instruction::SDiv || opcode == Instruction::UDiv) return quotient;
  return builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
}

Value* divide(IRBuilderBase& builder, const Instruction& division, Value* dividend,
              Value* divisor) {
  const auto opcode = cast<BinaryOperator>(division).getOpcode();
  if (!isa<ConstantInt>(division.getOperand(1))) {
    Type* type = dividend->getType();
    if (type->isVectorTy()) return divide_by_doubles(builder, opcode, dividend, divisor);
    Value* traps = builder.CreateIsNull(divisor);
    if (is_signed_division(opcode)) {
      Value* lowest = builder.getInt(APInt::getSignedMinValue(type->getIntegerBitWidth()));
      traps = builder.CreateOr(traps,
                               builder.CreateAnd(builder.CreateICmpEQ(dividend, lowest),
                                                 builder.CreateIsNull(builder.CreateNot(divisor))));
    }
    divisor = builder.CreateSelect(traps, ConstantInt::get(type, 1), divisor);
  }
  return builder.CreateBinOp(opcode, dividend, divisor);
}

Value* convert(IRBuilderBase& builder, const CastInst& conversion, Value* operand) {
  Type* type = operand->getType()->getWithNewType(lane_type(conversion.getType()));
  if (conversion.getType()->isPointerTy() || conversion.getSrcTy()->isPointerTy())
    return builder.CreateZExtOrTrunc(operand, type);
  Value* result = builder.CreateCast(conversion.getOpcode(), operand, type);
  return isa<FPToSIInst, FPToUIInst>(conversion) ? builder.CreateFreeze(result) : result;
}

Value* call_intrinsic(IRBuilderBase& builder, const IntrinsicInst& call, Parts operands) {
  const Intrinsic::ID id = call.getIntrinsicID();
  Type* type = operands.front()->getType()->getWithNewType(call.getType());
  for (const auto& [position, operand] : enumerate(operands)) {
    if (isVectorIntrinsicWithScalarOpAtArg(id, position, nullptr))
      operand = operand->getType()->isVectorTy() ? getSplatValue(operand) : operand;
  }
  if (id == Intrinsic::ctlz || id == Intrinsic::cttz || id == Intrinsic::abs)
    operands.back() = builder.getFalse();
  return builder.CreateIntrinsic(type, id, operands);
}

/// The instruction on scalars or on vectors, without its promises about the operands.
Value* apply(IRBuilderBase& builder, const Instruction& instruction, const Parts& operands) {
  if (instruction.isIntDivRem()) return divide(builder, instruction, operands[0], operands[1]);
  if (const auto* binary = dyn_cast<BinaryOperator>(&instruction)) {
    Value* result = builder.CreateBinOp(binary->getOpcode(), operands[0], operands[1]);
    const bool may_overshift = binary->isShift() && !isa<ConstantInt>(binary->getOperand(1));
    return may_overshift && !isGuaranteedNotToBePoison(result) ? builder.CreateFreeze(result)
                                                               : result;
  }
  if (const auto* compare = dyn_cast<CmpInst>(&instruction))
    return builder.CreateCmp(compare->getPredicate(), operands[0], operands[1]);
  if (const auto* conversion = dyn_cast<CastInst>(&instruction))
    return convert(builder, *conversion, operands[0]);
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction))
    return call_intrinsic(builder, *call, operands);
  if (isa<SelectInst>(instruction))
    return builder.CreateSelect(operands[0], operands[1], operands[2]);
  return isa<FreezeInst>(instruction) ? operands[0] : builder.CreateFNeg(operands[0]);
}

/// How far the lanes of a row may be from its base before they wrap.
Value* headroom(IRBuilderBase& builder, const ConstantRange& range, const Wrap& wrap, Value* base) {
  Value* room = wrap.jump < 0 ? builder.CreateSub(builder.getInt(range.getUpper() - 1), base)
                              : builder.CreateSub(base, builder.getInt(range.getLower()));
  return builder.CreateZExt(room, builder.getInt64Ty());
}

Parts compute_rows(Gang& gang, const Instruction& instruction, const Shape& shape) {
  IRBuilder<>& builder = gang.builder();
  const APInt* constant =
      is_index_type(instruction.getType()) ? shape.range.getSingleElement() : nullptr;
  if (constant != nullptr && !shape.wrap) return Parts(shape.rows, builder.getInt(*constant));

  Parts result;
  if (const auto* select = dyn_cast<SelectInst>(&instruction)) {
    Value* condition = gang.scalar(select->getCondition());
    for (const auto [yes, no] : zip_equal(gang.parts(select->getTrueValue(), shape),
                                          gang.parts(select->getFalseValue(), shape)))
      result.push_back(builder.CreateSelect(condition, yes, no));
    return result;
  }

  SmallVector<Parts, 3> inputs;
  Parts headrooms;
  for (const Value* input : inputs_of(instruction)) {
    inputs.push_back(gang.parts(input, gang.shape(input).refined(shape.rows)));
    if (inputs.back().size() > shape.rows)
      headrooms = Parts(ArrayRef(inputs.back()).take_back(shape.rows));
  }
  for (unsigned row = 0; row < shape.rows; ++row) {
    Parts operands;
    for (const Parts& input : inputs) operands.push_back(input[row]);
    result.push_back(apply(builder, instruction, operands));
  }
  if (!shape.wrap) return result;
  if (const auto range = wrapping_range(instruction); range && headrooms.empty()) {
    for (Value* base : result) headrooms.push_back(headroom(builder, *range, *shape.wrap, base));
  }
  append_range(result, headrooms);
  return result;
}

/// Logic on predicates whose vectors are not at hand is cheaper on their bits.
bool compute_on_bits(Gang& gang, const Instruction& instruction) {
  if (!instruction.getType()->isIntegerTy(1) ||
      !(instruction.isBitwiseLogicOp() || isa<SelectInst, FreezeInst>(instruction)))
    return false;
  IRBuilder<>& builder = gang.builder();
  Parts operands;
  for (const Value* input : instruction.operand_values()) operands.push_back(gang.bits(input));
  const bool on_vectors = all_of(instruction.operand_values(), [&](const Value* input) {
    return isa<Constant>(input) || gang.has_vector(input);
  });
  if (on_vectors) return false;
  Value* bits =
      isa<SelectInst>(instruction)
          ? builder.CreateOr(builder.CreateAnd(operands[0], operands[1]),
                             builder.CreateAnd(builder.CreateNot(operands[0]), operands[2]))
          : apply(builder, instruction, operands);
  gang.define(&instruction, {bits});
  return true;
}

}  // namespace

void widen_arithmetic(Gang& gang, const Instruction& instruction) {
  if (const Shape shape = gang.shape(&instruction); !shape.is_varying()) {
    gang.define(&instruction, compute_rows(gang, instruction, shape));
    return;
  }
  if (instruction.isIntDivRem() && bits_of(instruction.getType()) > 32 &&
      !isa<ConstantInt>(instruction.getOperand(1))) {
    widen_lane_by_lane(gang, instruction);
    return;
  }
  if (compute_on_bits(gang, instruction)) return;
  if (const auto* compare = dyn_cast<ICmpInst>(&instruction)) {
    if (Value* mask = compare_by_scalars(gang, *compare)) {
      gang.define(compare, {mask});
      return;
    }
  }
  Parts operands;
  for (const Value* input : inputs_of(instruction)) {
    const bool is_condition = isa<SelectInst>(instruction) && operands.empty();
    operands.push_back(is_condition && gang.shape(input).is_uniform() ? gang.scalar(input)
                                                                      : gang.vector(input));
  }
  gang.define_whole(&instruction, apply(gang.builder(), instruction, operands));
}

}  // namespace anywarp::simt
