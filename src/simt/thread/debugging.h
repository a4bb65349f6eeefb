// Lets a debugger follow code built with -G, in which a gang is one thread.
//
// A statement stores its thread's index in the BlockContext. That index picks the thread's record
// in the block's state, which holds threadIdx, blockDim and the address of each variable. So one
// DWARF expression finds a variable anywhere, whatever the scheduler has done in between.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include <vector>

#include "simt/ir/target.h"

namespace anywarp::simt {

struct DebugRecords {
  struct Variable {
    llvm::DILocalVariable* variable;
    llvm::DIExpression* expression;
    llvm::DILocation* scope;
  };
  // Offsets in a record.
  static constexpr std::uint64_t kThreadIndex = 0;
  static constexpr std::uint64_t kBlockSize = 12;
  static constexpr std::uint64_t address_offset(std::size_t variable) {
    return 24 + (8 * variable);
  }

  std::vector<Variable> variables;
  std::uint64_t start = 0;  ///< in the block's state

  [[nodiscard]] std::uint64_t stride() const { return address_offset(variables.size()); }
};

bool is_built_for_debugging(const llvm::Module& module);

/// For code that runs at full width after all.
void drop_debug_marks(llvm::Module& module);

// These run in this order, among the other passes.

/// A recursive call leaves the record with its own variables, so the caller writes them again.
void redeclare_after_recursion(llvm::Module& module);

/// After inlining: makes each thread fill in its record.
DebugRecords write_debug_records(llvm::Function& kernel, const Target& target, Arena& state);

/// Just before widening: adds a statement where a line goes on after a call or a wait.
void resume_statements(llvm::Function& function);

}  // namespace anywarp::simt
