// From one thread to a whole block on SIMD lanes.
#pragma once

#include <llvm/IR/Function.h>

#include "simt/ir/target.h"

namespace anywarp::simt {

struct BlockCode {
  llvm::Function* function = nullptr;  ///< an abi::BlockFunction
  bool may_yield = false;
};

/// The state of a block before anything is placed in it.
Arena new_block_state();

/// Replaces the module's functions, which have been through passes.h, by wide ones.
BlockCode widen_module(llvm::Function& kernel, const Target& target, Arena& state);

/// After the widened code has been simplified.
void return_hoisted_loads(llvm::Function& function, const CpuCosts& cpu);
void steer_selection(llvm::Function& function, const CpuCosts& cpu);

/// The last pass, after the widened code has been simplified.
void resolve_permutes(llvm::Module& module);

}  // namespace anywarp::simt
