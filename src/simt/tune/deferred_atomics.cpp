// When every block ends by adding to the same total, or to the same few bins, the workers spend
// their time passing those cache lines around. If nothing in the kernel could tell when such an
// atomic happens, a worker may as well do those of many blocks at once.
//
// A thread could tell from the atomic's result, by synchronising with another block, or by touching
// the same memory afterwards. So could a thread of the same block that has waited for this one, in
// whatever branch. A later block that touched it would be racing, on a GPU too.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "abi/deferred_atomics.h"
#include "abi/matrix.h"
#include "simt/ir/data_flow.h"
#include "simt/ir/operations.h"
#include "simt/plan/polling.h"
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

/// A block that polls may be put aside and go on with another worker, even if what it polls is its
/// own shared memory.
bool may_change_worker(Function& kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  return any_of(instructions(kernel), [&](const Instruction& instruction) {
    return observes_progress(instruction) && loops[instruction.getParent()] != nullptr;
  });
}

/// Whether one thread of a block may learn here how far another has come.
bool may_show_progress(const Instruction& instruction) {
  return barrier_op(instruction) || warp_op(instruction) ||
         (instruction.isAtomic() && !reaches_global_memory(instruction));
}

/// Whether a thread may come from one of the `starts` to an instruction that passes the test.
bool leads_to(ArrayRef<const Instruction*> starts, InstructionTest test) {
  SmallSetVector<const BasicBlock*, 16> after;
  for (const Instruction* start : starts) {
    if (std::any_of(start->getIterator(), start->getParent()->end(), test)) return true;
    after.insert_range(successors(start->getParent()));
  }
  for (std::size_t next = 0; next < after.size(); ++next) {
    if (any_of(*after[next], test)) return true;
    after.insert_range(successors(after[next]));
  }
  return false;
}

}  // namespace

void mark_deferred_atomics(Function& kernel, bool flushes_subnormals) {
  if (any_of(instructions(kernel), may_synchronise) || may_change_worker(kernel)) return;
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

  const SmallPtrSet<const Instruction*, 4> deferred(from_range, atomics);
  SmallVector<const Instruction*> starts(atomics.begin(), atomics.end());
  if (leads_to(starts, may_show_progress))
    append_range(starts,
                 make_pointer_range(make_filter_range(instructions(kernel), may_show_progress)));
  const auto could_tell = [&](const Instruction& later) {
    return reaches_global_memory(later) && !deferred.contains(&later);
  };
  if (leads_to(starts, could_tell)) return;
  LLVMContext& context = kernel.getContext();
  for (AtomicRMWInst* atomic : atomics) {
    const auto op =
        static_cast<std::uint32_t>(deferred_op(*atomic).value_or(abi::DeferredOp::kAdd));
    atomic->setMetadata(kDeferred, MDNode::get(context, ConstantAsMetadata::get(ConstantInt::get(
                                                            Type::getInt32Ty(context), op))));
  }
}

}  // namespace anywarp::simt
