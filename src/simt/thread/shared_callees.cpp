#include "simt/thread/shared_callees.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "simt/ir/operations.h"
#include "simt/plan/polling.h"
#include "simt/thread/debugging.h"
#include "support/internal_error.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

// In instructions.
constexpr double kMostCopied = 10'000;
constexpr unsigned kCheaperThanFrames = 60;

struct WaitingFunctions {
  std::vector<Function*> callees_first;
  double copied = 0;  ///< what inlining them all would add
};

WaitingFunctions find_waiting_functions(Function& kernel) {
  WaitingFunctions found;
  DenseMap<const Function*, double> inlined_sizes;
  CallGraph graph(*kernel.getParent());
  for (auto component = scc_begin(graph[&kernel]); !component.isAtEnd(); ++component) {
    double own = 0;
    double called = 0;
    bool waits = false;
    SmallVector<Function*> members;
    for (const CallGraphNode* node : *component) {
      Function* function = node->getFunction();
      if (function == nullptr || function->isDeclaration()) continue;
      members.push_back(function);
      own += function->getInstructionCount();
      waits = waits || may_wait(*function);
      for (const auto& [call, callee] : *node)
        called += inlined_sizes.lookup(callee->getFunction());
    }
    if (!waits && called == 0) continue;
    found.copied -= own;
    for (Function* function : members) {
      inlined_sizes[function] = own + called;
      if (function != &kernel) found.callees_first.push_back(function);
    }
  }
  found.copied += inlined_sizes.lookup(&kernel);
  return found;
}

Function* move_body_out(Function& kernel) {
  Function* body = Function::Create(kernel.getFunctionType(), GlobalValue::InternalLinkage, "body",
                                    kernel.getParent());
  body->splice(body->end(), &kernel);
  IRBuilder<> builder(BasicBlock::Create(kernel.getContext(), "entry", &kernel));
  if (DISubprogram* scope = kernel.getSubprogram()) {
    body->setSubprogram(scope);
    kernel.setSubprogram(MDNode::replaceWithDistinct(scope->clone()));
    builder.SetCurrentDebugLocation(
        DILocation::get(kernel.getContext(), 0, 0, kernel.getSubprogram()));
  }
  builder.CreateCall(body);
  builder.CreateRetVoid();
  return body;
}

}  // namespace

bool may_wait(const Function& function) {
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
    if (!result.isSuccess()) throw support::InternalError(result.getFailureReason());
  }
  callee.eraseFromParent();
}

std::vector<Function*> choose_shared_callees(Function& kernel) {
  const WaitingFunctions waiting = find_waiting_functions(kernel);
  if (waiting.copied <= kMostCopied || is_built_for_debugging(*kernel.getParent())) return {};
  std::vector<Function*> shared;
  for (Function* function : waiting.callees_first) {
    const auto calls_itself = [&](const User* call) {
      return cast<CallInst>(call)->getFunction() == function;
    };
    if (none_of(function->users(), calls_itself) &&
        (function->hasOneUse() || function->getInstructionCount() <= kCheaperThanFrames)) {
      inline_everywhere(*function);
    } else {
      shared.push_back(function);
    }
  }
  shared.push_back(move_body_out(kernel));
  return shared;
}

}  // namespace anywarp::simt
