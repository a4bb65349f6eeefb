// Optimises a module and writes its PTX.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include "nvvm/settings.h"

namespace anywarp::nvvm {

std::unique_ptr<llvm::TargetMachine> make_machine(const Settings& settings);
std::string emit_ptx(llvm::Module& module, llvm::TargetMachine& machine, const Settings& settings);

}  // namespace anywarp::nvvm
