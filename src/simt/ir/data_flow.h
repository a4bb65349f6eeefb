// Follows values through a function: backwards to what they are made of, and forwards to their
// uses.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instruction.h>

#include <limits>

namespace anywarp::simt {

using InstructionSet = llvm::SmallSetVector<const llvm::Instruction*, 16>;
using InstructionTest = llvm::function_ref<bool(const llvm::Instruction&)>;

/// The instructions that `value` is made of, nearest first, starting with itself if it is one.
/// The operands of an instruction are followed only if it passes `looks_through`. The search stops
/// once it has found more than `limit`.
InstructionSet sources_of(const llvm::Value& value, InstructionTest looks_through,
                          std::size_t limit = std::numeric_limits<std::size_t>::max());

/// Whether `value` reaches a use that is `wanted`, directly or through a few dozen instructions
/// that pass it on.
bool flows_to(const llvm::Value& value, InstructionTest passes_on,
              llvm::function_ref<bool(const llvm::Use&)> wanted);

}  // namespace anywarp::simt
