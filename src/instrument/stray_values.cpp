// Follows what a shuffle reads from a lane that takes no part in it, and what a load reads where
// nothing was written. We call both stray values.
//
// The problem. Such a read gives an undefined value, but it is common, and it is harmless as long
// as the value is dropped. Reporting the read itself would condemn many correct reductions, and
// every loop that fetches its next operands a step ahead.
//
// An example. Lanes 0 to 15 run `sum += __shfl_down_sync(0xffff, sum, 8)`. Lanes 8 to 15 read from
// lanes 16 to 23, which are absent. If only lane 0 then stores its sum, all is well. If every lane
// stores its sum, eight of them store rubbish.
//
// The method. Each value that derives from such a read gets a second value beside it, its shadow.
// The shadow is zero if the value is sound. Otherwise it is one more than the index of the guilty
// read's site. An operation passes on the shadows of its operands, except of those that cannot
// affect its result, such as the side that a select does not choose. A followed local array has a
// second array for the shadows of its elements, which start as kUnwritten. An event is raised where
// a value with a shadow other than zero is stored in memory that others can see, is used as an
// address, decides a branch, or leaves the function.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <numeric>

#include "instrument/sites.h"
#include "simt/ir/operations.h"
#include "support/internal_error.h"

namespace anywarp::instrument {

using namespace llvm;

namespace {

constexpr std::uint32_t kUnwritten = ~std::uint32_t{0};

bool is_shuffle(const Instruction& instruction) {
  return simt::warp_op(instruction) == abi::WarpOp::kShuffle;
}

DenseSet<const Value*> derived_from_reads(Function& function, const Locals& locals,
                                          const FollowedLoads& loads) {
  SmallVector<const Instruction*> waiting;
  for (Instruction& instruction : instructions(function)) {
    if (is_shuffle(instruction) || loads.contains(&instruction) ||
        (isa<LoadInst>(instruction) && locals.is_followed(instruction)))
      waiting.push_back(&instruction);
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
  Shadows(Function& function, const Locals& locals, const FollowedLoads& loads, Sites& sites)
      : builder_(function.getContext()), locals_(locals), loads_(loads), sites_(sites) {
    const DenseSet<const Value*> derived = derived_from_reads(function, locals, loads);
    add_shadow_arrays(function);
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

  void watch(Instruction& user) {
    builder_.SetInsertPoint(&user);
    Value* shadow = nullptr;
    if (locals_.is_followed(user)) {
      if (auto* store = dyn_cast<StoreInst>(&user)) {
        for (Value* slot : slots_of(user).parts)
          builder_.CreateStore(of(store->getValueOperand()), slot);
      }
      shadow = of(simt::address_of(user));
    } else {
      shadow = of_operands(user);
    }
    if (shadow == clean()) return;
    Value* origin = builder_.CreateSub(shadow, builder_.getInt32(1));
    // Only such a use counts against a shuffle.
    const bool reaches_memory =
        simt::address_of(user) != nullptr && !locals_.accesses.contains(&user);
    Sites::raise_if(
        builder_.CreateIsNotNull(shadow), user,
        sites_.add({.kind = abi::EventKind::kStrayValue, .writes = reaches_memory}, user),
        {origin});
  }

 private:
  /// It has a shadow for each `granule` bytes, which is the size of the array's smallest access.
  struct ShadowArray {
    std::uint64_t granule = 0;
    AllocaInst* shadows = nullptr;
  };

  struct Slots {
    SmallVector<Value*> parts;
    Value* is_inside;
  };

  void add_shadow_arrays(Function& function) {
    for (const auto& [access, array] : locals_.accesses) {
      if (!locals_.followed.contains(array)) continue;
      std::uint64_t& granule = arrays_[array].granule;
      granule = std::gcd(granule, simt::access_size(*access));
    }
    // A loop before this splits the entry block, and leaves the allocas in it.
    Instruction* start = function.getEntryBlock().getTerminator();
    for (auto& [array, shadow] : arrays_) {
      const std::uint64_t count = divideCeil(size_of(*array), shadow.granule);
      builder_.SetInsertPoint(array);
      shadow.shadows = builder_.CreateAlloca(ArrayType::get(builder_.getInt32Ty(), count));
      const auto [body, index] =
          SplitBlockAndInsertSimpleForLoop(builder_.getInt64(count), start->getIterator());
      builder_.SetInsertPoint(body);
      builder_.CreateStore(builder_.getInt32(kUnwritten), slot(shadow, index));
    }
  }

  Value* slot(const ShadowArray& array, Value* index) {
    Value* start = builder_.CreatePtrToInt(array.shadows, builder_.getInt64Ty());
    return builder_.CreateIntToPtr(builder_.CreateAdd(start, builder_.CreateShl(index, 2)),
                                   builder_.getPtrTy(abi::kLocalSpace));
  }

  /// An access that is out of bounds goes to the array's start, and so do its shadows.
  Slots slots_of(Instruction& access) {
    AllocaInst* array = locals_.accesses.lookup(&access);
    const ShadowArray& shadow = arrays_[array];
    const std::uint64_t size = simt::access_size(access);
    Value* offset = builder_.CreateSub(
        builder_.CreatePtrToInt(getLoadStorePointerOperand(&access), builder_.getInt64Ty()),
        builder_.CreatePtrToInt(array, builder_.getInt64Ty()));
    Value* is_inside = builder_.CreateICmpULE(offset, builder_.getInt64(size_of(*array) - size));
    Value* first = builder_.CreateSelect(
        is_inside, builder_.CreateLShr(offset, Log2_64(shadow.granule)), builder_.getInt64(0));
    SmallVector<Value*> slots;
    for (std::uint64_t part = 0; part < size / shadow.granule; ++part)
      slots.push_back(slot(shadow, builder_.CreateAdd(first, builder_.getInt64(part))));
    return {slots, is_inside};
  }

  /// A value of which any part is sound counts as sound, since the rest may be padding.
  Value* loaded(Instruction& load) {
    const auto followed = loads_.find(&load);
    Value* own = followed != loads_.end() ? builder_.getInt32(followed->second.site + 1) : clean();
    if (!locals_.is_followed(load))
      return builder_.CreateSelect(builder_.CreateIsNotNull(followed->second.found_nothing), own,
                                   clean());
    Value* shadow = nullptr;
    const auto [slots, is_inside] = slots_of(load);
    for (Value* slot : slots) {
      Value* part = builder_.CreateLoad(builder_.getInt32Ty(), slot);
      shadow =
          shadow == nullptr ? part : builder_.CreateBinaryIntrinsic(Intrinsic::umin, shadow, part);
    }
    shadow = builder_.CreateSelect(builder_.CreateICmpEQ(shadow, builder_.getInt32(kUnwritten)),
                                   own, shadow);
    return builder_.CreateSelect(is_inside, shadow, clean());
  }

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
    if (isa<LoadInst>(value)) return loaded(value);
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
  const Locals& locals_;
  const FollowedLoads& loads_;
  Sites& sites_;
  MapVector<AllocaInst*, ShadowArray> arrays_;
  DenseMap<const Value*, Value*> shadows_;
};

}  // namespace

void track_stray_values(Function& function, const Locals& locals, const FollowedLoads& loads,
                        Sites& sites) {
  SmallVector<Instruction*> users;
  for (Instruction& user : instructions(function)) {
    if (!simt::is_pure(user) && !isa<PHINode>(user) && !is_shuffle(user) &&
        !simt::is_call_to(user, simt::kEvent))
      users.push_back(&user);
  }
  Shadows shadows(function, locals, loads, sites);
  for (Instruction* user : users) shadows.watch(*user);
}

}  // namespace anywarp::instrument
