// One event for each load, store and atomic of the PTX, with what can be told of it beforehand.
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "instrument/sites.h"
#include "simt/ir/operations.h"
#include "simt/plan/polling.h"

namespace anywarp::instrument {

using namespace llvm;
using abi::EventKind;
using simt::flows_to;

namespace {

struct Element {
  Instruction* access;
  unsigned offset;
};

/// One instruction of the PTX. Of a vector load, unused elements may be missing.
struct Access {
  abi::Site site;
  SmallVector<Element, 4> elements;
  Value* is_needed = nullptr;  ///< see `condition_of_use`
};

Value* data_of(Instruction& access) {
  if (isa<LoadInst>(access)) return &access;
  return access.getOperand(isa<StoreInst>(access) ? 0 : 1);
}

abi::Update update_of(const Instruction& atomic) {
  const auto* update = dyn_cast<AtomicRMWInst>(&atomic);
  if (update == nullptr) return abi::Update::kCompareAndSwap;
  if (update->getOperation() == AtomicRMWInst::Xchg) return abi::Update::kExchange;
  return is_contained({AtomicRMWInst::Add, AtomicRMWInst::Or}, update->getOperation())
             ? abi::Update::kAddOrOr
             : abi::Update::kOther;
}

AtomicOrdering ordering_of(const Instruction& access) {
  if (const auto* load = dyn_cast<LoadInst>(&access)) return load->getOrdering();
  if (const auto* store = dyn_cast<StoreInst>(&access)) return store->getOrdering();
  if (const auto* update = dyn_cast<AtomicRMWInst>(&access)) return update->getOrdering();
  return cast<AtomicCmpXchgInst>(access).getSuccessOrdering();
}

abi::Site site_of(Instruction& access) {
  abi::Site site{
      .kind = isa<LoadInst>(access) ? EventKind::kLoad : EventKind::kStore,
      .order = access.isVolatile() ? abi::Order::kVolatile : order_of(ordering_of(access)),
      .block_scope = getAtomicSyncScopeID(&access) == SyncScope::SingleThread,
      .writes = !isa<LoadInst>(access),
      .is_generic = simt::space_of(access) == abi::kGenericSpace};
  site.size = site.element_size =
      access.getDataLayout().getTypeStoreSize(data_of(access)->getType());
  if (!isa<LoadInst, StoreInst>(access)) {
    site.kind = EventKind::kAtomic;
    site.update = update_of(access);
  }
  return site;
}

std::vector<Access> find_accesses(Function& function, const Locals& locals) {
  std::vector<Access> accesses;
  for (Instruction& access : instructions(function)) {
    if (simt::address_of(access) == nullptr || simt::is_block_constant(access) ||
        access.hasMetadata(abi::kInternal))
      continue;
    abi::Site site = site_of(access);
    if (AllocaInst* array = locals.accesses.lookup(&access)) {
      if (!locals.followed.contains(array) && !locals.lent.contains(array)) continue;
      site.is_local = true;
      site.detail = size_of(*array);
    }
    unsigned offset = 0;
    if (const MDNode* part = access.getMetadata(abi::kElement)) {
      offset = mdconst::extract<ConstantInt>(part->getOperand(0))->getZExtValue();
      site.size = mdconst::extract<ConstantInt>(part->getOperand(1))->getZExtValue();
    }
    const auto continues = [&](const Access& last) {
      const Element& before = last.elements.back();
      return last.site.kind == site.kind && last.site.size == site.size && before.offset < offset &&
             before.access->getParent() == access.getParent();
    };
    if (accesses.empty() || !continues(accesses.back())) accesses.push_back({.site = site});
    accesses.back().elements.push_back({&access, offset});
  }
  return accesses;
}

/// Whether a use of the value, or of one that `passes_on` makes from it, is `wanted`.
bool only_moves(const Instruction& user) {
  return isa<PHINode, BitCastInst, TruncInst, ZExtInst, SExtInst, FreezeInst>(user);
}

bool is_computed_with(const Instruction& load) {
  return flows_to(load, only_moves, [](const Use& use) {
    const auto& user = *cast<Instruction>(use.getUser());
    return !only_moves(user) && !(isa<StoreInst>(user) && use.getOperandNo() == 0);
  });
}

bool is_used(const Instruction& atomic) {
  const auto passes_on = [](const Instruction& user) {
    return only_moves(user) || isa<ExtractValueInst>(user);
  };
  return flows_to(atomic, passes_on,
                  [&](const Use& use) { return !passes_on(*cast<Instruction>(use.getUser())); });
}

bool is_same_expression(const Value* left, const Value* right, unsigned depth = 8) {
  if (left == right) return true;
  const auto* one = dyn_cast<Instruction>(left);
  const auto* other = dyn_cast<Instruction>(right);
  if (depth == 0 || one == nullptr || other == nullptr) return false;
  if (isa<IntToPtrInst>(one) && isa<IntToPtrInst>(other))  // whatever their address spaces
    return is_same_expression(one->getOperand(0), other->getOperand(0), depth - 1);
  if (!one->isSameOperationAs(other) || !(simt::is_pure(*one) || simt::is_block_constant(*one)))
    return false;
  return all_of(zip(one->operands(), other->operands()), [&](const auto& pair) {
    return is_same_expression(std::get<0>(pair), std::get<1>(pair), depth - 1);
  });
}

bool is_compared(const Instruction& atomic) {
  const auto passes_on = [](const Instruction& user) {
    return simt::is_pure(user) || isa<PHINode, ExtractValueInst>(user);
  };
  return flows_to(atomic, passes_on, [](const Use& use) { return isa<CmpInst>(use.getUser()); });
}

/// Whether it is one of several loads, or stores, at small distances from one address, as in the
/// copy of a struct.
bool has_neighbour(const Instruction& one) {
  using namespace PatternMatch;
  constexpr std::uint64_t kMaxStructBytes = 256;
  const auto base_of = [](const Instruction& access) {
    const Value* address = simt::address_of(access);
    match(address, m_IntToPtr(m_Value(address)));
    const Value* base = nullptr;
    std::uint64_t offset = 0;
    return match(address, m_Add(m_Value(base), m_ConstantInt(offset))) && offset < kMaxStructBytes
               ? base
               : address;
  };
  return any_of(*one.getParent(), [&](const Instruction& other) {
    return &other != &one && other.getOpcode() == one.getOpcode() &&
           !simt::is_block_constant(other) && is_same_expression(base_of(other), base_of(one));
  });
}

/// The members of a local struct may still be in registers when it is copied, so that only its
/// padding is loaded. The stores then show that it is a struct.
bool ends_struct_copy(const Instruction& load) {
  return simt::Displaced::of_pointer(simt::address_of(load)).offset > 0 &&
         flows_to(load, only_moves, [](const Use& use) {
           const auto* store = dyn_cast<StoreInst>(use.getUser());
           return store != nullptr &&
                  (!isa<IntToPtrInst>(store->getPointerOperand()) || has_neighbour(*store));
         });
}

/// Whether some of its bits are replaced, and the rest only go back, as when a bit-field is set.
bool is_merged(const Instruction& load) {
  const auto passes_on = [](const Instruction& user) {
    return only_moves(user) || user.isBitwiseLogicOp();
  };
  const auto is_masked = [](const Use& use) {
    const auto& user = *cast<Instruction>(use.getUser());
    return user.getOpcode() == Instruction::And && isa<Constant>(user.getOperand(1));
  };
  return flows_to(load, passes_on, is_masked) && !flows_to(load, passes_on, [&](const Use& use) {
           const auto& user = *cast<Instruction>(use.getUser());
           return !passes_on(user) &&
                  !(isa<StoreInst>(user) &&
                    is_same_expression(simt::address_of(user), simt::address_of(load)));
         });
}

bool starts_swap(const Instruction& load, ArrayRef<const Instruction*> swaps,
                 const DominatorTree& dominators) {
  const auto is_expected = [](const Use& use) {
    return isa<AtomicCmpXchgInst>(use.getUser()) && use.getOperandNo() == 1;
  };
  const auto tries_same_place = [&](const Instruction* swap) {
    return is_same_expression(simt::address_of(load), simt::address_of(*swap)) &&
           dominators.dominates(&load, swap);
  };
  return !swaps.empty() &&
         (flows_to(load, only_moves, is_expected) || any_of(swaps, tries_same_place));
}

void study_uses(Function& function, std::vector<Access>& accesses) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  std::vector<const Instruction*> swaps;
  copy_if(make_pointer_range(instructions(function)), std::back_inserter(swaps),
          IsaPred<AtomicCmpXchgInst>);
  for (auto& [site, elements, is_needed] : accesses) {
    if (site.kind == EventKind::kStore) continue;
    for (const auto& [read, offset] : elements) {
      if (site.kind == EventKind::kAtomic ? is_used(*read) : is_computed_with(*read))
        site.computed_elements |= 1U << (offset / site.element_size);
    }
    const Instruction& read = *elements.front().access;
    if (site.kind == EventKind::kAtomic) {
      site.decides = is_compared(read);
    } else if (site.size == site.element_size) {
      site.is_merged = is_merged(read);
      // A large struct is copied by a loop over its bytes.
      if (site.computed_elements == 0 && site.size > 1 && !has_neighbour(read) &&
          !(site.is_local && ends_struct_copy(read)))
        site.computed_elements = 1;
    }
    if (site.order == abi::Order::kPlain) {
      site.starts_swap = starts_swap(read, swaps, dominators);
    } else {
      site.polls = simt::Polling(loops, dominators).may_end_loop(read);
    }
  }
}

/// This adds instructions, so it comes after the study of uses.
void allow_for_dropping(Function& function, const Locals& locals, bool recurses,
                        std::vector<Access>& accesses) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (auto& [site, elements, is_needed] : accesses) {
    if (site.kind != EventKind::kLoad || site.order != abi::Order::kPlain) continue;
    const auto loads = map_to_vector(elements, [](const Element& one) { return one.access; });
    site.is_followed = !recurses && (site.is_local || none_of(loads, [&](Instruction* load) {
                                       return is_used_at_once(*load, locals);
                                     }));
    if (!site.is_local) is_needed = condition_of_use(loads, loops, dominators);
    site.has_condition = is_needed != nullptr;
  }
}

