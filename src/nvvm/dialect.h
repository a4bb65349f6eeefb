// Where NVVM IR means something other than today's LLVM IR does.
#pragma once

#include <llvm/IR/Module.h>

namespace anywarp::nvvm {

/// Throws Failure for an intrinsic that LLVM lacks.
void upgrade_dialect(llvm::Module& module);

}  // namespace anywarp::nvvm
