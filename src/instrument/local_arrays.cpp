// Tests each access to a local array against that array's bounds. No other thread can reach the
// array, so only an access that fails the test raises an event.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>

#include "instrument/sites.h"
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

}  // namespace

LocalAccesses find_local_accesses(Function& function) {
  LocalAccesses accesses;
  for (Instruction& instruction : function.getEntryBlock()) {
    auto* array = dyn_cast<AllocaInst>(&instruction);
    if (array == nullptr) continue;
    for (Value* address : addresses_into(*array)) {
      for (User* user : address->users()) {
        auto* access = cast<Instruction>(user);
        if (simt::address_of(*access) == address) accesses.insert({access, array});
      }
    }
  }
  return accesses;
}

void guard_local_arrays(const LocalAccesses& locals, Sites& sites) {
  for (const auto& [access, array] : locals) {
    const DataLayout& layout = access->getDataLayout();
    Use& pointer = access->getOperandUse(isa<StoreInst>(access) ? 1 : 0);
    const std::uint64_t extent = array->getAllocationSize(layout).value_or(TypeSize::getZero());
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
    // A name in PTX has no dot. What follows one was added when the function was inlined.
    const StringRef variable = array->getName().split('.').first;
    const abi::Site site{.detail = static_cast<std::uint32_t>(extent),
                         .kind = abi::EventKind::kBadLocalIndex,
                         .size = static_cast<std::uint8_t>(size),
                         .writes = !isa<LoadInst>(access),
                         .in_whole_frame = producers::nvptx::is_whole_frame(variable)};
    Sites::raise_if(is_bad, *access, sites.add(site, *access), {offset});
  }
}

}  // namespace anywarp::instrument
