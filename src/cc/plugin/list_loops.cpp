#include "cc/plugin/list_loops.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "simt/ir/dependents.h"

namespace anywarp::cc {
namespace {

bool is_thread_index(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::nvvm_read_ptx_sreg_tid_x;
}

}  // namespace

void keep_list_loops_rolled(llvm::Function& function, const llvm::LoopInfo& loops) {
  llvm::SmallVector<const llvm::Value*> indices;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (is_thread_index(instruction)) indices.push_back(&instruction);
  }
  const auto from_own_memory = simt::loaded_by(indices);

  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    const llvm::BasicBlock* latch = loop->getLoopLatch();
    // A pragma is obeyed.
    if (latch == nullptr || !from_own_memory.contains(latch->getTerminator()) ||
        llvm::hasUnrollTransformation(loop) != llvm::TM_Unspecified)
      continue;
    llvm::LLVMContext& context = function.getContext();
    loop->setLoopID(llvm::makePostTransformationMetadata(
        context, loop->getLoopID(), {},
        {llvm::MDNode::get(context,
                           llvm::MDString::get(context, "llvm.loop.unroll.runtime.disable"))}));
  }
}

}  // namespace anywarp::cc
