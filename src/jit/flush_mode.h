// Runs a kernel in the CPU's mode that flushes subnormal operands and results (see
// lower/flush_mode.h).
#pragma once

#include <llvm/IR/Module.h>

namespace anywarp::jit {

/// LLVM would reduce `x * 1` and `x + 0` to `x`, and the flush would be lost. For thread IR.
void keep_flushes(llvm::Function& function);

/// The same for operands that may yet become constants. LLVM's unroller folds as it goes, so
/// afterwards would be too late.
void keep_flushes_while_tuning(llvm::Function& function);
/// Takes back those flushes whose arithmetic has stayed.
void drop_needless_flushes(llvm::Function& function);

/// Tells LLVM of the mode. For functions that were made since lowering.
void assume_flush_mode(llvm::Function& function);

/// Turns the mode on while the block function runs, but off during services. No pass may follow.
void switch_flush_mode(llvm::Function& block_function);

}  // namespace anywarp::jit
