// A thread can only wait in the kernel's own body, so functions that may wait are always inlined.
// Inlining the others exposes uniform and strided arguments; past a budget they stay functions,
// widened once with every argument varying, which keeps compile time linear.
#include <fmt/format.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "simt/debugging.h"
#include "simt/operations.h"
#include "simt/passes.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

// In instructions.
constexpr unsigned kCheaperThanCall = 12;
constexpr unsigned kGrowthBudget = 1500;
constexpr unsigned kMaxFunctionSize = 1'000'000;

bool must_be_inlined(const Function& function) {
  return any_of(instructions(function), [](const Instruction& instruction) {
    return barrier_op(instruction) || warp_op(instruction) || needs_lockstep(instruction) ||
           observes_progress(instruction) || is_call_to(instruction, abi::kExit);
  });
}

void inline_everywhere(Function& callee) {
  for (User* user : SmallVector<User*>(callee.users())) {
    InlineFunctionInfo info;
    const InlineResult result =
        InlineFunction(*cast<CallInst>(user), info, false, nullptr, /*InsertLifetime=*/false);
    if (!result.isSuccess()) throw std::logic_error(result.getFailureReason());
  }
  callee.eraseFromParent();
}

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
    if (must_be_inlined(*function)) {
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
