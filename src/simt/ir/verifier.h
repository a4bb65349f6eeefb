// Checks that thread IR keeps the promises on which the passes rely. LLVM's verifier knows only
// LLVM's rules, and IR that breaks ours would be widened into wrong code without a word.
#pragma once

#include <llvm/IR/Module.h>

#include "simt/ir/target.h"

namespace anywarp::simt {

// Both throw support::InternalError, with the instruction that is at fault.

/// The kernel's module is as abi/thread_ir.h says that `lower` writes it.
void verify_lowered(llvm::Function& kernel);

/// The kernel's module is as the passes of thread/passes.h leave it for the plan and the widener.
void verify_ready_to_widen(llvm::Function& kernel, const Target& target);

}  // namespace anywarp::simt
