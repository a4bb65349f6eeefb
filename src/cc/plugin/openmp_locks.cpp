#include "cc/plugin/openmp_locks.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

namespace anywarp::cc {

void share_critical_locks(llvm::Module& module) {
  constexpr llvm::StringRef kPrefix = ".gomp_critical_user_";
  for (llvm::GlobalVariable& lock : module.globals()) {
    llvm::StringRef name = lock.getName();
    if (!name.consume_front(kPrefix) || !name.consume_back(".var")) continue;
    // The lock without a name, and those of Clang's reductions, have no twin in GCC's code.
    if (name.empty() || name.starts_with(".")) continue;
    lock.setName((kPrefix + name).str());
    auto* pointer = llvm::PointerType::getUnqual(module.getContext());
    lock.replaceInitializer(llvm::ConstantPointerNull::get(pointer));
    lock.setAlignment(module.getDataLayout().getABITypeAlign(pointer));
  }
}

}  // namespace anywarp::cc
