// The marks of code built with -G (see abi/debug_marks.h) as thread IR's statements and variables.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include <cstdint>
#include <map>
#include <vector>

#include "ptx/module.h"

namespace anywarp::lower {

class Frame;

class DebugMarks {
 public:
  DebugMarks(llvm::Module& module, const ptx::Module& source) : module_(module), source_(source) {}

  /// Whether the function has marks, which then take the place of its `.loc` lines.
  bool begin(const ptx::Function& function, llvm::Function& lowered);
  /// Whether the instruction was a mark.
  bool lower(Frame& frame, const ptx::Instruction& instruction);
  /// Where the current function starts.
  [[nodiscard]] llvm::DILocation* start() const { return start_; }

 private:
  struct Table {
    std::vector<llvm::MDNode*> places;
    std::vector<llvm::MDNode*> variables;
  };

  [[nodiscard]] bool is_mark(const ptx::Instruction& instruction, const char* name) const;
  [[nodiscard]] llvm::MDNode* entry(const ptx::Instruction& mark,
                                    const std::vector<llvm::MDNode*>& entries) const;
  Table read_table(const ptx::Variable& variable);

  llvm::Module& module_;
  const ptx::Module& source_;
  std::map<std::uint32_t, Table> tables_;  ///< by index in ptx::Module::variables
  const ptx::Function* function_ = nullptr;
  const Table* table_ = nullptr;
  llvm::DILocation* start_ = nullptr;
};

}  // namespace anywarp::lower