/// Each element is judged alone. One that is only copied, beside others, may be a struct's padding.
void follow_local_load(const Access& load, Sites& sites, FollowedLoads& followed) {
  if (load.site.kind != EventKind::kLoad || load.site.is_merged) return;
  for (const auto& [element, offset] : load.elements) {
    if ((load.site.computed_elements >> (offset / load.site.element_size) & 1) != 0 &&
        !element->hasMetadata(abi::kReadsAhead))
      followed[element] = {.site = sites.add(load.site, *element)};
  }
}

/// The low and the high 8 bytes of what a store writes.
void add_stored_words(IRBuilderBase& builder, const Access& store, SmallVectorImpl<Value*>& words) {
  const std::size_t first = words.size();
  words.append(store.site.size > 8 ? 2 : 1, builder.getInt64(0));
  for (const auto& [element, offset] : store.elements) {
    Value* bits = builder.CreateBitOrPointerCast(data_of(*element),
                                                 builder.getIntNTy(8 * store.site.element_size));
    Value*& word = words[first + (offset / 8)];
    word = builder.CreateOr(
        builder.CreateShl(builder.CreateZExtOrTrunc(bits, word->getType()), 8ULL * (offset % 8)),
        word);
    if (store.site.element_size > 8)
      words.back() = builder.CreateTrunc(builder.CreateLShr(bits, 64), builder.getInt64Ty());
  }
}

