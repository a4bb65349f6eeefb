// When every block ends by adding to the same total, or to the same few bins, the workers spend
// their time passing those cache lines around. If nothing in the kernel could tell when such an
// atomic happens, a worker may as well do those of many blocks at once.
//
// A thread could tell from the atomic's result, by synchronising with another block, or by touching
// the same memory afterwards. A later block that touched it would be racing, on a GPU too.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "abi/deferred_atomics.h"
#include "abi/matrix.h"
#include "simt/ir/data_flow.h"
#include "simt/ir/operations.h"
#include "simt/tune/passes.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

std::optional<abi::DeferredOp> deferred_op(const AtomicRMWInst& atomic) {
  using enum abi::DeferredOp;
  constexpr std::pair<AtomicRMWInst::BinOp, abi::DeferredOp> kOps[] = {
      {AtomicRMWInst::Add, kAdd},
      {AtomicRMWInst::And, kAnd},
      {AtomicRMWInst::Or, kOr},
      {AtomicRMWInst::Xor, kXor},
      {AtomicRMWInst::Min, kMin},
      {AtomicRMWInst::Max, kMax},
      {AtomicRMWInst::UMin, kMinUnsigned},
      {AtomicRMWInst::UMax, kMaxUnsigned},
      {AtomicRMWInst::FAdd, kAddFloat}};
  for (const auto& [operation, op] : kOps) {
    if (operation == atomic.getOperation()) return op;
  }
  return std::nullopt;
}

/// Whether the address follows from the arguments and the thread's index alone.
bool is_same_in_every_block(const Instruction& atomic) {
  constexpr std::size_t kMaxSources = 32;
  const auto is_step = [](const Instruction& step) { return is_pure(step) || isa<PHINode>(step); };
  const InstructionSet sources = sources_of(*address_of(atomic), is_step, kMaxSources);
  return sources.size() <= kMaxSources && all_of(sources, [&](const Instruction* source) {
           return is_step(*source) || is_call_to(*source, abi::kThread) ||
                  (is_block_constant(*source) && !offset_in(abi::kContext, *source));
         });
}

bool reaches_global_memory(const Instruction& access) {
  if (isa<MemIntrinsic>(access)) return true;
  if (const auto* call = dyn_cast<CallInst>(&access)) return call->hasFnAttr(abi::kMatrixAttribute);
  return address_of(access) != nullptr &&
         (space_of(access) == abi::kGlobalSpace || space_of(access) == abi::kGenericSpace);
}

bool may_synchronise(const Instruction& instruction) {
  if (const auto* call = dyn_cast<CallInst>(&instruction)) {
    const Function& callee = *call->getCalledFunction();
    return !callee.isDeclaration() || callee.getName().starts_with(abi::kServicePrefix);
  }
  if (isa<FenceInst>(instruction)) return true;
  if (!instruction.isAtomic() || !reaches_global_memory(instruction)) return false;
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  return update == nullptr || !update->use_empty() ||
         update->getOrdering() != AtomicOrdering::Monotonic;
}

}  // namespace

void mark_deferred_atomics(Function& kernel, bool flushes_subnormals) {
  if (any_of(instructions(kernel), may_synchronise)) return;
  SmallSetVector<AtomicRMWInst*, 4> atomics;
  for (Instruction& instruction : instructions(kernel)) {
    auto* atomic = dyn_cast<AtomicRMWInst>(&instruction);
    if (atomic == nullptr || space_of(*atomic) != abi::kGlobalSpace || !deferred_op(*atomic) ||
        !is_same_in_every_block(*atomic))
      continue;
    // The device keeps the order of atomics on one address, but not of those that only overlap.
    const std::uint64_t size = access_size(*atomic);
    if ((size == 4 || size == 8) && (atomics.empty() || size == access_size(*atomics.front())) &&
        !(flushes_subnormals && atomic->isFloatingPointOperation()))
      atomics.insert(atomic);
  }

  const auto could_tell = [&](Instruction& later) {
    return reaches_global_memory(later) && !atomics.contains(dyn_cast<AtomicRMWInst>(&later));
  };
  SmallSetVector<BasicBlock*, 16> after;
  for (AtomicRMWInst* atomic : atomics) {
    if (std::any_of(atomic->getIterator(), atomic->getParent()->end(), could_tell)) return;
    after.insert_range(successors(atomic->getParent()));
  }
  for (std::size_t next = 0; next < after.size(); ++next) {
    if (any_of(*after[next], could_tell)) return;
    after.insert_range(successors(after[next]));
  }
  LLVMContext& context = kernel.getContext();
  for (AtomicRMWInst* atomic : atomics) {
    const auto op =
        static_cast<std::uint32_t>(deferred_op(*atomic).value_or(abi::DeferredOp::kAdd));
    atomic->setMetadata(kDeferred, MDNode::get(context, ConstantAsMetadata::get(ConstantInt::get(
                                                            Type::getInt32Ty(context), op))));
  }
}

}  // namespace anywarp::simt
