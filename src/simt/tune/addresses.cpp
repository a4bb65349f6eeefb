// A stencil reads `a[i - 1]`, `a[i]` and `a[i + n]`. PTX does not say that those 32-bit indices
// cannot overflow, so each is extended by itself, and each access tests whether a lane has wrapped.
//
// Where an index has a known range, its constant part can be added after the extension instead, and
// no test is needed. Then each address is written again as a sum in a fixed order, with its
// constant last. The three accesses above come to share one base.
#include <llvm/Transforms/Utils/Local.h>

#include "simt/ir/operations.h"
#include "simt/plan/plan.h"
#include "simt/tune/linear_form.h"
#include "simt/tune/passes.h"
#include "simt/tune/ranges.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

bool is_far_from_wrapping(const ConstantRange& range) {
  return !range.isEmptySet() && range.getSignedMin().sge(INT32_MIN + kWrapMargin) &&
         range.getSignedMax().sle(INT32_MAX - kWrapMargin);
}

class AddressWriter {
 public:
  AddressWriter(Function& kernel, const Target& target) : ranges_(kernel) {
    const Plan plan(kernel, target, false);
    for (Node node = 0; node < plan.flow().size(); ++node) {
      for (Instruction& value : plan.flow().block(node)) {
        in_order_.push_back(&value);
        ranks_[&value] = in_order_.size();
        if (plan.shape(&value).is_varying()) varying_.insert(&value);
      }
    }
  }

  /// Gives what may now be dead.
  SmallVector<WeakTrackingVH> rewrite() {
    // Ranges are asked for first, while they follow from the original code.
    std::vector<std::pair<CastInst*, ConstantRange>> extensions;
    for (Instruction* value : in_order_) {
      if (isa<SExtInst, ZExtInst>(value) && value->getType()->isIntegerTy(64) &&
          value->getOperand(0)->getType()->isIntegerTy(32))
        extensions.emplace_back(cast<CastInst>(value), ranges_.of(value->getOperand(0)));
    }
    for (const auto& [extension, range] : extensions) rewrite_extension(*extension, range);
    for (Instruction* value : in_order_) {
      if (isa<IntToPtrInst>(value) && value->getOperand(0)->getType()->isIntegerTy(64))
        rewrite_address(*value);
    }
    return std::move(replaced_);
  }

 private:
  void rewrite_extension(CastInst& extension, const ConstantRange& range) {
    const bool is_signed =
        isa<SExtInst>(extension) || extension.hasNonNeg() || range.isAllNonNegative();
    if (!is_signed || !is_far_from_wrapping(range)) return;
    const LinearForm form = take_apart(extension.getOperand(0));
    // In 64 bits, since adding the constant may have wrapped the whole range round.
    const ConstantRange of_terms = range.signExtend(64).subtract(form.constant.sext(64));
    const bool splits = !form.terms.empty() && is_far_from_wrapping(of_terms);
    Value* index = splits ? sum(form, extension) : extension.getOperand(0);
    if (isa<Constant>(index)) return;
    Value* wide = make(Instruction::SExt, index, nullptr, extension);
    cast<Instruction>(wide)->setMetadata(kNoWrap, MDNode::get(extension.getContext(), {}));
    if (splits) wide = plus(wide, form.constant.sext(64), extension);
    extension.replaceAllUsesWith(wide);
    replaced_.emplace_back(&extension);
  }

  void rewrite_address(Instruction& pointer) {
    const LinearForm form = take_apart(pointer.getOperand(0));
    if (form.terms.empty()) return;
    replaced_.emplace_back(pointer.getOperand(0));
    pointer.setOperand(0, plus(sum(form, pointer), form.constant, pointer));
  }

  /// A sum of vectors stays as it is, since it may be shared, and is dear to compute again.
  LinearForm take_apart(Value* integer) const {
    LinearForm form = LinearForm::of(integer, [&](const Instruction& step) {
      return !varying_.contains(step.getOperand(0)) || !varying_.contains(step.getOperand(1));
    });
    // What is known earliest is summed first, so that those sums can leave loops.
    sort(form.terms, [&](const LinearForm::Term& left, const LinearForm::Term& right) {
      return std::pair(varying_.contains(left.value), ranks_.lookup(left.value)) <
             std::pair(varying_.contains(right.value), ranks_.lookup(right.value));
    });
    return form;
  }

  /// Of the terms, without the constant.
  Value* sum(const LinearForm& form, Instruction& user) {
    Value* total = nullptr;
    for (auto [value, factor] : form.terms) {
      const bool subtracts = total != nullptr && factor.isNegative();
      if (subtracts) factor.negate();
      if (!factor.isOne())
        value = make(Instruction::Mul, value, ConstantInt::get(value->getType(), factor), user);
      total = total == nullptr
                  ? value
                  : make(subtracts ? Instruction::Sub : Instruction::Add, total, value, user);
    }
    return total;
  }

  Value* plus(Value* value, const APInt& constant, Instruction& user) {
    if (constant.isZero()) return value;
    return make(Instruction::Add, value, ConstantInt::get(value->getType(), constant), user);
  }

  /// A value may leave its loop only through a phi.
  [[nodiscard]] bool is_available(const Value& value, const Instruction& user) const {
    const auto* instruction = dyn_cast<Instruction>(&value);
    const Loop* loop = instruction != nullptr ? ranges_.loops()[instruction->getParent()] : nullptr;
    return ranges_.dominators().dominates(&value, &user) &&
           (loop == nullptr || loop->contains(&user));
  }

  /// Uses an earlier instruction if there is one.
  Value* make(unsigned opcode, Value* left, Value* right, Instruction& user) {
    auto& earlier = made_[{opcode, left, right}];
    if (earlier != nullptr && is_available(*earlier, user)) return earlier;
    IRBuilder<> builder(&user);
    Value* result =
        right == nullptr
            ? builder.CreateSExt(left, builder.getInt64Ty())
            : builder.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode), left, right);
    ranks_[result] = std::max(ranks_.lookup(left), ranks_.lookup(right));
    if (varying_.contains(left) || varying_.contains(right)) varying_.insert(result);
    return earlier = result;
  }

  Ranges ranges_;
  std::vector<Instruction*> in_order_;
  DenseMap<const Value*, std::size_t> ranks_;
  DenseSet<const Value*> varying_;
  DenseMap<std::tuple<unsigned, Value*, Value*>, Value*> made_;
  SmallVector<WeakTrackingVH> replaced_;
};

}  // namespace

void simplify_addresses(Function& kernel, const Target& target) {
  SmallVector<WeakTrackingVH> replaced = AddressWriter(kernel, target).rewrite();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
}

}  // namespace anywarp::simt
