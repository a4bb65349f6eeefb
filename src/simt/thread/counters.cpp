// A loop around barriers often steps an index that starts differently in each thread. Written as
// that start plus a counter, only the counter changes, and it is the same for the whole block.
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

#include "simt/ir/operations.h"
#include "simt/thread/passes.h"

namespace anywarp::simt {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

void split_counter(PHINode& phi, const Loop& loop) {
  Value* start = phi.getIncomingValueForBlock(loop.getLoopPreheader());
  auto* next = dyn_cast<Instruction>(phi.getIncomingValueForBlock(loop.getLoopLatch()));
  Value* step = nullptr;
  if (next == nullptr || !match(next, m_c_Add(m_Specific(&phi), m_Value(step))) ||
      !loop.isLoopInvariant(step) || !is_fixed_for_block(*step) || is_fixed_for_block(*start))
    return;
  IRBuilder<> builder(&phi);
  PHINode* counter = builder.CreatePHI(phi.getType(), 2);
  builder.SetInsertPoint(next);
  Value* stepped = builder.CreateAdd(counter, step);
  counter->addIncoming(Constant::getNullValue(phi.getType()), loop.getLoopPreheader());
  counter->addIncoming(stepped, loop.getLoopLatch());
  if (!next->hasOneUse()) next->replaceAllUsesWith(builder.CreateAdd(start, stepped));
  builder.SetInsertPoint(loop.getHeader()->getFirstInsertionPt());
  phi.replaceAllUsesWith(builder.CreateAdd(start, counter));
  phi.eraseFromParent();
  next->eraseFromParent();
}

}  // namespace

void split_counters(Function& kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  const auto has_barrier = [](const BasicBlock* block) {
    return any_of(*block, [](const Instruction& call) { return barrier_op(call).has_value(); });
  };
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (none_of(loop->blocks(), has_barrier)) continue;
    for (PHINode& phi : make_early_inc_range(loop->getHeader()->phis())) split_counter(phi, *loop);
  }
}

}  // namespace anywarp::simt
