// Atomics. Lanes take their turns in order; where they all name one place, the turns are taken on
// a private copy and published by one atomic operation.
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "abi/deferred_atomics.h"
#include "simt/ir/operations.h"
#include "simt/widen/addresses.h"
#include "simt/widen/remarks.h"
#include "simt/widen/widen.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

class Atomic {
 public:
  Atomic(Gang& gang, const Instruction& atomic)
      : gang_(gang),
        builder_(gang.builder()),
        atomic_(atomic),
        update_(dyn_cast<AtomicRMWInst>(&atomic)),
        type_(lane_type(atomic.getType())),
        alignment_(access_size(atomic)),
        ordering_(update_ != nullptr ? update_->getOrdering()
                                     : cast<AtomicCmpXchgInst>(atomic).getSuccessOrdering()),
        memory_(memory_of(atomic)) {}

  void widen() {
    const Value* address = address_of(atomic_);
    Value* same = nullptr;
    Value* total = nullptr;
    if (gang_.shape(address).is_uniform() && gang_.width() > 1) {
      same = builder_.CreateIntToPtr(gang_.scalar(address), builder_.getPtrTy());
      total = reduce_operands();
      if (total != nullptr && atomic_.use_empty()) {
        remark(gang_, atomic_, Form::kOnce);
        apply(same, {total});
        return;
      }
    }
    for (const Value* operand : drop_begin(atomic_.operand_values()))
      operands_.push_back(LaneArray::of(gang_, operand));
    if (!atomic_.use_empty()) results_.emplace(gang_, type_);
    if (same != nullptr && !atomic_.hasMetadata(kDeferred)) {
      remark(gang_, atomic_, total != nullptr ? Form::kOnce : Form::kTakeTurns);
      if (total != nullptr) {
        take_turns_on(apply(same, {total}));
      } else {
        take_turns_at(same);
      }
    } else {
      for_each_address(
          gang_, atomic_, ScatteredAddresses::of(gang_, atomic_),
          [&](Value* lane, Value* pointer) { keep(lane, apply(pointer, operands_of(lane))); });
    }
    if (results_) gang_.define_whole(&atomic_, results_->vector());
  }

 private:
  /// One worker runs a block, so nothing can come between its load and its store.
  [[nodiscard]] bool is_private() const {
    return memory_ == Memory::kShared || memory_ == Memory::kLocal;
  }

  Parts operands_of(Value* lane) {
    Parts values;
    for (LaneArray& operand : operands_) values.push_back(operand.get(lane));
    return values;
  }

  void keep(Value* lane, Value* old) {
    if (results_) results_->set(lane, old);
  }

  Value* updated(Value* old, const Parts& operands) {
    if (update_ != nullptr)
      return buildAtomicRMWValue(update_->getOperation(), builder_, old, operands[0]);
    return builder_.CreateSelect(builder_.CreateICmpEQ(old, operands[0]), operands[1], old);
  }

  Value* load(Value* pointer, Type* type) {
    LoadInst* value = gang_.load(type, pointer, memory_);
    value->setAlignment(alignment_);
    if (!is_private()) value->setAtomic(AtomicCmpXchgInst::getStrongestFailureOrdering(ordering_));
    return value;
  }

  Value* compare_and_swap(Value* pointer, Value* expected, Value* desired) {
    Value* outcome =
        builder_.CreateAtomicCmpXchg(pointer, expected, desired, alignment_, ordering_,
                                     AtomicCmpXchgInst::getStrongestFailureOrdering(ordering_));
    return builder_.CreateExtractValue(outcome, 0);
  }

  Value* defer(Value* pointer, Value* operand, const MDNode& op) {
    Type* i32 = builder_.getInt32Ty();
    Type* i64 = builder_.getInt64Ty();
    Function& function = *builder_.GetInsertBlock()->getParent();
    const FunctionCallee service = function.getParent()->getOrInsertFunction(
        std::string(abi::kServicePrefix) + abi::kDeferAtomicService, builder_.getVoidTy(),
        builder_.getPtrTy(), i32, builder_.getPtrTy(), i64, i32, i32);
    Value* bits = builder_.CreateZExt(
        builder_.CreateBitCast(operand, builder_.getIntNTy(8 * alignment_.value())), i64);
    builder_.CreateCall(service, {function.getArg(0), builder_.getInt32(abi::kUnknownThread),
                                  pointer, bits, mdconst::extract<ConstantInt>(op.getOperand(0)),
                                  builder_.getInt32(alignment_.value())});
    return nullptr;
  }

