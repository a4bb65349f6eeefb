#include "simt/tune/ranges.h"

#include <llvm/IR/InstIterator.h>

#include "simt/tune/passes.h"

namespace anywarp::simt {

using namespace llvm;

Ranges::Ranges(Function& function)
    : library_functions_(function.getParent()->getTargetTriple()),
      library_(library_functions_),
      assumptions_(function),
      dominators_(function),
      loops_(dominators_),
      evolution_(function, library_, assumptions_, dominators_, loops_) {}

ConstantRange Ranges::of(Value* integer) {
  const SCEV* expression = evolution_.getSCEV(integer);
  return evolution_.getSignedRange(expression)
      .intersectWith(evolution_.getUnsignedRange(expression), ConstantRange::Signed);
}

void decide_comparisons(Function& kernel) {
  std::vector<std::pair<Instruction*, bool>> decided;
  {
    Ranges ranges(kernel);
    for (Instruction& instruction : instructions(kernel)) {
      auto* compare = dyn_cast<ICmpInst>(&instruction);
      if (compare == nullptr || !compare->getOperand(0)->getType()->isIntegerTy()) continue;
      const ConstantRange left = ranges.of(compare->getOperand(0));
      const ConstantRange right = ranges.of(compare->getOperand(1));
      if (left.icmp(compare->getPredicate(), right)) {
        decided.emplace_back(compare, true);
      } else if (left.icmp(compare->getInversePredicate(), right)) {
        decided.emplace_back(compare, false);
      }
    }
  }
  for (const auto [compare, answer] : decided) {
    compare->replaceAllUsesWith(ConstantInt::getBool(compare->getType(), answer));
    compare->eraseFromParent();
  }
}

}  // namespace anywarp::simt
