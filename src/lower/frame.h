// One function while it is lowered: its registers, variables and blocks.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/IRBuilder.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "lower/value.h"
#include "ptx/module.h"

namespace anywarp::lower {

class KernelModule;
class Op;

class Frame {
 public:
  Frame(KernelModule& kernel, const ptx::Function& source, llvm::Function& function);

  void lower();

  [[nodiscard]] KernelModule& kernel() const { return kernel_; }
  [[nodiscard]] const ptx::Function& source() const { return source_; }
  [[nodiscard]] llvm::IRBuilder<>& builder() const { return builder_; }

  /// A .f32 or .f64 register holds a float, and any other an integer.
  Value read(const ptx::Operand& reg);
  void write(const ptx::Operand& reg, Value value);
  Value read_carry();
  void write_carry(Value carry);
  /// The memory that `alloca` hands out, and how many of its bytes are in use; both are 64 bits.
  Value stack_start(std::size_t alignment);
  Value read_stack_top();
  void write_stack_top(Value bytes);
  /// Floats that are known not to be subnormal.
  llvm::DenseSet<llvm::Value*>& flushed() { return flushed_; }

  // These take a kLocal or kVariable operand, and leave out its offset.
  [[nodiscard]] const ptx::Variable& variable(const ptx::Operand& operand) const;
  [[nodiscard]] bool is_kernel_parameter(const ptx::Operand& operand) const;
  /// In the variable's own state space; 64 bits.
  Value address_of(const Op& op, const ptx::Operand& operand);
  /// Of a .local or .param variable that is not a kernel parameter.
  llvm::Value* storage(std::uint32_t variable);
  llvm::AllocaInst* allocate(std::size_t size, std::size_t alignment, std::string_view name);

  llvm::BasicBlock* new_block();
  /// Falls through into the block, unless the current one has ended.
  void continue_in(llvm::BasicBlock* block);
  llvm::BasicBlock* label(std::uint32_t index) { return blocks_.at(source_.labels[index]); }
  void emit_return();

 private:
  struct Register {
    llvm::AllocaInst* slot = nullptr;
    bool is_loaded = false;
    // Its latest value, which spares a load in the same block.
    llvm::BasicBlock* block = nullptr;
    llvm::Value* value = nullptr;
  };

  Register& find_register(std::uint64_t key, ptx::Type type);
  Register& find_register(const ptx::Operand& reg);
  Value read(Register& reg);
  void write(Register& reg, Value value);
  void finish_registers();
  void bind_formals();
  Value read_result(std::uint32_t index);

  KernelModule& kernel_;
  const ptx::Function& source_;
  llvm::Function& function_;
  llvm::IRBuilder<>& builder_;
  llvm::IRBuilder<> entry_;
  llvm::AllocaInst* stack_ = nullptr;
  llvm::DenseSet<llvm::Value*> flushed_;
  std::vector<Register> registers_;
  llvm::DenseMap<std::uint64_t, std::size_t> register_numbers_;
  llvm::DenseMap<std::uint32_t, llvm::Value*> storage_;
  llvm::DenseMap<std::uint32_t, llvm::BasicBlock*> blocks_;  ///< by first instruction
};

}  // namespace anywarp::lower
