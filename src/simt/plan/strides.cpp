#include "simt/plan/strides.h"

#include "simt/ir/data_flow.h"
#include "simt/ir/operations.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

bool is_strided(const Shape& shape) { return !shape.is_varying() && !shape.offsets.empty(); }

/// Whether `value` follows, by arithmetic alone, from a strided phi of the loop's header.
bool follows_strided_counter(const Value* value, const Loop& loop, const Plan& plan) {
  const auto is_arithmetic = [&](const Instruction& step) {
    return loop.contains(&step) && is_pure(step);
  };
  return any_of(sources_of(*value, is_arithmetic), [&](const Instruction* source) {
    return isa<PHINode>(source) && source->getParent() == loop.getHeader() &&
           is_strided(plan.shape(source));
  });
}

}  // namespace

bool counts_by_thread(const Loop& loop, const Plan& plan) {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  return any_of(exiting, [&](const BasicBlock* block) {
    return follows_strided_counter(block->getTerminator()->getOperand(0), loop, plan);
  });
}

bool sweeps_memory(const Loop& loop, const Plan& plan) {
  if (!counts_by_thread(loop, plan)) return false;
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
