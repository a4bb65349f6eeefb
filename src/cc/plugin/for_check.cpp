#include "cc/plugin/for_check.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>

#include "producers/marks.h"

namespace anywarp::cc {

using namespace llvm;

namespace {

struct TidyBranches : PassInfoMixin<TidyBranches> {
  static PreservedAnalyses run(Function& function, FunctionAnalysisManager& analyses) {
    return SimplifyCFGPass(SimplifyCFGOptions().speculateBlocks(false)).run(function, analyses);
  }
};

}  // namespace

void keep_accesses(PassBuilder& builder) {
  builder.getPassInstrumentationCallbacks()->registerShouldRunOptionalPassCallback(
      [](StringRef pass, const Any&) {
        constexpr std::array kHarmless{
            "anywarp",  "Inliner", "Devirt", "SROA", "PromotePass", "InstSimplify",
            "EarlyCSE", "DCE",     "Lower",  "NVVM", "Analys",      "EliminateAvailableExternally"};
        return any_of(kHarmless, [&](StringRef part) { return pass.contains(part); });
      });
  builder.registerPeepholeEPCallback(
      [](FunctionPassManager& passes, auto) { passes.addPass(TidyBranches()); });
}

void keep_local_arrays(Function& function) {
  for (Instruction& instruction : make_early_inc_range(function.getEntryBlock())) {
    auto* array = dyn_cast<AllocaInst>(&instruction);
    if (array == nullptr || !array->getAllocatedType()->isArrayTy()) continue;
    // To the optimiser the address escapes, and yet the PTX gets no instruction.
    IRBuilder<> builder(function.getContext());
    builder.SetInsertPointPastAllocas(&function);
    auto* type = FunctionType::get(builder.getVoidTy(), array->getType(), false);
    builder.CreateCall(InlineAsm::get(type, "", "l", /*hasSideEffects=*/true), array);
  }
}

void separate_local_arrays(Function& function) {
  for (Instruction& instruction : make_early_inc_range(function.getEntryBlock())) {
    auto* array = dyn_cast<AllocaInst>(&instruction);
    const auto size =
        array != nullptr ? array->getAllocationSize(function.getDataLayout()) : std::nullopt;
    if (!size || size->isZero() || array->getAddressSpace() != 0) continue;
    const std::string text =
        ("{ .local .align " + Twine(array->getAlign().value()) + " .b8 " +
         producers::kSeparateArray + "[" + Twine(size->getFixedValue()) + "]; mov.u64 $0, " +
         producers::kSeparateArray + "; cvta.local.u64 $0, $0; }")
            .str();
    auto* type = FunctionType::get(array->getType(), false);
    CallInst* address =
        IRBuilder<>(array).CreateCall(InlineAsm::get(type, text, "=l", /*hasSideEffects=*/true));
    array->replaceAllUsesWith(address);
    array->eraseFromParent();
  }
  for (BasicBlock& block : function) {
    for (Instruction& instruction : make_early_inc_range(block)) {
      if (instruction.isLifetimeStartOrEnd()) instruction.eraseFromParent();
    }
  }
}

}  // namespace anywarp::cc
