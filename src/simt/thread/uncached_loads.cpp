// On a GPU, ld.cg reads the cache that all threads share, so a loop can poll with it though it is
// not volatile. Only the loads that may do so are ordered here. The others become vector accesses.
#include <llvm/IR/InstIterator.h>

#include "abi/thread_ir.h"
#include "simt/plan/polling.h"
#include "simt/thread/passes.h"

namespace anywarp::simt {

using namespace llvm;

void order_polling_loads(Function& function) {
  const auto is_uncached = [](const Instruction& instruction) {
    return isa<LoadInst>(instruction) && instruction.hasMetadata(abi::kUncached);
  };
  if (none_of(instructions(function), is_uncached)) return;
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  InstructionSet deciders;
  for (const Loop* loop : loops.getLoopsInPreorder())
    deciders.insert_range(Polling(loops, dominators).deciders(*loop));
  for (Instruction& load : instructions(function)) {
    if (is_uncached(load) && deciders.contains(&load))
      cast<LoadInst>(load).setAtomic(AtomicOrdering::Monotonic);
  }
}

}  // namespace anywarp::simt
