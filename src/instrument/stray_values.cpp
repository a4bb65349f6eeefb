// Follows what a shuffle reads from a lane that takes no part in it. We call that a stray value.
//
// The problem. Such a read gives an undefined value, but it is common, and it is harmless as long
// as the value is dropped. Reporting the shuffle itself would condemn many correct reductions.
//
// An example. Lanes 0 to 15 run `sum += __shfl_down_sync(0xffff, sum, 8)`. Lanes 8 to 15 read from
// lanes 16 to 23, which are absent. If only lane 0 then stores its sum, all is well. If every lane
// stores its sum, eight of them store rubbish.
//
// The method. Each value that derives from a shuffle gets a second value beside it, its shadow. The
// shadow is zero if the value is sound. Otherwise it is one more than the index of the guilty
// shuffle's site. An operation passes on the shadows of its operands, except of those that cannot
// affect its result, such as the side that a select does not choose. An event is raised where a
// value with a shadow other than zero is stored in memory that others can see, or is used as an
// address.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>

#include "instrument/sites.h"
#include "simt/ir/operations.h"
#include "support/internal_error.h"

namespace anywarp::instrument {

using namespace llvm;

namespace {

bool is_shuffle(const Instruction& instruction) {
  return simt::warp_op(instruction) == abi::WarpOp::kShuffle;
}

DenseSet<const Value*> derived_from_shuffles(Function& function) {
  SmallVector<const Instruction*> waiting;
  for (const Instruction& instruction : instructions(function)) {
    if (is_shuffle(instruction)) waiting.push_back(&instruction);
  }
  DenseSet<const Value*> derived;
  while (!waiting.empty()) {
    const Instruction* value = waiting.pop_back_val();
    if (!derived.insert(value).second) continue;
    for (const User* user : value->users()) {
      const auto* next = cast<Instruction>(user);
      if (simt::is_pure(*next) || isa<PHINode>(next)) waiting.push_back(next);
    }
  }
  return derived;
}

class Shadows {
 public:
  Shadows(Function& function, Sites& sites) : builder_(function.getContext()), sites_(sites) {
    const DenseSet<const Value*> derived = derived_from_shuffles(function);
    SmallVector<Instruction*> values;
    for (BasicBlock* block : ReversePostOrderTraversal(&function)) {
      copy_if(make_pointer_range(*block), std::back_inserter(values),
              [&](const Instruction* value) { return derived.contains(value); });
    }
    for (Instruction* value : values) {
      builder_.SetInsertPoint(value);
      Value* shadow = compute(*value);
      shadows_[value] = shadow;
    }
    for (const auto* phi : make_filter_range(values, IsaPred<PHINode>)) {
      for (const auto [value, block] : zip(phi->operands(), cast<PHINode>(phi)->blocks()))
        cast<PHINode>(of(phi))->addIncoming(of(value), block);
    }
  }

  void watch(Instruction& access) {
    builder_.SetInsertPoint(&access);
    Value* shadow = of_operands(access);
    if (shadow == clean()) return;
    Value* origin = builder_.CreateSub(shadow, builder_.getInt32(1));
    Sites::raise_if(builder_.CreateIsNotNull(shadow), access,
                    sites_.add({.kind = abi::EventKind::kStrayValue}, access), {origin});
  }

 private:
  Value* clean() { return builder_.getInt32(0); }
  Value* of(const Value* value) { return shadows_.lookup_or(value, clean()); }

  Value* either(Value* left, Value* right) {
    if (left == clean() || right == clean()) return left == clean() ? right : left;
    return builder_.CreateBinaryIntrinsic(Intrinsic::umax, left, right);
  }

  Value* of_operands(const Instruction& user) {
    Value* shadow = clean();
    for (const Value* operand : user.operands()) shadow = either(shadow, of(operand));
    return shadow;
  }

  Value* compute(Instruction& value) {
    if (isa<PHINode>(value))
      return builder_.CreatePHI(builder_.getInt32Ty(), value.getNumOperands());
    if (is_shuffle(value)) return shuffled(value);
    if (auto* select = dyn_cast<SelectInst>(&value)) {
      return either(of(select->getCondition()),
                    builder_.CreateSelect(select->getCondition(), of(select->getTrueValue()),
                                          of(select->getFalseValue())));
    }
    Value* shadow = of_operands(value);
    Constant* absorber = value.getType()->isIntegerTy() && value.isBinaryOp()
                             ? ConstantExpr::getBinOpAbsorber(value.getOpcode(), value.getType())
                             : nullptr;
    for (Value* operand : value.operands()) {
      // A mask of zeros drops the other operand.
      if (absorber != nullptr && of(operand) == clean())
        shadow = builder_.CreateSelect(builder_.CreateICmpEQ(operand, absorber), clean(), shadow);
    }
    return shadow;
  }

  /// The shadows are shuffled too, plus one, since an absent lane gives zero.
  Value* shuffled(Instruction& shuffle) {
    support::ensure(shuffle.getOperand(2)->getType()->isIntegerTy(32),
                    "a shuffle moves 32 bits, so a shadow can take the place of its value");
    Value* one = builder_.getInt32(1);
    Value* sent = builder_.CreateAdd(of(shuffle.getOperand(2)), one);
    Instruction* received = builder_.Insert(shuffle.clone());
    received->setOperand(2, sent);
    received->setMetadata(kShadowShuffle, MDNode::get(shuffle.getContext(), {}));
    Value* source = builder_.CreateAnd(shuffle.getOperand(3), abi::kWarpSize - 1);
    Value* is_member = builder_.CreateTrunc(builder_.CreateLShr(shuffle.getOperand(1), source),
                                            builder_.getInt1Ty());
    const std::uint32_t site = sites_.add({.kind = abi::EventKind::kCollective}, shuffle);
    return builder_.CreateSelect(builder_.CreateAnd(is_member, builder_.CreateIsNotNull(received)),
                                 builder_.CreateSub(received, one), builder_.getInt32(site + 1));
  }

  IRBuilder<> builder_;
  Sites& sites_;
  DenseMap<const Value*, Value*> shadows_;
};

}  // namespace

void track_stray_values(Function& function, const LocalAccesses& locals, Sites& sites) {
  if (none_of(instructions(function), is_shuffle)) return;
  Shadows shadows(function, sites);
  SmallVector<Instruction*> accesses;
  for (Instruction& access : instructions(function)) {
    if (simt::address_of(access) != nullptr && !locals.contains(&access))
      accesses.push_back(&access);
  }
  for (Instruction* access : accesses) shadows.watch(*access);
}

}  // namespace anywarp::instrument
