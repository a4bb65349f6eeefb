#include "cc/plugin/long_double.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <limits>

namespace anywarp::cc {

using namespace llvm;

namespace {

// Both formats have the fraction at the bottom, then 15 bits of exponent, then the sign. That of
// x87 also stores the 1 before the point.
constexpr bool kIsX87 = std::numeric_limits<long double>::digits == 64;
static_assert(kIsX87 || std::numeric_limits<long double>::digits == 113);
constexpr unsigned kFractionBits = kIsX87 ? 63 : 112;
constexpr unsigned kExponentAt = kIsX87 ? 64 : 112;
constexpr unsigned kSignAt = kExponentAt + 15;
constexpr int kInfiniteExponent = 0x7fff;
constexpr int kExponentBias = 16383;
constexpr std::uint64_t kTopBit = std::uint64_t{1} << 63;

bool is_long_double(const Value* value) { return value->getType()->isFP128Ty(); }

APFloat rounded_to(APFloat number, const fltSemantics& format) {
  bool is_inexact = false;
  number.convert(format, APFloat::rmNearestTiesToEven, &is_inexact);
  return number;
}

/// With every long double in it in the host's format.
Constant* stored_form(Constant* value) {
  if (const auto* number = dyn_cast<ConstantFP>(value); number && is_long_double(value) && kIsX87) {
    const APInt bits =
        rounded_to(number->getValue(), APFloat::x87DoubleExtended()).bitcastToAPInt();
    return ConstantFP::get(value->getContext(), APFloat(APFloat::IEEEquad(), bits.zext(128)));
  }
  if (!isa<ConstantArray, ConstantStruct>(value)) return value;
  SmallVector<Constant*> parts;
  for (Value* part : value->operands()) parts.push_back(stored_form(cast<Constant>(part)));
  if (auto* array = dyn_cast<ArrayType>(value->getType())) return ConstantArray::get(array, parts);
  return ConstantStruct::get(cast<StructType>(value->getType()), parts);
}

/// NVPTX cannot write an fp128 in an initial value. The result has the same layout.
Constant* as_integers(Constant* value) {
  if (const auto* number = dyn_cast<ConstantFP>(value); number && is_long_double(value)) {
    return ConstantInt::get(value->getContext(), number->getValue().bitcastToAPInt());
  }
  if (!isa<ConstantArray, ConstantStruct>(value)) return value;
  SmallVector<Constant*> parts;
  for (Value* part : value->operands()) parts.push_back(as_integers(cast<Constant>(part)));
  if (equal(parts, value->operand_values())) return value;
  const auto* record = dyn_cast<StructType>(value->getType());
  return ConstantStruct::getAnon(parts, record != nullptr && record->isPacked());
}

Value* decode(IRBuilder<>& builder, Value* stored) {
  if (const auto* number = dyn_cast<ConstantFP>(stored)) {
    return ConstantFP::get(stored->getContext(),
                           rounded_to(number->getValue(), APFloat::IEEEdouble()));
  }
  Value* bits = builder.CreateBitCast(stored, builder.getInt128Ty());
  const auto field = [&](unsigned at, Type* type) {
    return builder.CreateTrunc(builder.CreateLShr(bits, at), type);
  };
  Type* real = builder.getDoubleTy();
  Value* exponent = builder.CreateAnd(field(kExponentAt, builder.getInt32Ty()), kInfiniteExponent);
  Value* fraction = builder.CreateAnd(field(kFractionBits - 63, builder.getInt64Ty()), kTopBit - 1);
  // Zero needs no case of its own: its exponent is so low that a double underflows.
  Value* finite =
      builder.CreateLdexp(builder.CreateUIToFP(builder.CreateOr(fraction, kTopBit), real),
                          builder.CreateSub(exponent, builder.getInt32(kExponentBias + 63)));
  Value* is_nan =
      builder.CreateAnd(builder.CreateICmpEQ(exponent, builder.getInt32(kInfiniteExponent)),
                        builder.CreateIsNotNull(fraction));
  Value* size = builder.CreateSelect(is_nan, ConstantFP::getNaN(real), finite);
  return builder.CreateSelect(field(kSignAt, builder.getInt1Ty()), builder.CreateFNeg(size), size);
}

Value* encode(IRBuilder<>& builder, Value* number) {
  constexpr unsigned kDoubleFractionBits = 52;
  constexpr int kDoubleBias = 1023;
  constexpr int kSubnormalShift = 64;
  Type* wide = builder.getInt128Ty();
  const auto constant = [&](int value) { return ConstantInt::getSigned(wide, value); };
  Value* is_subnormal = builder.createIsFPClass(number, fcSubnormal);
  Value* scaled = builder.CreateFMul(number, ConstantFP::get(number->getType(), 0x1p64));
  Value* bits =
      builder.CreateZExt(builder.CreateBitCast(builder.CreateSelect(is_subnormal, scaled, number),
                                               builder.getInt64Ty()),
                         wide);

  Value* exponent = builder.CreateAdd(
      builder.CreateAnd(builder.CreateLShr(bits, kDoubleFractionBits), 0x7ff),
      builder.CreateSelect(is_subnormal, constant(kExponentBias - kDoubleBias - kSubnormalShift),
                           constant(kExponentBias - kDoubleBias)));
  exponent = builder.CreateSelect(builder.createIsFPClass(number, fcInf | fcNan),
                                  constant(kInfiniteExponent), exponent);
  Value* size = builder.CreateOr(
      builder.CreateShl(exponent, kExponentAt),
      builder.CreateShl(
          builder.CreateAnd(bits, maskTrailingOnes<std::uint64_t>(kDoubleFractionBits)),
          kFractionBits - kDoubleFractionBits));
  if (kIsX87) size = builder.CreateOr(size, kTopBit);
  size = builder.CreateSelect(builder.createIsFPClass(number, fcZero), constant(0), size);
  Value* sign = builder.CreateShl(builder.CreateLShr(bits, 63), kSignAt);
  return builder.CreateBitCast(builder.CreateOr(size, sign),
                               Type::getFP128Ty(builder.getContext()));
}

bool computes_with_long_double(const Instruction& instruction) {
  const bool computes = isa<UnaryOperator, BinaryOperator, FCmpInst, IntrinsicInst>(instruction) ||
                        (instruction.isCast() && !isa<BitCastInst>(instruction));
  return computes &&
         (is_long_double(&instruction) || any_of(instruction.operands(), is_long_double));
}

/// The same operation on doubles.
Value* compute_in_double(IRBuilder<>& builder, Instruction& instruction) {
  Type* type = is_long_double(&instruction) ? builder.getDoubleTy() : instruction.getType();
  auto* call = dyn_cast<IntrinsicInst>(&instruction);
  SmallVector<Value*> operands;
  for (Value* operand : call != nullptr ? call->args() : instruction.operands()) {
    operands.push_back(is_long_double(operand) ? decode(builder, operand) : operand);
  }
  if (call != nullptr) return builder.CreateIntrinsic(type, call->getIntrinsicID(), operands);
  if (isa<FPExtInst, FPTruncInst>(instruction)) return builder.CreateFPCast(operands[0], type);
  if (const auto* conversion = dyn_cast<CastInst>(&instruction)) {
    return builder.CreateCast(conversion->getOpcode(), operands[0], type);
  }
  if (const auto* comparison = dyn_cast<FCmpInst>(&instruction)) {
    return builder.CreateFCmp(comparison->getPredicate(), operands[0], operands[1]);
  }
  return builder.CreateNAryOp(instruction.getOpcode(), operands);
}

}  // namespace

void lower_long_double(Module& module) {
  for (GlobalVariable& variable : module.globals()) {
    if (!variable.hasInitializer()) continue;
    variable.replaceInitializer(as_integers(stored_form(variable.getInitializer())));
  }
  for (Function& function : module) {
    SmallVector<Instruction*> computations;
    for (Instruction& instruction : instructions(function)) {
      if (computes_with_long_double(instruction)) {
        computations.push_back(&instruction);
        continue;
      }
      for (Use& operand : instruction.operands()) {
        if (isa<ConstantFP, ConstantAggregate>(operand))
          operand = stored_form(cast<Constant>(operand));
      }
    }
    for (Instruction* instruction : computations) {
      IRBuilder<> builder(instruction);
      Value* result = compute_in_double(builder, *instruction);
      // `decode` takes a constant for a literal, so a stored form must not be folded into one.
      if (is_long_double(instruction)) result = builder.CreateFreeze(encode(builder, result));
      instruction->replaceAllUsesWith(result);
      instruction->eraseFromParent();
    }
  }
}

}  // namespace anywarp::cc
