// Finds the loops that wait on a plain variable, as in `while (*flag == 0) {}`.
//
// A compiler may read such a variable once and then loop for ever, so this is a bug even if another
// thread sets the flag. A normal run never leaves the loop to let that thread run. Here the loop is
// made to sleep, so that the checker either sees the write, which races, or sees that none comes.
#include "instrument/sites.h"
#include "simt/ir/data_flow.h"
#include "simt/ir/operations.h"

namespace anywarp::instrument {

using namespace llvm;

namespace {

bool changes_nothing(const Instruction& instruction) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) return load->isSimple();
  return !instruction.mayHaveSideEffects() || isa<FenceInst>(instruction) ||
         simt::is_call_to(instruction, abi::kSleep);
}

/// The loop's instructions that its branches depend on. Nothing if the loop may end by itself,
/// because it writes, or because one of those carries a value from round to round.
std::optional<simt::InstructionSet> inputs_of_spin(const Loop& loop) {
  const auto is_inside = [&](const Instruction& value) { return loop.contains(&value); };
  if (!loop.isInnermost() || !all_of(loop.blocks(), [](const BasicBlock* block) {
        return all_of(*block, changes_nothing);
      }))
    return std::nullopt;
  simt::InstructionSet inputs;
  for (const BasicBlock* block : loop.blocks())
    inputs.insert_range(simt::sources_of(*block->getTerminator(), is_inside));
  inputs.remove_if([&](const Instruction* input) { return !is_inside(*input); });
  for (const PHINode& phi : loop.getHeader()->phis()) {
    const auto feeds_itself = [&](const Value* next) {
      return simt::sources_of(*next, is_inside).contains(&phi);
    };
    if (inputs.contains(&phi) && any_of(phi.operand_values(), feeds_itself)) return std::nullopt;
  }
  return inputs;
}

}  // namespace

void announce_spins(Function& function, Sites& sites) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    const std::optional<simt::InstructionSet> inputs = inputs_of_spin(*loop);
    if (!inputs) continue;
    Instruction& place = *loop->getHeader()->getTerminator();
    const auto* read = find_if(*inputs, IsaPred<LoadInst>);
    Sites::raise(
        place, sites.add({.kind = abi::EventKind::kSpin}, read != inputs->end() ? **read : place));
    IRBuilder<> builder(&place);
    auto* sleep = cast<Function>(
        function.getParent()->getOrInsertFunction(abi::kSleep, builder.getVoidTy()).getCallee());
    sleep->setConvergent();
    sleep->setDoesNotThrow();
    builder.CreateCall(sleep);
  }
}

}  // namespace anywarp::instrument
