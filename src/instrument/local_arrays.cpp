// Tests each access to a local array against that array's bounds. No other thread can reach the
// array, so only an access that fails the test raises an event.
//
// That needs the array to be known at the access. An array whose address goes to a callee is
// announced to the checker instead, with a gap on each side, so that an address tells which array
// was meant.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>

#include "instrument/sites.h"
#include "producers/marks.h"
#include "producers/nvptx.h"
#include "simt/ir/operations.h"

namespace anywarp::instrument {

using namespace llvm;

namespace {

using Addresses = SetVector<Value*>;

bool may_give_address(const Instruction& user) {
  return isa<PtrToIntInst, IntToPtrInst, GetElementPtrInst, PHINode, SelectInst>(user) ||
         is_contained({Instruction::Add, Instruction::Sub, Instruction::Or}, user.getOpcode());
}

/// Given that `addresses` point into one array.
bool gives_address(const Instruction& value, const Addresses& addresses) {
  const auto is_address = [&](Value* operand) { return addresses.contains(operand); };
  // Registers start at zero.
  const auto is_address_or_unset = [&](Value* operand) {
    return is_address(operand) ||
           (isa<ConstantInt>(operand) && cast<Constant>(operand)->isNullValue());
  };
  if (isa<PHINode>(value)) return all_of(value.operands(), is_address_or_unset);
  if (isa<SelectInst>(value)) return all_of(drop_begin(value.operands()), is_address_or_unset);
  return count_if(value.operands(), is_address) == 1 &&
         (value.isCommutative() || is_address(value.getOperand(0)));
}

Addresses addresses_into(AllocaInst& array) {
  Addresses addresses;
  addresses.insert(&array);
  for (std::size_t next = 0; next < addresses.size(); ++next) {
    for (User* user : addresses[next]->users()) {
      if (may_give_address(*cast<Instruction>(user))) addresses.insert(user);
    }
  }
  while (addresses.remove_if([&, all = addresses](Value* value) {
    return value != &array && !gives_address(*cast<Instruction>(value), all);
  })) {
  }
  return addresses;
}

/// A name in PTX has no dot. What follows one was added when the function was inlined.
StringRef name_of(const AllocaInst& array) { return array.getName().split('.').first; }

/// A whole frame has slots that several arrays use in turn, and that optimised code reads early.
/// LLVM numbers the arrays that have the same name.
bool is_one_array(const AllocaInst& array) {
  return name_of(array).rtrim("0123456789") == StringRef(producers::kSeparateArray);
}

}  // namespace

std::uint64_t size_of(const AllocaInst& array) {
  return array.getAllocationSize(array.getDataLayout()).value_or(TypeSize::getZero());
}

Locals find_locals(Function& function, bool only_bounds) {
  // Each thread marks all of a followed array as unwritten, however little of it is used.
  constexpr std::uint64_t kMaxFollowedElements = 1024;
  Locals locals;
  for (Instruction& instruction : function.getEntryBlock()) {
    auto* array = dyn_cast<AllocaInst>(&instruction);
    if (array == nullptr) continue;
    const Addresses addresses = addresses_into(*array);
    bool is_lent = false;
    std::uint64_t smallest = size_of(*array);
    for (Value* address : addresses) {
      for (const Use& use : address->uses()) {
        auto* user = cast<Instruction>(use.getUser());
        if (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1)) {
          locals.accesses.insert({user, array});
          smallest = std::min(smallest, simt::access_size(*user));
          is_lent |= simt::access_size(*user) > size_of(*array);
        } else {
          is_lent |= !addresses.contains(user) && !isa<ICmpInst>(user);
        }
      }
    }
    if (only_bounds || !is_one_array(*array) || smallest == 0) continue;
    if (is_lent) {
      locals.lent.insert(array);
    } else if (size_of(*array) / smallest <= kMaxFollowedElements) {
      locals.followed.insert(array);
    }
  }
  return locals;
}

void guard_local_arrays(const Locals& locals, Sites& sites) {
  for (const auto& [access, array] : locals.accesses) {
    const DataLayout& layout = access->getDataLayout();
    Use& pointer = access->getOperandUse(isa<StoreInst>(access) ? 1 : 0);
    const std::uint64_t extent = size_of(*array);
    const std::uint64_t size = layout.getTypeStoreSize(
        isa<LoadInst>(access) ? access->getType()
                              : access->getOperand(1 - pointer.getOperandNo())->getType());
    if (pointer->stripInBoundsConstantOffsets() == array || size > extent) continue;

    IRBuilder<> builder(access);
    Value* start = builder.CreatePtrToInt(array, builder.getInt64Ty());
    Value* address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
    Value* offset = builder.CreateSub(address, start);
    Value* is_bad = builder.CreateICmpUGT(offset, builder.getInt64(extent - size));
    // The access goes to the array's start instead, and so damages no other thread.
    pointer.set(
        builder.CreateIntToPtr(builder.CreateSelect(is_bad, start, address), pointer->getType()));
    const abi::Site site{.detail = static_cast<std::uint32_t>(extent),
                         .kind = abi::EventKind::kBadLocalIndex,
                         .size = static_cast<std::uint8_t>(size),
                         .writes = !isa<LoadInst>(access),
                         .in_whole_frame = producers::nvptx::is_whole_frame(name_of(*array))};
    Sites::raise_if(is_bad, *access, sites.add(site, *access), {offset});
  }
}

void announce_lent_arrays(Function& function, const Locals& locals, Sites& sites) {
  for (AllocaInst* array : locals.lent) {
    const auto size = static_cast<std::uint32_t>(size_of(*array));
    const std::uint64_t gap = alignTo(abi::kLocalArrayGap, array->getAlign());
    IRBuilder<> builder(array);
    AllocaInst* padded =
        builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), size + (2 * gap)));
    padded->setAlignment(array->getAlign());
    auto* start = cast<Instruction>(builder.CreatePtrAdd(padded, builder.getInt64(gap)));
    array->replaceAllUsesWith(start);
    array->eraseFromParent();

    const auto announce = [&](Instruction& place, std::uint32_t bytes) {
      Sites::raise(place, sites.add({.detail = bytes, .kind = abi::EventKind::kLocalArray}, place),
                   {start});
    };
    announce(*start->getNextNode(), size);
    for (BasicBlock& block : function) {
      if (function.hasLocalLinkage() && isa<ReturnInst>(block.getTerminator()))
        announce(*block.getTerminator(), 0);
    }
  }
}

}  // namespace anywarp::instrument
