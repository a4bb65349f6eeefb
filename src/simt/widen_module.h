// From one thread to a whole block on SIMD lanes.
#pragma once

#include <llvm/IR/Function.h>

#include "simt/target.h"

namespace anywarp::simt {

struct BlockCode {
  llvm::Function* function = nullptr;  ///< an abi::BlockFunction
  bool may_yield = false;
};

/// The state of a block before anything is placed in it.
Arena new_block_state();

/// The width at which the kernel is likely to run fastest, on a CPU with `lanes` in a register.
unsigned choose_width(const llvm::Function& kernel, unsigned lanes);

/// Replaces the module's functions, which have been through passes.h, by wide ones.
BlockCode widen_module(llvm::Function& kernel, const Target& target, Arena& state);

}  // namespace anywarp::simt
