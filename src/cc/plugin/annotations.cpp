#include "cc/plugin/annotations.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

namespace anywarp::cc {
namespace {

enum AnnotationField : std::uint8_t { kTarget, kText, kFile, kLine, kArguments };

}  // namespace

std::vector<Annotation> take_annotations(llvm::Module& module, llvm::StringRef kind) {
  llvm::GlobalVariable* list = module.getGlobalVariable("llvm.global.annotations");
  if (list == nullptr) return {};
  std::vector<Annotation> taken;
  llvm::SmallVector<llvm::Constant*> kept;
  llvm::SetVector<llvm::GlobalVariable*> holders;
  for (llvm::Value* operand : list->getInitializer()->operands()) {
    auto* entry = llvm::cast<llvm::Constant>(operand);
    const auto holder = [&](AnnotationField field) {
      return llvm::dyn_cast<llvm::GlobalVariable>(entry->getOperand(field)->stripPointerCasts());
    };
    // The text outlives its variable, since the context owns constants.
    llvm::StringRef text;
    llvm::getConstantStringInfo(holder(kText), text);
    if (!text.consume_front(kind)) {
      kept.push_back(entry);
      continue;
    }
    Annotation& annotation = taken.emplace_back(
        llvm::cast<llvm::GlobalValue>(entry->getOperand(kTarget)->stripPointerCasts()), text);
    if (const llvm::GlobalVariable* arguments = holder(kArguments)) {
      for (unsigned i = 0; i < arguments->getValueType()->getStructNumElements(); ++i) {
        annotation.arguments.push_back(arguments->getInitializer()->getAggregateElement(i));
      }
    }
    for (const AnnotationField field : {kText, kFile, kArguments}) {
      if (holder(field) != nullptr) holders.insert(holder(field));
    }
  }
  if (taken.empty()) return taken;

  if (!kept.empty()) {
    auto* type = llvm::ArrayType::get(kept.front()->getType(), kept.size());
    list->replaceInitializer(llvm::ConstantArray::get(type, kept));
  } else {
    list->eraseFromParent();
  }
  for (llvm::GlobalVariable* variable : holders) {
    variable->removeDeadConstantUsers();
    if (variable->use_empty()) variable->eraseFromParent();
  }
  return taken;
}

}  // namespace anywarp::cc
