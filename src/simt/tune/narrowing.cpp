// C computes with pixels as ints, and a register holds twice as many 16-bit numbers, which also
// multiply faster. If a result is only stored as a byte or a short, the low 16 bits of each step
// towards it are often all that matters. That is always so for sums and products. A shift to the
// right, a minimum or a division needs its operand to fit, or its high bits to be unwanted.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include "simt/ir/operations.h"
#include "simt/plan/plan.h"
#include "simt/tune/passes.h"
#include "simt/tune/ranges.h"

namespace anywarp::simt {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr unsigned kNarrowBits = 16;

class Narrowing {
 public:
  Narrowing(Function& kernel, const Target& target)
      : plan_(kernel, target, false), ranges_(kernel) {}

  /// An i16 with the same low `bits` bits; null if it would have to be cut from a wide vector.
  Value* narrow(Value* value, unsigned bits, unsigned depth = 0) {
    constexpr unsigned kMaxDepth = 200;
    Type* type = Type::getIntNTy(value->getContext(), kNarrowBits);
    if (const auto* constant = dyn_cast<ConstantInt>(value))
      return ConstantInt::get(type, constant->getValue().trunc(kNarrowBits));
    auto* step = dyn_cast<Instruction>(value);
    if (step == nullptr || bits > kNarrowBits || depth > kMaxDepth) return nullptr;
    if (const auto known = narrowed_.find({step, bits}); known != narrowed_.end())
      return known->second;
    IRBuilder<> builder(step->getParent(), *step->getInsertionPointAfterDef());
    builder.SetCurrentDebugLocation(step->getDebugLoc());
    Value* result = nullptr;
    if (plan_.shape(step).is_uniform()) {
      result = builder.CreateTrunc(step, type);
    } else if (isa<ZExtInst, SExtInst>(step) &&
               step->getOperand(0)->getType()->getIntegerBitWidth() <= kNarrowBits) {
      result = builder.CreateIntCast(step->getOperand(0), type, isa<SExtInst>(step));
    } else {
      result = narrow_step(builder, *step, bits, depth + 1);
    }
    if (result != nullptr) made_.emplace_back(result);
    return narrowed_[{step, bits}] = result;
  }

  SmallVector<WeakTrackingVH>& made() { return made_; }

 private:
  bool fits(Value* value, bool is_signed) {
    const ConstantRange range = ranges_.of(value);
    return (is_signed ? range.getMinSignedBits() : range.getActiveBits()) <= kNarrowBits;
  }

  Value* narrow_step(IRBuilderBase& builder, Instruction& step, unsigned bits, unsigned depth) {
    const auto* extreme = dyn_cast<MinMaxIntrinsic>(&step);
    const auto is_one_of = [&](std::initializer_list<unsigned> opcodes) {
      return is_contained(opcodes, step.getOpcode());
    };
    const unsigned first = isa<SelectInst>(step) ? 1 : 0;
    std::uint64_t amount = 0;
    if (step.isShift()) {
      if (!match(step.getOperand(1), m_ConstantInt(amount)) || amount >= kNarrowBits)
        return nullptr;
      if (step.getOpcode() != Instruction::Shl) bits += amount;
      if (bits > kNarrowBits && fits(step.getOperand(0), step.getOpcode() == Instruction::AShr))
        bits = kNarrowBits;
    } else if (extreme != nullptr || (step.isIntDivRem() && isa<ConstantInt>(step.getOperand(1)))) {
      const bool is_signed = extreme != nullptr ? extreme->isSigned()
                                                : is_one_of({Instruction::SDiv, Instruction::SRem});
      if (!fits(step.getOperand(0), is_signed) || !fits(step.getOperand(1), is_signed) ||
          (extreme == nullptr && !match(step.getOperand(1), m_StrictlyPositive())))
        return nullptr;
      bits = kNarrowBits;
    } else if (match(&step, m_Intrinsic<Intrinsic::abs>()) && fits(step.getOperand(0), true)) {
      Value* operand = narrow(step.getOperand(0), kNarrowBits, depth);
      return operand == nullptr
                 ? nullptr
                 : builder.CreateBinaryIntrinsic(Intrinsic::abs, operand, builder.getFalse());
    } else if (!step.isBitwiseLogicOp() && !is_one_of({Instruction::Add, Instruction::Sub,
                                                       Instruction::Mul, Instruction::Select})) {
      return nullptr;
    }
    // The operands' narrow forms stand before this step, like the operands.
    Value* left = narrow(step.getOperand(first), bits, depth);
    Value* right = left != nullptr ? narrow(step.getOperand(first + 1),
                                            step.isShift() ? kNarrowBits : bits, depth)
                                   : nullptr;
    if (right == nullptr) return nullptr;
    if (extreme != nullptr)
      return builder.CreateBinaryIntrinsic(extreme->getIntrinsicID(), left, right);
    if (isa<SelectInst>(step)) return builder.CreateSelect(step.getOperand(0), left, right);
    return builder.CreateBinOp(cast<BinaryOperator>(step).getOpcode(), left, right);
  }

  const Plan plan_;
  Ranges ranges_;
  DenseMap<std::pair<const Value*, unsigned>, Value*> narrowed_;
  SmallVector<WeakTrackingVH> made_;
};

}  // namespace

void narrow_arithmetic(Function& kernel, const Target& target) {
  if (target.width <= target.cpu.lanes) return;
  std::vector<Instruction*> results;
  for (Instruction& result : instructions(kernel)) {
    if (isa<TruncInst>(result) && result.getOperand(0)->getType()->isIntegerTy(32) &&
        (result.getType()->isIntegerTy(8) || result.getType()->isIntegerTy(kNarrowBits)))
      results.push_back(&result);
  }
  if (results.empty()) return;
  SmallVector<WeakTrackingVH> maybe_dead;
  {
    Narrowing narrowing(kernel, target);
    for (Instruction* result : results) {
      Value* narrow =
          narrowing.narrow(result->getOperand(0), result->getType()->getIntegerBitWidth());
      if (narrow == nullptr) continue;
      result->replaceAllUsesWith(IRBuilder<>(result).CreateTrunc(narrow, result->getType()));
      narrowing.made().emplace_back(result);
    }
    maybe_dead = std::move(narrowing.made());
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(maybe_dead);
}

}  // namespace anywarp::simt
