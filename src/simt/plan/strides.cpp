#include "simt/plan/strides.h"

#include <llvm/ADT/SetVector.h>

#include "simt/ir/operations.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

bool is_strided(const Shape& shape) { return !shape.is_varying() && !shape.offsets.empty(); }

/// Whether `value` follows, by arithmetic alone, from a strided phi of the loop's header.
bool follows_strided_counter(const Value* value, const Loop& loop, const Plan& plan) {
  SetVector<const Value*> inputs;
  inputs.insert(value);
  for (std::size_t next = 0; next < inputs.size(); ++next) {
    const auto* input = dyn_cast<Instruction>(inputs[next]);
    if (input == nullptr || !loop.contains(input)) continue;
    if (isa<PHINode>(input) && input->getParent() == loop.getHeader() &&
        is_strided(plan.shape(input)))
      return true;
    if (is_pure(*input)) inputs.insert_range(input->operand_values());
  }
  return false;
}

}  // namespace

bool sweeps_memory(const Loop& loop, const Plan& plan) {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  const bool counts_by_thread = any_of(exiting, [&](const BasicBlock* block) {
    return follows_strided_counter(block->getTerminator()->getOperand(0), loop, plan);
  });
  if (!counts_by_thread) return false;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& access : *block) {
      const Value* address = address_of(access);
      if (address == nullptr || !is_strided(plan.shape(address))) continue;
      const unsigned space = space_of(access);
      if (space != abi::kSharedSpace && space != abi::kLocalSpace &&
          follows_strided_counter(address, loop, plan))
        return true;
    }
  }
  return false;
}

}  // namespace anywarp::simt
