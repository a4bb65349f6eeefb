// The LLVM module that is being built for one kernel, and its links to the world outside.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <cstddef>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "abi/events.h"
#include "lower/debug_marks.h"
#include "lower/source_lines.h"
#include "lower/table.h"
#include "lower/texture_uses.h"
#include "lower/value.h"
#include "ptx/layout.h"

namespace anywarp::lower {

/// Scalars pass as integers, and arrays as pointers.
inline bool passes_by_pointer(const ptx::Variable& formal) {
  return formal.is_array || formal.vector_size > 1;
}
/// Otherwise a pointer to each result comes before the parameters.
inline bool returns_value(const ptx::Function& function) {
  return function.result_count == 1 && !passes_by_pointer(function.variables[0]);
}

struct Textures {
  const abi::TextureKinds& kinds;
  TextureUses uses;
  unsigned texels = 0;  ///< that the fetches so far read
};

class KernelModule {
 public:
  KernelModule(llvm::LLVMContext& context, const ptx::Module& source, const ptx::Function& entry,
               bool flush_mode, std::size_t stack_bytes, const abi::TextureKinds& textures,
               abi::Tool tool);

  /// Lowers the kernel and every function that it calls.
  std::unique_ptr<llvm::Module> build() &&;

  [[nodiscard]] const ptx::Module& source() const { return source_; }
  [[nodiscard]] const ptx::KernelLayout& layout() const { return layout_; }
  [[nodiscard]] const ptx::ModuleLayout& module_layout() const { return module_layout_; }
  /// Whether the CPU itself flushes the subnormal operands and results of arithmetic.
  [[nodiscard]] bool flush_mode() const { return flush_mode_; }
  [[nodiscard]] std::size_t stack_bytes() const { return stack_bytes_; }
  llvm::IRBuilder<>& builder() { return builder_; }
  Textures& textures() { return textures_; }
  [[nodiscard]] abi::Tool tool() const { return tool_; }
  SourceLines& lines() { return lines_; }
  DebugMarks& marks() { return marks_; }
  const Opcode& opcode(const ptx::Function& function, const ptx::Instruction& instruction);

  llvm::FunctionType* type_of(const ptx::Function& function);
  /// A defined function, whose body will be lowered in its turn.
  llvm::Function* function(const ptx::Function& function);

  /// One of the simt.* functions that do not touch memory.
  Value query(const char* name, unsigned bits, llvm::ArrayRef<llvm::Value*> arguments = {});
  /// One of the convergent simt.* functions.
  llvm::Value* meet(const char* name, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments);
  llvm::CallInst* service(const Op& op, std::string_view name, llvm::Type* result,
                          llvm::ArrayRef<llvm::Value*> arguments);
  /// See abi::kGangServicePrefix.
  void gang_service(std::string_view name, llvm::ArrayRef<llvm::Value*> arguments = {});
  /// Makes the kernel fail here unless the integer is a multiple of `bytes`.
  void require_aligned(Value address, unsigned bytes);
  /// One of the marks for a tool, if the code is for that tool.
  void mark(abi::Tool tool, const char* name, llvm::ArrayRef<llvm::Value*> arguments = {});
  /// Ends the current block.
  void trap(const Op& op, abi::Trap reason);

  Value lane();
  Value context_field(std::size_t offset, unsigned bits);

 private:
  void end_copies_with_threads();
  llvm::FunctionType* signature(llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments) const;

  const ptx::Module& source_;
  const ptx::Function& entry_;
  bool flush_mode_;
  abi::Tool tool_;
  std::size_t stack_bytes_;
  Textures textures_;
  ptx::KernelLayout layout_;
  ptx::ModuleLayout module_layout_;
  std::unique_ptr<llvm::Module> module_;
  llvm::IRBuilder<> builder_;
  SourceLines lines_;
  DebugMarks marks_;
  std::unordered_map<std::string_view, Opcode> opcodes_;
  std::unordered_map<const ptx::Function*, llvm::Function*> functions_;
  std::vector<const ptx::Function*> waiting_;
};

}  // namespace anywarp::lower
