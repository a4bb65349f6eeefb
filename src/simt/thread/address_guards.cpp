// A kernel that is given a pointer to plain host memory must fault if it uses it, as on a GPU. Yet
// it may well store the pointer, compare it or subtract it, so the value has to stay as it is.
//
// Such a launch therefore gets code of its own, in which each access first tests its address.
// Those within the devices' own addresses pass at once, and the device is asked about the rest.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "abi/matrix.h"
#include "abi/pending_copies.h"
#include "simt/ir/operations.h"
#include "simt/thread/passes.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

void ask_device(IRBuilderBase& builder, Value* address) {
  Type* i32 = builder.getInt32Ty();
  Type* i64 = builder.getInt64Ty();
  const FunctionCallee service = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      std::string(abi::kServicePrefix) + abi::kCheckAddressService, builder.getVoidTy(), i64, i32,
      i64);
  builder.CreateCall(service, {call_getter(builder, abi::kContext, i64),
                               call_getter(builder, abi::kThread, i32), address});
}

void guard_pointer(Instruction& access, Value* pointer) {
  const unsigned space = pointer->getType()->getPointerAddressSpace();
  if (space == abi::kSharedSpace || space == abi::kLocalSpace) return;
  IRBuilder<> builder(&access);
  Type* i64 = builder.getInt64Ty();
  const auto from_context = [&](std::size_t offset) {
    Value* place =
        builder.CreateAdd(call_getter(builder, abi::kContext, i64), builder.getInt64(offset));
    return builder.CreateLoad(i64,
                              builder.CreateIntToPtr(place, builder.getPtrTy(abi::kReadOnlySpace)));
  };
  Value* address = builder.CreatePtrToInt(pointer, i64);
  Value* offset =
      builder.CreateSub(address, from_context(offsetof(abi::BlockContext, own_addresses)));
  Value* is_foreign =
      builder.CreateICmpUGE(offset, from_context(offsetof(abi::BlockContext, own_address_bytes)));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      is_foreign, &access, false, MDBuilder(access.getContext()).createUnlikelyBranchWeights()));
  builder.SetCurrentDebugLocation(access.getDebugLoc());
  ask_device(builder, address);
}

/// The operand that is in memory has the first argument. No branch may come before the call.
void guard_matrix(CallInst& call, const abi::MatrixOp& op) {
  if (op.result.place != abi::MatrixPlace::kStrided && op.a.place != abi::MatrixPlace::kStrided)
    return;
  IRBuilder<> builder(&call);
  ask_device(builder, call.getArgOperand(0));
}

/// A source of which nothing is read may be any address.
void guard_source_of_copy(CallInst& start) {
  IRBuilder<> builder(&start);
  Value* source = builder.CreateSelect(builder.CreateIsNull(start.getArgOperand(3)),
                                       call_getter(builder, abi::kShared, builder.getInt64Ty()),
                                       start.getArgOperand(2));
  guard_pointer(start, builder.CreateIntToPtr(source, builder.getPtrTy()));
}

}  // namespace

void guard_addresses(Function& function) {
  const SmallVector<Instruction*> all(make_pointer_range(instructions(function)));
  for (Instruction* access : all) {
    if (is_block_constant(*access) || access->hasMetadata(abi::kInternal)) continue;
    if (const auto op = matrix_op(*access)) {
      guard_matrix(*cast<CallInst>(access), *op);
    } else if (is_call_to(*access, std::string(abi::kGangServicePrefix) + abi::kStartCopyService)) {
      guard_source_of_copy(*cast<CallInst>(access));
    } else if (auto* bulk = dyn_cast<MemIntrinsic>(access)) {
      guard_pointer(*bulk, bulk->getRawDest());
      if (auto* copy = dyn_cast<MemTransferInst>(bulk)) guard_pointer(*copy, copy->getRawSource());
    } else if (const Value* pointer = address_of(*access)) {
      guard_pointer(*access, const_cast<Value*>(pointer));
    }
  }
}

}  // namespace anywarp::simt
