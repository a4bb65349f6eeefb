#include "explain/repeats.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>

#include <algorithm>

namespace anywarp::explain {

using namespace llvm;

namespace {

/// What a loop is taken to count to when its bound is known only at run time.
constexpr double kAssumedBound = 100;
/// A loop that takes long steps has a bound to match.
constexpr double kFewestAssumedTrips = 8;
/// This keeps any nest of loops far from overflow.
constexpr double kMostRepeats = 1e30;

/// Of the counter in the loop's test. A loop that was unrolled 8 times counts in eights.
double step_of_counter(const Loop& loop, ScalarEvolution& evolution) {
  ICmpInst* test = loop.getLatchCmpInst();
  if (test == nullptr) return 1;
  for (Value* operand : test->operand_values()) {
    const auto* counter = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(operand));
    if (counter == nullptr || counter->getLoop() != &loop) continue;
    if (const auto* step = dyn_cast<SCEVConstant>(counter->getStepRecurrence(evolution)))
      return std::max(1.0, step->getAPInt().abs().roundToDouble());
  }
  return 1;
}

double guess_trips(const Loop& loop, ScalarEvolution& evolution) {
  if (const unsigned exact = evolution.getSmallConstantTripCount(&loop)) return exact;
  const double assumed =
      std::max(kFewestAssumedTrips, kAssumedBound / step_of_counter(loop, evolution));
  const unsigned most = evolution.getSmallConstantMaxTripCount(&loop);
  return most == 0 ? assumed : std::min<double>(assumed, most);
}

}  // namespace

std::vector<double> guess_repeats(const simt::Flow& flow) {
  Function& function = *flow.block(0).getParent();
  // The flow has these two as well, but LLVM's analysis wants ones that it could change.
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  const TargetLibraryInfoImpl no_library(function.getParent()->getTargetTriple());
  TargetLibraryInfo library(no_library);
  AssumptionCache assumptions(function);
  ScalarEvolution evolution(function, library, assumptions, dominators, loops);

  DenseMap<const Loop*, double> of_loop{{nullptr, 1}};
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    const double around = of_loop.at(loop->getParentLoop());
    of_loop[loop] = std::min(kMostRepeats, around * guess_trips(*loop, evolution));
  }
  std::vector<double> repeats(flow.size());
  for (simt::Node node = 0; node < flow.size(); ++node)
    repeats[node] = of_loop.at(loops.getLoopFor(&flow.block(node)));
  return repeats;
}

}  // namespace anywarp::explain