/// Those of cp.async, which are small and aligned. Of one that is cut short, the last byte is
/// announced.
void announce_copy(MemIntrinsic& copy, Sites& sites) {
  constexpr std::uint64_t kMaxBytes = 16;
  const std::uint64_t length = copy.getLengthInBytes().value_or(APInt(64, 1)).getZExtValue();
  if (length > kMaxBytes || !isPowerOf2_64(length)) return;
  const auto announce = [&](Value* pointer, bool writes) {
    if (isa<AllocaInst>(pointer->stripInBoundsOffsets())) return;
    IRBuilder<> builder(&copy);
    Value* skipped = builder.CreateSub(builder.CreateZExt(copy.getLength(), builder.getInt64Ty()),
                                       builder.getInt64(length));
    abi::Site site{.kind = writes ? EventKind::kStore : EventKind::kLoad,
                   .writes = writes,
                   .copies = true,
                   .lacks_value = true};
    site.size = site.element_size = length;
    Sites::raise(
        copy, sites.add(site, copy),
        {builder.CreateAdd(builder.CreatePtrToInt(pointer, builder.getInt64Ty()), skipped)});
  };
  if (auto* transfer = dyn_cast<MemTransferInst>(&copy)) announce(transfer->getRawSource(), false);
  announce(copy.getRawDest(), true);
}

}  // namespace

FollowedLoads announce_accesses(Function& function, const Locals& locals, bool recurses,
                                Sites& sites) {
  const bool checks = sites.tool() == abi::Tool::kCheck;
  std::vector<Access> accesses = find_accesses(function, locals);
  if (checks) {
    study_uses(function, accesses);
    allow_for_dropping(function, locals, recurses, accesses);
  }
  FollowedLoads followed;
  for (Instruction& instruction : instructions(function)) {
    if (auto* copy = dyn_cast<MemIntrinsic>(&instruction)) announce_copy(*copy, sites);
  }
  for (const Access& access : accesses) {
    const auto& [first, offset] = access.elements.front();
    if (locals.is_followed(*first)) {
      follow_local_load(access, sites, followed);
      continue;
    }
    IRBuilder<> builder(first);
    Value* address = builder.CreatePtrToInt(first->getOperand(isa<StoreInst>(first) ? 1 : 0),
                                            builder.getInt64Ty());
    SmallVector<Value*, 3> operands{builder.CreateSub(address, builder.getInt64(offset))};
    if (checks && access.site.kind == EventKind::kStore)
      add_stored_words(builder, access, operands);
    if (checks && access.site.kind == EventKind::kAtomic)
      append_range(operands, drop_begin(first->operand_values()));
    if (access.is_needed != nullptr) operands.push_back(access.is_needed);
    const std::uint32_t site = sites.add(access.site, *first);
    Value* answer = Sites::raise(*first, site, operands);
    if (!access.site.is_followed) continue;
    for (const Element& element : access.elements) followed[element.access] = {site, answer};
  }
  return followed;
}

}  // namespace anywarp::instrument
