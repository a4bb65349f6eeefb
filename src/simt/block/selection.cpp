// Last touches that steer LLVM's choice of instructions, where it would choose badly.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "simt/block/widen_module.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

/// Where other lanes' memory may be rewritten, the widener loads a vector, blends it and stores it
/// whole. LLVM would fold those three into a masked store, which takes some CPUs without mask
/// registers ten times as long. It leaves them alone if the load is volatile.
void keep_blend(const StoreInst& store) {
  const auto* blend = dyn_cast<SelectInst>(store.getValueOperand());
  if (blend == nullptr || !blend->getCondition()->getType()->isVectorTy()) return;
  for (Value* choice : drop_begin(blend->operands())) {
    auto* old = dyn_cast<LoadInst>(choice);
    if (old != nullptr && old->getPointerOperand() == store.getPointerOperand())
      old->setVolatile(true);
  }
}

/// LLVM has made the indices 64 bits wide. That takes twice as many gather instructions, unless the
/// code generator sees them extended in the gather's own basic block.
void narrow_indices(IntrinsicInst& gather) {
  const auto* addresses = dyn_cast<GetElementPtrInst>(gather.getArgOperand(0));
  if (addresses == nullptr || addresses->getNumIndices() != 1) return;
  const auto* extension = dyn_cast<CastInst>(addresses->getOperand(1));
  if (!isa_and_present<SExtInst, ZExtInst>(extension)) return;
  IRBuilder<> builder(&gather);
  const bool is_signed = isa<SExtInst>(extension) || extension->hasNonNeg();
  Value* indices = builder.CreateIntCast(extension->getOperand(0), extension->getType(), is_signed);
  gather.setArgOperand(
      0, builder.CreateGEP(addresses->getSourceElementType(), addresses->getOperand(0), indices));
}

}  // namespace

void steer_selection(Function& function, const CpuCosts& cpu) {
  for (Instruction& instruction : instructions(function)) {
    if (const auto* store = dyn_cast<StoreInst>(&instruction);
        store != nullptr && !cpu.has_mask_registers)
      keep_blend(*store);
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction);
        call != nullptr && call->getIntrinsicID() == Intrinsic::masked_gather)
      narrow_indices(*call);
  }
}

}  // namespace anywarp::simt
