// Each operation on a Value is one LLVM instruction or intrinsic.
#include "lower/value.h"

#include <llvm/IR/IRBuilder.h>

#include "support/internal_error.h"

namespace anywarp::lower {
namespace {

using llvm::CmpInst;
using llvm::Instruction;
namespace intrinsic = llvm::Intrinsic;

llvm::Type* float_type(llvm::IRBuilderBase& builder, unsigned bits) {
  if (bits == 16) return builder.getHalfTy();
  return bits == 32 ? builder.getFloatTy() : builder.getDoubleTy();
}

Value with(Value model, llvm::Value* ir) { return {model.builder(), ir, model.is_signed()}; }

llvm::Value* same_type(Value a, const Term& b) {
  llvm::Value* ir = a.like(b).ir();
  support::ensure(ir->getType() == a.ir()->getType(), "both operands have one type");
  return ir;
}

Value binary(Instruction::BinaryOps op, Value a, const Term& b) {
  return with(a, a.builder().CreateBinOp(op, a.ir(), same_type(a, b)));
}

/// Leaves out the operation where the right side is the integer 0.
Value unless_zero(Instruction::BinaryOps op, Value a, const Term& b) {
  return a.like(b).known() == 0 ? a : binary(op, a, b);
}

template <typename Choice>
Choice by_type(Value a, Choice if_float, Choice if_signed, Choice if_unsigned) {
  if (a.is_float()) return if_float;
  return a.is_signed() ? if_signed : if_unsigned;
}

Value compare(CmpInst::Predicate predicate, Value a, const Term& b) {
  return {a.builder(), a.builder().CreateCmp(predicate, a.ir(), same_type(a, b))};
}

Value call(intrinsic::ID id, Value a, llvm::ArrayRef<llvm::Value*> others = {}) {
  llvm::SmallVector<llvm::Value*, 3> arguments{a.ir()};
  arguments.append(others.begin(), others.end());
  return with(a, a.builder().CreateIntrinsic(id, {a.ir()->getType()}, arguments));
}

}  // namespace

unsigned Value::bits() const { return ir_->getType()->getScalarSizeInBits(); }
bool Value::is_float() const { return ir_->getType()->isFloatingPointTy(); }

std::optional<std::uint64_t> Value::known() const {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(ir_);
  if (constant == nullptr || constant->getValue().getActiveBits() > 64) return std::nullopt;
  return constant->getZExtValue();
}

Value Value::like(const Term& term) const {
  if (const auto* value = std::get_if<Value>(&term.term_)) return with(*this, value->ir());
  llvm::Type* type = ir_->getType();
  if (const auto* real = std::get_if<double>(&term.term_)) {
    return with(*this, llvm::ConstantFP::get(type, *real));
  }
  const std::int64_t number = std::get<std::int64_t>(term.term_);
  if (is_float()) return with(*this, llvm::ConstantFP::get(type, static_cast<double>(number)));
  return with(*this, builder_->getInt(llvm::APInt(64, number, true).sextOrTrunc(bits())));
}

Value Value::lowest() const { return ~highest(); }

Value Value::highest() const {
  return with(*this, builder_->getInt(is_signed_ ? llvm::APInt::getSignedMaxValue(bits())
                                                 : llvm::APInt::getMaxValue(bits())));
}

Value Value::as_integer(bool is_signed) const {
  return {*builder_, builder_->CreateBitCast(ir_, builder_->getIntNTy(bits())), is_signed};
}

Value Value::as_float() const {
  llvm::Type* type = float_type(*builder_, bits());
  const auto* cast = llvm::dyn_cast<llvm::BitCastInst>(ir_);
  if (cast != nullptr && cast->getSrcTy() == type) return {*builder_, cast->getOperand(0)};
  return {*builder_, builder_->CreateBitCast(ir_, type)};
}

Value Value::resize(unsigned bits) const {
  return with(*this, is_float()
                         ? builder_->CreateFPCast(ir_, float_type(*builder_, bits))
                         : builder_->CreateIntCast(ir_, builder_->getIntNTy(bits), is_signed_));
}

Value Value::to_float(unsigned bits) const {
  const auto op = is_signed_ ? Instruction::SIToFP : Instruction::UIToFP;
  return {*builder_, builder_->CreateCast(op, ir_, float_type(*builder_, bits))};
}

Value Value::to_integer(unsigned bits, bool is_signed) const {
  const auto op = is_signed ? Instruction::FPToSI : Instruction::FPToUI;
  llvm::Value* converted = builder_->CreateCast(op, ir_, builder_->getIntNTy(bits));
  return {*builder_, builder_->CreateFreeze(converted), is_signed};
}

Value Value::field(unsigned first, unsigned count) const {
  return (as_unsigned() >> first).resize(count).as_integer(is_signed_);
}

Value Value::less_than_zero() const { return *this < 0; }

Value operator+(Value a, const Term& b) {
  return unless_zero(a.is_float() ? Instruction::FAdd : Instruction::Add, a, b);
}
Value operator-(Value a, const Term& b) {
  return unless_zero(a.is_float() ? Instruction::FSub : Instruction::Sub, a, b);
}
Value operator*(Value a, const Term& b) {
  return binary(a.is_float() ? Instruction::FMul : Instruction::Mul, a, b);
}
Value operator/(Value a, const Term& b) {
  return binary(by_type(a, Instruction::FDiv, Instruction::SDiv, Instruction::UDiv), a, b);
}
Value operator%(Value a, const Term& b) {
  return binary(a.is_signed() ? Instruction::SRem : Instruction::URem, a, b);
}
Value operator&(Value a, const Term& b) { return binary(Instruction::And, a, b); }
Value operator|(Value a, const Term& b) { return unless_zero(Instruction::Or, a, b); }
Value operator^(Value a, const Term& b) { return unless_zero(Instruction::Xor, a, b); }

Value operator<<(Value a, const Term& amount) {
  return unless_zero(Instruction::Shl, a, a.like(amount).as_unsigned().resize(a.bits()));
}
Value operator>>(Value a, const Term& amount) {
  return unless_zero(a.is_signed() ? Instruction::AShr : Instruction::LShr, a,
                     a.like(amount).as_unsigned().resize(a.bits()));
}

Value operator-(Value a) {
  return with(a, a.is_float() ? a.builder().CreateFNeg(a.ir()) : a.builder().CreateNeg(a.ir()));
}
Value operator~(Value a) { return a ^ -1; }

Value equal(Value a, const Term& b) {
  return compare(a.is_float() ? CmpInst::FCMP_OEQ : CmpInst::ICMP_EQ, a, b);
}
Value differ(Value a, const Term& b) {
  return compare(a.is_float() ? CmpInst::FCMP_ONE : CmpInst::ICMP_NE, a, b);
}
Value operator<(Value a, const Term& b) {
  return compare(by_type(a, CmpInst::FCMP_OLT, CmpInst::ICMP_SLT, CmpInst::ICMP_ULT), a, b);
}
Value operator>(Value a, const Term& b) {
  return compare(by_type(a, CmpInst::FCMP_OGT, CmpInst::ICMP_SGT, CmpInst::ICMP_UGT), a, b);
}
Value operator<=(Value a, const Term& b) {
  return compare(by_type(a, CmpInst::FCMP_OLE, CmpInst::ICMP_SLE, CmpInst::ICMP_ULE), a, b);
}
Value operator>=(Value a, const Term& b) {
  return compare(by_type(a, CmpInst::FCMP_OGE, CmpInst::ICMP_SGE, CmpInst::ICMP_UGE), a, b);
}
Value either_nan(Value a, Value b) { return compare(CmpInst::FCMP_UNO, a, b); }

Value select(Value condition, const Term& if_true, const Term& if_false) {
  const auto* first = std::get_if<Value>(&if_true.term_);
  const Value model = first != nullptr ? *first : std::get<Value>(if_false.term_);
  if (const auto known = condition.known()) return model.like(*known != 0 ? if_true : if_false);
  return with(model, model.builder().CreateSelect(condition.ir(), same_type(model, if_true),
                                                  same_type(model, if_false)));
}

Value min(Value a, const Term& b) {
  if (a.known() && a.like(b).known()) return select(a < b, a, b);
  return call(by_type(a, intrinsic::minimumnum, intrinsic::smin, intrinsic::umin), a,
              {same_type(a, b)});
}
Value max(Value a, const Term& b) {
  if (a.known() && a.like(b).known()) return select(a > b, a, b);
  return call(by_type(a, intrinsic::maximumnum, intrinsic::smax, intrinsic::umax), a,
              {same_type(a, b)});
}
Value abs(Value a) {
  if (a.is_float()) return call(intrinsic::fabs, a);
  return call(intrinsic::abs, a, {a.builder().getFalse()});
}

Value join(Value high, Value low) {
  const unsigned bits = high.bits() + low.bits();
  return high.as_unsigned().resize(bits) << low.bits() | low.as_unsigned().resize(bits);
}
Value count_ones(Value a) { return call(intrinsic::ctpop, a); }
Value leading_zeros(Value a) { return call(intrinsic::ctlz, a, {a.builder().getFalse()}); }
Value reverse_bits(Value a) { return call(intrinsic::bitreverse, a); }
Value funnel_left(Value high, Value low, Value amount) {
  return call(intrinsic::fshl, high, {low.ir(), amount.ir()});
}
Value funnel_right(Value high, Value low, Value amount) {
  return call(intrinsic::fshr, high, {low.ir(), amount.ir()});
}

Value fma(Value a, const Term& b, const Term& c) {
  return call(intrinsic::fma, a, {same_type(a, b), same_type(a, c)});
}
Value sqrt(Value a) { return call(intrinsic::sqrt, a); }
Value copysign(Value magnitude, Value sign) {
  return call(intrinsic::copysign, magnitude, {sign.ir()});
}

Value round_to_whole(Value a, Rounding rounding) {
  support::ensure(rounding != Rounding::kOdd, "no whole number is rounded to odd");
  if (rounding == Rounding::kNearest) return call(intrinsic::roundeven, a);
  if (rounding == Rounding::kZero) return call(intrinsic::trunc, a);
  return call(rounding == Rounding::kDown ? intrinsic::floor : intrinsic::ceil, a);
}

}  // namespace anywarp::lower
