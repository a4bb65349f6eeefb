#include "simt/plan/strides.h"

#include <llvm/IR/PatternMatch.h>

#include "simt/ir/data_flow.h"
#include "simt/ir/operations.h"

namespace anywarp::simt {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

bool is_strided(const Shape& shape) { return !shape.is_varying() && !shape.offsets.empty(); }

using CounterTest = function_ref<bool(const PHINode&)>;

/// Whether `value` follows, by arithmetic alone, from such a phi of the loop's header.
bool follows_counter(const Value* value, const Loop& loop, CounterTest is_counter) {
  const auto is_arithmetic = [&](const Instruction& step) {
    return loop.contains(&step) && is_pure(step);
  };
  return any_of(sources_of(*value, is_arithmetic), [&](const Instruction* source) {
    const auto* phi = dyn_cast<PHINode>(source);
    return phi != nullptr && phi->getParent() == loop.getHeader() && is_counter(*phi);
  });
}

bool ends_by(const Loop& loop, CounterTest is_counter) {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  return any_of(exiting, [&](const BasicBlock* block) {
    return follows_counter(block->getTerminator()->getOperand(0), loop, is_counter);
  });
}

/// As in `for (base = blockIdx.x * blockDim.x; ...; base += gridDim.x * blockDim.x)`, which is how
/// a grid-stride loop is written if whole warps have to stay in it.
bool leaps_by_block(const PHINode& counter, const Loop& loop) {
  constexpr std::size_t kMaxSources = 16;
  const Value* step = nullptr;
  if (!match(counter.getIncomingValueForBlock(loop.getLoopLatch()),
             m_c_Add(m_Specific(&counter), m_Value(step))))
    return false;
  const auto* constant = dyn_cast<ConstantInt>(step);
  const Value* start = counter.getIncomingValueForBlock(loop.getLoopPreheader());
  return (constant == nullptr || constant->getValue().sgt(abi::kWarpSize)) &&
         any_of(sources_of(*start, is_pure, kMaxSources), [](const Instruction* source) {
           return offset_in(abi::kContext, *source) ==
                  std::int64_t{offsetof(abi::BlockContext, block_index)};
         });
}

}  // namespace

bool counts_by_thread(const Loop& loop, const Plan& plan) {
  return ends_by(loop, [&](const PHINode& phi) { return is_strided(plan.shape(&phi)); });
}

bool sweeps_memory(const Loop& loop, const Plan& plan) {
  const auto sweeps = [&](const PHINode& phi) {
    return is_strided(plan.shape(&phi)) ||
           (plan.shape(&phi).is_uniform() && leaps_by_block(phi, loop));
  };
  if (!ends_by(loop, sweeps)) return false;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& access : *block) {
      const Value* address = address_of(access);
      if (address == nullptr || !is_strided(plan.shape(address))) continue;
      const unsigned space = space_of(access);
      if (space != abi::kSharedSpace && space != abi::kLocalSpace &&
          follows_counter(address, loop, sweeps))
        return true;
    }
  }
  return false;
}

}  // namespace anywarp::simt
