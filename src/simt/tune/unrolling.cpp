// Reductions, scans and sorting networks step through strides 1, 2, 4 and so on, up to the block's
// size. `shared[thread ^ stride]` is a gather while the stride is a variable, and a load and a
// shuffle once it is a constant.
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "simt/tune/passes.h"
#include "simt/tune/ranges.h"

namespace anywarp::simt {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

bool steps_geometrically(const Loop& loop) {
  const BasicBlock* latch = loop.getLoopLatch();
  return latch != nullptr && any_of(loop.getHeader()->phis(), [&](const PHINode& phi) {
           const auto* step = dyn_cast<BinaryOperator>(phi.getIncomingValueForBlock(latch));
           return step != nullptr && (step->isShift() || step->isIntDivRem()) &&
                  match(step, m_BinOp(m_Specific(&phi), m_ConstantInt()));
         });
}

}  // namespace

void mark_loops_to_unroll(Function& kernel) {
  constexpr std::size_t kMostInstructions = 3000;
  constexpr unsigned kMostSteps = 12;
  Ranges ranges(kernel);
  std::size_t total = kernel.getInstructionCount();
  for (Loop* loop : ranges.loops().getLoopsInPreorder()) {
    if (!steps_geometrically(*loop)) continue;
    const unsigned steps = ranges.evolution().getSmallConstantTripCount(loop);
    std::size_t size = 0;
    for (const BasicBlock* block : loop->blocks()) size += block->size();
    if (steps == 0 || steps > kMostSteps || total + (size * (steps - 1)) > kMostInstructions)
      continue;
    total += size * (steps - 1);
    LLVMContext& context = kernel.getContext();
    loop->setLoopID(makePostTransformationMetadata(
        context, loop->getLoopID(), {},
        {MDNode::get(context, MDString::get(context, "llvm.loop.unroll.full"))}));
  }
}

}  // namespace anywarp::simt
