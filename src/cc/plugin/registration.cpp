// The constructor with which host code registers its file's kernels.
#include "cc/plugin/registration.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace anywarp::cc {

void register_early(llvm::Module& module) {
  constexpr unsigned kFirstPriorityOfPrograms = 101;
  const llvm::Function* constructor = module.getFunction("__cuda_module_ctor");
  if (constructor == nullptr) return;
  llvm::transformGlobalCtors(module, [&](llvm::Constant* entry) {
    if (entry->getOperand(1) != constructor) return entry;
    return llvm::ConstantStruct::get(
        llvm::cast<llvm::StructType>(entry->getType()),
        llvm::ConstantInt::get(entry->getOperand(0)->getType(), kFirstPriorityOfPrograms),
        entry->getAggregateElement(1), entry->getAggregateElement(2));
  });
}

void register_without_device_linker(llvm::Module& module) {
  llvm::Function* ours = module.getFunction("__anywarp_register_relocatable");
  if (ours == nullptr) return;
  for (llvm::Function& function : module) {
    if (function.getName().starts_with("__cudaRegisterLinkedBinary")) {
      function.replaceAllUsesWith(ours);
    }
  }
  for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(module.aliases())) {
    if (alias.getName().starts_with("__fatbinwrap")) alias.eraseFromParent();
  }
}

}  // namespace anywarp::cc
