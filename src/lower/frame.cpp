// Walks a function's instructions. Registers and variables get their allocas on first use.
#include "lower/frame.h"

#include <fmt/format.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "abi/thread_ir.h"
#include "lower/kernel_module.h"
#include "lower/op.h"
#include "support/internal_error.h"

namespace anywarp::lower {
namespace {

using ptx::Operand;
using ptx::Space;
using Kind = Operand::Kind;

/// No register has these keys, since a component takes only two of the low three bits.
constexpr std::uint64_t kCarryKey = 4;
constexpr std::uint64_t kStackTopKey = 5;

}  // namespace

Frame::Frame(KernelModule& kernel, const ptx::Function& source, llvm::Function& function)
    : kernel_(kernel),
      source_(source),
      function_(function),
      builder_(kernel.builder()),
      entry_(llvm::BasicBlock::Create(function.getContext(), "entry", &function)) {}

void Frame::lower() {
  SourceLines& lines = kernel_.lines();
  DebugMarks& marks = kernel_.marks();
  const bool is_marked = marks.begin(source_, function_);
  if (!is_marked) lines.begin(source_, function_);
  builder_.SetCurrentDebugLocation(is_marked ? marks.start()
                                             : lines.location(ptx::Location::kNone));
  llvm::BasicBlock* start = new_block();
  builder_.SetInsertPoint(start);
  bind_formals();

  // Most labels only mark debug ranges, and start no block.
  for (const Operand& operand : source_.operands) {
    if (operand.kind != Kind::kLabel) continue;
    llvm::BasicBlock*& block = blocks_[source_.labels[operand.index]];
    if (block == nullptr) block = new_block();
  }
  const auto start_instruction = [&](std::size_t index) {
    if (llvm::BasicBlock* block = blocks_.lookup(index)) {
      continue_in(block);
    } else if (builder_.GetInsertBlock()->getTerminator() != nullptr) {
      continue_in(new_block());
    }
  };
  for (std::size_t i = 0; i < source_.instructions.size(); ++i) {
    const ptx::Instruction& instruction = source_.instructions[i];
    start_instruction(i);
    if (is_marked && marks.lower(*this, instruction)) continue;
    if (!is_marked) builder_.SetCurrentDebugLocation(lines.location(instruction.location));
    Op(*this, instruction, kernel_.opcode(source_, instruction)).lower();
  }
  start_instruction(source_.instructions.size());
  emit_return();

  finish_registers();
  entry_.CreateBr(start);
  llvm::EliminateUnreachableBlocks(function_);
}

llvm::BasicBlock* Frame::new_block() {
  return llvm::BasicBlock::Create(function_.getContext(), "", &function_);
}

void Frame::continue_in(llvm::BasicBlock* block) {
  llvm::BasicBlock* current = builder_.GetInsertBlock();
  if (current->getTerminator() == nullptr) builder_.CreateBr(block);
  block->moveAfter(current);
  builder_.SetInsertPoint(block);
}

Frame::Register& Frame::find_register(std::uint64_t key, ptx::Type type) {
  const auto [found, is_new] = register_numbers_.try_emplace(key, registers_.size());
  if (is_new) {
    llvm::Type* stored = entry_.getIntNTy(ptx::bits_of(type));
    if (type == ptx::Type::kF32) stored = entry_.getFloatTy();
    if (type == ptx::Type::kF64) stored = entry_.getDoubleTy();
    registers_.push_back({.slot = entry_.CreateAlloca(stored)});
  }
  return registers_[found->second];
}

Frame::Register& Frame::find_register(const Operand& reg) {
  const std::uint64_t component = reg.component == Operand::kWhole ? 0 : reg.component;
  return find_register(std::uint64_t{reg.index} << 32 | std::uint64_t{reg.count} << 3 | component,
                       source_.variables[reg.index].type);
}

Value Frame::read(Register& reg) {
  if (reg.block != builder_.GetInsertBlock()) {
    reg.is_loaded = true;
    reg.block = builder_.GetInsertBlock();
    reg.value = builder_.CreateLoad(reg.slot->getAllocatedType(), reg.slot);
  }
  return {builder_, reg.value};
}

void Frame::write(Register& reg, Value value) {
  support::ensure(value.ir()->getType() == reg.slot->getAllocatedType(),
                  "a register keeps its type");
  reg.block = builder_.GetInsertBlock();
  reg.value = value.ir();
  builder_.CreateStore(reg.value, reg.slot);
}

Value Frame::read(const Operand& reg) { return read(find_register(reg)); }
void Frame::write(const Operand& reg, Value value) { write(find_register(reg), value); }
Value Frame::read_carry() { return read(find_register(kCarryKey, ptx::Type::kPred)); }
void Frame::write_carry(Value carry) { write(find_register(kCarryKey, ptx::Type::kPred), carry); }

Value Frame::stack_start(std::size_t alignment) {
  if (stack_ == nullptr) stack_ = allocate(kernel_.stack_bytes(), alignment, "stack");
  stack_->setAlignment(std::max(stack_->getAlign(), llvm::Align(alignment)));
  return {builder_, builder_.CreatePtrToInt(stack_, builder_.getInt64Ty())};
}

Value Frame::read_stack_top() { return read(find_register(kStackTopKey, ptx::Type::kU64)); }
void Frame::write_stack_top(Value bytes) {
  write(find_register(kStackTopKey, ptx::Type::kU64), bytes);
}

/// Most registers live in one block, and need no alloca after all.
void Frame::finish_registers() {
  for (const Register& reg : registers_) {
    if (reg.is_loaded) {
      entry_.CreateStore(llvm::Constant::getNullValue(reg.slot->getAllocatedType()), reg.slot);
      continue;
    }
    while (!reg.slot->use_empty()) reg.slot->user_back()->eraseFromParent();
    reg.slot->eraseFromParent();
  }
}

const ptx::Variable& Frame::variable(const Operand& operand) const {
  return operand.kind == Kind::kVariable ? kernel_.source().variables[operand.index]
                                         : source_.variables[operand.index];
}

bool Frame::is_kernel_parameter(const Operand& operand) const {
  return source_.is_kernel && operand.kind == Kind::kLocal &&
         operand.index < source_.parameter_count;
}

llvm::AllocaInst* Frame::allocate(std::size_t size, std::size_t alignment, std::string_view name) {
  llvm::AllocaInst* slot =
      entry_.CreateAlloca(llvm::ArrayType::get(entry_.getInt8Ty(), size), nullptr, name);
  slot->setAlignment(llvm::Align(alignment));
  return slot;
}

llvm::Value* Frame::storage(std::uint32_t variable) {
  llvm::Value*& pointer = storage_[variable];
  const ptx::Variable& declared = source_.variables[variable];
  if (pointer == nullptr) pointer = allocate(declared.size, declared.alignment, declared.name);
  return pointer;
}

Value Frame::address_of(const Op& op, const Operand& operand) {
  if (is_kernel_parameter(operand)) {
    return kernel_.query(abi::kParameters, 64) + kernel_.layout().parameters[operand.index].offset;
  }
  if (operand.kind == Kind::kLocal) {
    return {builder_, builder_.CreatePtrToInt(storage(operand.index), builder_.getInt64Ty())};
  }
  const ptx::Variable& named = variable(operand);
  if (ptx::is_opaque(named.type)) {
    op.fail(fmt::format("'{}' is a .{}, which is not supported", named.name, name_of(named.type)));
  }
  if (named.linkage == ptx::Linkage::kExtern && !named.is_dynamic_shared()) {
    op.fail(fmt::format("'{}' is declared but not defined", named.name));
  }
  if (named.space == Space::kShared) {
    const std::size_t offset = kernel_.layout().shared_offsets.at(operand.index);
    return {builder_, builder_.getInt64(offset)};
  }
  return kernel_.query(named.space == Space::kConst ? abi::kConstants : abi::kGlobals, 64) +
         kernel_.module_layout().offsets[operand.index];
}

void Frame::bind_formals() {
  if (source_.is_kernel) {
    for (const ptx::Variable& formal : source_.parameters()) {
      if (formal.space == Space::kParam) continue;
      kernel_.source().fail(formal.line, "a kernel's parameters must be in .param");
    }
    return;
  }
  std::uint32_t index = returns_value(source_) ? 1 : 0;
  for (llvm::Argument& argument : function_.args()) {
    const ptx::Variable& formal = source_.variables[index];
    const Value value(builder_, &argument);
    if (argument.getType()->isPointerTy()) {
      storage_[index] = &argument;
    } else if (formal.space == Space::kParam) {
      builder_.CreateAlignedStore(&argument, storage(index), llvm::Align(formal.alignment));
    } else {
      Register& reg = find_register({.kind = Kind::kRegister, .index = index});
      write(reg, reg.slot->getAllocatedType()->isIntegerTy() ? value : value.as_float());
    }
    ++index;
  }
}

Value Frame::read_result(std::uint32_t index) {
  const ptx::Variable& formal = source_.variables[index];
  if (formal.space == Space::kRegister) {
    return read(Operand{.kind = Kind::kRegister, .index = index}).as_unsigned();
  }
  return {builder_, builder_.CreateAlignedLoad(builder_.getIntNTy(ptx::bits_of(formal.type)),
                                               storage(index), llvm::Align(formal.alignment))};
}

void Frame::emit_return() {
  if (returns_value(source_)) {
    builder_.CreateRet(read_result(0).ir());
    return;
  }
  for (std::uint32_t i = 0; i < source_.result_count; ++i) {
    if (source_.variables[i].space == Space::kRegister) {
      builder_.CreateAlignedStore(read_result(i).ir(), storage(i), llvm::Align(1));
    }
  }
  builder_.CreateRetVoid();
}

}  // namespace anywarp::lower
