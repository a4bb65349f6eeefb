// A thread can only wait in the kernel's own body, so functions that may wait are always inlined.
// Inlining the others exposes uniform and strided arguments; past a budget they stay functions,
// widened once with every argument varying, which keeps compile time linear.
#include <fmt/format.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CallGraph.h>

#include "simt/ir/operations.h"
#include "simt/thread/debugging.h"
#include "simt/thread/passes.h"
#include "simt/thread/shared_callees.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

// In instructions.
constexpr unsigned kCheaperThanCall = 12;
constexpr unsigned kGrowthBudget = 1500;
constexpr unsigned kMaxFunctionSize = 1'000'000;

}  // namespace

void inline_calls(Function& kernel) {
  std::vector<Function*> callees_first;
  {
    CallGraph graph(*kernel.getParent());
    for (const CallGraphNode* node : post_order(graph[&kernel])) {
      Function* function = node->getFunction();
      if (function != nullptr && function != &kernel && !function->isDeclaration())
        callees_first.push_back(function);
    }
  }
  std::uint64_t budget = kGrowthBudget;
  for (Function* function : callees_first) {
    const std::uint64_t size = function->getInstructionCount();
    const std::uint64_t growth = size * (function->getNumUses() - 1);
    if (may_wait(*function)) {
      if (growth > kMaxFunctionSize) {
        throw LimitError(fmt::format("inlining {} would add more than {} instructions",
                                     function->getName().str(), kMaxFunctionSize));
      }
    } else if (is_built_for_debugging(*kernel.getParent())) {
      continue;
    } else if (size > kCheaperThanCall) {
      if (growth > budget) continue;
      budget -= growth;
    }
    inline_everywhere(*function);
  }
}

}  // namespace anywarp::simt
