// Reads and links a program's modules.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <string>
#include <vector>

namespace anywarp::nvvm {

struct ModuleFile {
  std::string name;
  std::string path;
  bool is_lazy;
};

/// Throws Failure.
std::unique_ptr<llvm::Module> link_modules(const std::vector<ModuleFile>& files,
                                           const llvm::TargetMachine& machine,
                                           llvm::LLVMContext& context);

}  // namespace anywarp::nvvm
