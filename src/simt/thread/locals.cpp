// Places the threads' local arrays in the block's state.
//
// An array whose address is only used to reach its own elements is interleaved by lane, so that
// `a[k]` with a uniform k is one vector access. Any other stays contiguous for each thread, because
// a generic pointer is a host address.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>

#include "simt/ir/operations.h"
#include "simt/thread/passes.h"
#include "support/internal_error.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

std::uint64_t size_of(const AllocaInst& array) {
  return array.getAllocationSize(array.getDataLayout()).value_or(TypeSize::getZero());
}

bool passes_address_on(const Use& use) {
  const auto* user = cast<Instruction>(use.getUser());
  if (isa<GetElementPtrInst>(user) || user->getOpcode() == Instruction::Sub)
    return use.getOperandNo() == 0;
  return isa<PtrToIntInst, IntToPtrInst, PHINode, SelectInst, FreezeInst>(user) ||
         user->getOpcode() == Instruction::Add || user->getOpcode() == Instruction::Or;
}

/// The address operands of every access to `array`, unless its address goes anywhere else.
std::optional<SmallVector<Use*>> private_accesses(AllocaInst& array) {
  SmallVector<Use*> accesses;
  SetVector<Value*> addresses;
  addresses.insert(&array);
  for (std::size_t next = 0; next < addresses.size(); ++next) {
    for (Use& use : addresses[next]->uses()) {
      User* user = use.getUser();
      if (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1)) {
        accesses.push_back(&use);
      } else if (passes_address_on(use)) {
        addresses.insert(user);
      } else if (!isa<ICmpInst>(user) && !is_call_to(*user, abi::kRequireAligned)) {
        return std::nullopt;
      }
    }
  }
  const auto is_ours = [&](const Use& use) { return addresses.contains(use.get()); };
  for (Value* address : addresses) {
    const auto* merge = cast<Instruction>(address);
    if (isa<PHINode>(merge) && !all_of(merge->operands(), is_ours)) return std::nullopt;
    if (isa<SelectInst>(merge) && !all_of(drop_begin(merge->operands()), is_ours))
      return std::nullopt;
  }
  return accesses;
}

void replace_by_address(AllocaInst& array, IRBuilderBase& builder, Value* address) {
  array.replaceAllUsesWith(builder.CreateIntToPtr(address, array.getType()));
  array.eraseFromParent();
}

Value* thread_index(IRBuilderBase& builder) {
  return builder.CreateZExt(call_getter(builder, abi::kThread, builder.getInt32Ty()),
                            builder.getInt64Ty());
}

/// The array keeps a made-up address, clear of all others, which each access translates.
void interleave(AllocaInst& array, ArrayRef<Use*> accesses, const Target& target, Arena& state) {
  // Accesses are naturally aligned, so none straddles two granules of the largest one's size.
  std::uint64_t granule = 1;
  for (const Use* access : accesses) {
    granule = std::max<std::uint64_t>(
        granule, array.getDataLayout().getTypeStoreSize(getLoadStoreType(access->getUser())));
  }
  const std::uint64_t bytes = alignTo(size_of(array), granule);
  const std::uint64_t start =
      state.allocate(bytes * target.padded_threads(),
                     std::max<std::uint64_t>(kCacheLine, array.getAlign().value()));
  const std::uint64_t made_up = abi::kArenaAlignment + start;

  for (Use* access : accesses) {
    IRBuilder<> builder(cast<Instruction>(access->getUser()));
    const auto scaled = [&](Value* value, std::uint64_t by) {
      return builder.CreateMul(value, builder.getInt64(by));
    };
    Value* offset = builder.CreateSub(builder.CreatePtrToInt(access->get(), builder.getInt64Ty()),
                                      builder.getInt64(made_up));
    Value* thread = thread_index(builder);
    Value* address = builder.CreateAdd(call_getter(builder, kState, builder.getInt64Ty()),
                                       builder.getInt64(start));
    address = builder.CreateAdd(
        address, scaled(builder.CreateAnd(thread, -std::uint64_t{target.width}), bytes));
    address =
        builder.CreateAdd(address, scaled(builder.CreateAnd(thread, target.width - 1), granule));
    if (array.getDataLayout().getTypeStoreSize(getLoadStoreType(access->getUser())) < granule) {
      address = builder.CreateAdd(address, builder.CreateAnd(offset, granule - 1));
      offset = builder.CreateAnd(offset, -granule);
    }
    address = builder.CreateAdd(address, scaled(offset, target.width));
    access->set(builder.CreateIntToPtr(address, builder.getPtrTy(abi::kLocalSpace)));
  }
  IRBuilder<> builder(&array);
  replace_by_address(array, builder, builder.getInt64(made_up));
}

}  // namespace

void place_locals(Module& module, const Target& target, Arena frame, Arena& state) {
  support::ensure(target.width != 0, "the width is chosen before locals are interleaved by lane");
  std::vector<AllocaInst*> arrays;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      if (auto* array = dyn_cast<AllocaInst>(&instruction)) arrays.push_back(array);
    }
  }
  // No function recurses any more, so each array needs one place.
  std::uint64_t alignment = kCacheLine;
  for (AllocaInst* array : arrays) {
    if (const auto accesses = target.analyses ? private_accesses(*array) : std::nullopt) {
      interleave(*array, *accesses, target, state);
      continue;
    }
    alignment = std::max(alignment, array->getAlign().value());
    IRBuilder<> builder(array);
    // Programs read an array of floats as vectors, and trust it to start where one may.
    const std::uint64_t unit =
        std::max<std::uint64_t>(array->getAlign().value(), abi::kMostAlignment);
    Value* offset = builder.getInt64(frame.allocate(size_of(*array), unit));
    replace_by_address(*array, builder,
                       builder.CreateAdd(call_getter(builder, kFrame, offset->getType()), offset));
  }

  // An odd stride spreads the threads' frames over the cache's sets.
  const std::uint64_t stride = frame.size() == 0 ? 0 : alignTo(frame.size(), alignment) | alignment;
  const std::uint64_t bytes = stride * target.padded_threads();
  const std::uint64_t start = state.allocate(bytes, alignment);
  const auto first_frame = [&](IRBuilderBase& builder) {
    return builder.CreateAdd(call_getter(builder, kState, builder.getInt64Ty()),
                             builder.getInt64(start));
  };
  replace_calls(module, kFrame, [&](IRBuilderBase& builder, CallInst&) {
    return builder.CreateAdd(first_frame(builder),
                             builder.CreateMul(thread_index(builder), builder.getInt64(stride)));
  });
  replace_calls(module, abi::kIsLocal, [&](IRBuilderBase& builder, CallInst& call) {
    return builder.CreateICmpULT(builder.CreateSub(call.getArgOperand(0), first_frame(builder)),
                                 builder.getInt64(bytes));
  });
}

}  // namespace anywarp::simt