  /// One thread's atomic; gives the old value.
  Value* apply(Value* pointer, const Parts& operands) {
    if (const MDNode* op = atomic_.getMetadata(kDeferred)) return defer(pointer, operands[0], *op);
    const auto unlocked = [&] {
      LoadInst* old = gang_.load(type_, pointer, memory_);
      gang_.store(updated(old, operands), pointer, memory_);
      return old;
    };
    const auto locked = [&]() -> Value* {
      if (update_ != nullptr)
        return builder_.CreateAtomicRMW(update_->getOperation(), pointer, operands[0], alignment_,
                                        ordering_);
      // A swap that is bound to fail need not take the cache line from its owner.
      Value* seen = load(pointer, type_);
      return gang_.either(
          builder_.CreateICmpEQ(seen, operands[0]), Odds::kUnknown,
          [&] { return compare_and_swap(pointer, operands[0], operands[1]); },
          [&] { return seen; });
    };
    if (memory_ != Memory::kGeneric) return is_private() ? unlocked() : locked();
    Value* offset = builder_.CreateSub(builder_.CreatePtrToInt(pointer, builder_.getInt64Ty()),
                                       gang_.base_address(abi::kShared));
    Value* dynamic_bytes = gang_.load_block_constant(
        builder_.getInt32Ty(), abi::kContext, offsetof(abi::BlockContext, dynamic_shared_bytes));
    Value* shared_bytes = builder_.CreateAdd(builder_.CreateZExt(dynamic_bytes, offset->getType()),
                                             builder_.getInt64(gang_.target().static_shared_bytes));
    return gang_.either(builder_.CreateICmpULT(offset, shared_bytes), Odds::kUnknown, unlocked,
                        locked);
  }

  /// One operand with the effect of all the lanes', if their order does not matter.
  Value* reduce_operands() {
    if (update_ == nullptr) return nullptr;
    const auto operation = update_->getOperation();
    const Intrinsic::ID reduction = [&] {
      switch (operation) {
        case AtomicRMWInst::Add:
        case AtomicRMWInst::Sub:
          return Intrinsic::vector_reduce_add;
        case AtomicRMWInst::And:
          return Intrinsic::vector_reduce_and;
        case AtomicRMWInst::Or:
          return Intrinsic::vector_reduce_or;
        case AtomicRMWInst::Xor:
          return Intrinsic::vector_reduce_xor;
        case AtomicRMWInst::Max:
          return Intrinsic::vector_reduce_smax;
        case AtomicRMWInst::Min:
          return Intrinsic::vector_reduce_smin;
        case AtomicRMWInst::UMax:
          return Intrinsic::vector_reduce_umax;
        case AtomicRMWInst::UMin:
          return Intrinsic::vector_reduce_umin;
        default:
          return Intrinsic::not_intrinsic;
      }
    }();
    if (reduction == Intrinsic::not_intrinsic) return nullptr;
    return reduce_lanes(gang_, reduction, gang_.vector(update_->getValOperand()), gang_.mask());
  }

  Value* take_turns_on(Value* old) {
    Value* current = gang_.variable(type_);
    builder_.CreateStore(old, current);
    gang_.for_each_lane(gang_.mask(), [&](Value* lane) {
      Value* before = builder_.CreateLoad(type_, current);
      keep(lane, before);
      builder_.CreateStore(updated(before, operands_of(lane)), current);
    });
    return builder_.CreateLoad(type_, current);
  }

  void take_turns_at(Value* pointer) {
    if (is_private()) {
      gang_.store(take_turns_on(load(pointer, type_)), pointer, memory_);
      return;
    }
    BasicBlock* attempt = gang_.new_block("attempt");
    builder_.CreateBr(attempt);
    builder_.SetInsertPoint(attempt);
    Type* bits = builder_.getIntNTy(8 * alignment_.value());
    Value* old = load(pointer, bits);
    Value* now = builder_.CreateBitCast(take_turns_on(builder_.CreateBitCast(old, type_)), bits);
    // Without a change or a release, the load was the whole operation.
    Value* writes =
        isReleaseOrStronger(ordering_) ? builder_.getTrue() : builder_.CreateICmpNE(old, now);
    Value* seen = gang_.either(
        writes, Odds::kUnknown, [&] { return compare_and_swap(pointer, old, now); },
        [&] { return old; });
    BasicBlock* done = gang_.new_block("published");
    gang_.branch(builder_.CreateICmpEQ(seen, old), done, attempt, Odds::kLikely);
    builder_.SetInsertPoint(done);
  }

  Gang& gang_;
  IRBuilder<>& builder_;
  const Instruction& atomic_;
  const AtomicRMWInst* update_;  ///< null for compare-and-swap
  Type* type_;
  Align alignment_;
  AtomicOrdering ordering_;
  Memory memory_;
  SmallVector<LaneArray, 2> operands_;
  std::optional<LaneArray> results_;
};

}  // namespace

void widen_atomic(Gang& gang, const Instruction& atomic) { Atomic(gang, atomic).widen(); }

}  // namespace anywarp::simt
