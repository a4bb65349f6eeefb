// LLVM hoists every load that it can out of a loop. A tile that all gangs read is far more than the
// registers hold, so it would be copied to the stack and read from there. This puts such loads
// back.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include "simt/block/widen_module.h"
#include "simt/widen/gang.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

/// The user that comes first, if all are in one block of the loop.
Instruction* first_user_in(const Loop& loop, LoadInst& load) {
  Instruction* first = nullptr;
  for (User* each : load.users()) {
    auto* user = cast<Instruction>(each);
    if (isa<PHINode>(user) || !loop.contains(user) ||
        (first != nullptr && first->getParent() != user->getParent()))
      return nullptr;
    if (first == nullptr || user->comesBefore(first)) first = user;
  }
  return first;
}

void return_loads_to(const Loop& loop, const CpuCosts& cpu) {
  SmallPtrSet<const MDNode*, 4> written;
  const auto note = [&](const Instruction& write) {
    const auto* call = dyn_cast<IntrinsicInst>(&write);
    if (write.mayWriteToMemory() &&
        (call == nullptr || call->getIntrinsicID() != Intrinsic::prefetch))
      written.insert(write.getMetadata(LLVMContext::MD_tbaa));
  };
  LLVMContext& context = loop.getHeader()->getContext();
  for (const BasicBlock* block : loop.blocks()) for_each(*block, note);

  SmallVector<std::pair<LoadInst*, Instruction*>> moves;
  std::uint64_t bits = 0;
  for (Instruction& instruction : reverse(*loop.getLoopPreheader())) {
    note(instruction);
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (load == nullptr || !load->isSimple() || !load->getType()->isVectorTy()) continue;
    Instruction* user = first_user_in(loop, *load);
    const MDNode* shared = memory_tag(context, Memory::kShared);
    if (user == nullptr || load->getMetadata(LLVMContext::MD_tbaa) != shared ||
        written.contains(shared) || written.contains(memory_tag(context, Memory::kGeneric)) ||
        written.contains(nullptr))
      continue;
    moves.emplace_back(load, user);
    bits += load->getType()->getPrimitiveSizeInBits();
  }
  if (bits <= std::uint64_t{cpu.registers} / 2 * cpu.lanes * 32) return;
  for (const auto [load, user] : moves) load->moveBefore(user->getIterator());
}

}  // namespace

void return_hoisted_loads(Function& function, const CpuCosts& cpu) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (loop->isInnermost() && loop->getLoopPreheader() != nullptr) return_loads_to(*loop, cpu);
  }
}

}  // namespace anywarp::simt
