// Lowers a kernel function by function, and declares what they call.
#include "lower/kernel_module.h"

#include <fmt/format.h>

#include "abi/pending_copies.h"
#include "abi/thread_ir.h"
#include "lower/frame.h"
#include "lower/lower.h"
#include "lower/op.h"
#include "ptx/error.h"

namespace anywarp::lower {

std::unique_ptr<llvm::Module> lower_kernel(llvm::LLVMContext& context, const ptx::Module& module,
                                           const std::string& kernel, bool flush_mode,
                                           std::size_t stack_bytes,
                                           const abi::TextureKinds& textures, abi::Tool tool) {
  const ptx::Function* entry = module.find_kernel(kernel);
  if (entry == nullptr) throw ptx::Error(fmt::format("{} has no kernel '{}'", module.name, kernel));
  return KernelModule(context, module, *entry, flush_mode, stack_bytes, textures, tool).build();
}

KernelModule::KernelModule(llvm::LLVMContext& context, const ptx::Module& source,
                           const ptx::Function& entry, bool flush_mode, std::size_t stack_bytes,
                           const abi::TextureKinds& textures, abi::Tool tool)
    : source_(source),
      entry_(entry),
      flush_mode_(flush_mode),
      tool_(tool),
      stack_bytes_(stack_bytes),
      textures_{textures, find_texture_uses(source, entry)},
      layout_(ptx::kernel_layout(source, entry)),
      module_layout_(ptx::module_layout(source)),
      module_(std::make_unique<llvm::Module>(entry.name, context)),
      builder_(context),
      lines_(*module_, source),
      marks_(*module_, source) {}

std::unique_ptr<llvm::Module> KernelModule::build() && {
  function(entry_);
  while (!waiting_.empty()) {
    const ptx::Function& next = *waiting_.back();
    waiting_.pop_back();
    Frame(*this, next, *functions_.at(&next)).lower();
  }
  end_copies_with_threads();
  lines_.finish();
  return std::move(module_);
}

/// Only now is it known whether any function starts a copy. If none does, there is nothing to wait
/// for. Otherwise a thread's copies must not outlast it.
void KernelModule::end_copies_with_threads() {
  const auto calls_of = [&](const std::string& name) {
    llvm::SmallVector<llvm::Instruction*> calls;
    if (llvm::Function* callee = module_->getFunction(name)) {
      for (llvm::User* call : callee->users()) calls.push_back(llvm::cast<llvm::Instruction>(call));
    }
    return calls;
  };
  const std::string prefix = abi::kGangServicePrefix;
  if (calls_of(prefix + abi::kStartCopyService).empty()) {
    for (const char* name : {abi::kCommitCopiesService, abi::kAwaitCopiesService,
                             abi::kTieCopiesService, abi::kPassBarrierService}) {
      for (llvm::Instruction* call : calls_of(prefix + name)) call->eraseFromParent();
    }
    return;
  }
  llvm::SmallVector<llvm::Instruction*> ends = calls_of(abi::kExit);
  for (llvm::BasicBlock& block : *functions_.at(&entry_)) {
    if (llvm::isa<llvm::ReturnInst>(block.getTerminator())) ends.push_back(block.getTerminator());
  }
  for (llvm::Instruction* end : ends) {
    builder_.SetInsertPoint(end);
    gang_service(abi::kCommitCopiesService);
    gang_service(abi::kAwaitCopiesService, {builder_.getInt32(0)});
  }
}

const Opcode& KernelModule::opcode(const ptx::Function& function,
                                   const ptx::Instruction& instruction) {
  const auto known = opcodes_.find(instruction.opcode);
  if (known != opcodes_.end()) return known->second;
  return opcodes_.emplace(instruction.opcode, decode(source_, function, instruction)).first->second;
}

llvm::FunctionType* KernelModule::type_of(const ptx::Function& function) {
  llvm::Type* result = builder_.getVoidTy();
  if (function.is_kernel) return llvm::FunctionType::get(result, false);
  const auto type_of_formal = [&](const ptx::Variable& formal) -> llvm::Type* {
    if (!passes_by_pointer(formal)) return builder_.getIntNTy(ptx::bits_of(formal.type));
    return builder_.getPtrTy();
  };
  for (const ptx::Variable& formal :
       std::span(function.variables).first(function.result_count + function.parameter_count)) {
    if (formal.space == ptx::Space::kRegister && formal.vector_size > 1) {
      source_.fail(formal.line, "a vector register as a parameter or result is not supported");
    }
  }
  std::vector<llvm::Type*> parameters;
  if (returns_value(function)) {
    result = type_of_formal(function.results()[0]);
  } else {
    parameters.assign(function.result_count, builder_.getPtrTy());
  }
  for (const ptx::Variable& formal : function.parameters()) {
    parameters.push_back(type_of_formal(formal));
  }
  return llvm::FunctionType::get(result, parameters, false);
}

llvm::Function* KernelModule::function(const ptx::Function& function) {
  llvm::Function*& lowered = functions_[&function];
  if (lowered == nullptr) {
    if (function.name.starts_with(abi::kServicePrefix)) {
      source_.fail(function.line, fmt::format("the name '{}' is reserved", function.name));
    }
    const auto linkage =
        function.is_kernel ? llvm::Function::ExternalLinkage : llvm::Function::InternalLinkage;
    lowered = llvm::Function::Create(type_of(function), linkage, function.name, *module_);
    lowered->setDoesNotThrow();
    lowered->setConvergent();
    if (function.is_trusted && tool_ != abi::Tool::kNone) lowered->addFnAttr(abi::kTrusted);
    waiting_.push_back(&function);
  }
  return lowered;
}

llvm::FunctionType* KernelModule::signature(llvm::Type* result,
                                            llvm::ArrayRef<llvm::Value*> arguments) const {
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Value* argument : arguments) types.push_back(argument->getType());
  return llvm::FunctionType::get(result, types, false);
}

Value KernelModule::query(const char* name, unsigned bits, llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::Function* callee = module_->getFunction(name);
  if (callee == nullptr) {
    callee = llvm::Function::Create(signature(builder_.getIntNTy(bits), arguments),
                                    llvm::Function::ExternalLinkage, name, *module_);
    callee->setDoesNotAccessMemory();
    callee->setSpeculatable();
    callee->setDoesNotThrow();
    callee->setWillReturn();
  }
  return {builder_, builder_.CreateCall(callee, arguments)};
}

llvm::Value* KernelModule::meet(const char* name, llvm::Type* result,
                                llvm::ArrayRef<llvm::Value*> arguments) {
  auto* callee = llvm::cast<llvm::Function>(
      module_->getOrInsertFunction(name, signature(result, arguments)).getCallee());
  callee->setConvergent();
  callee->setDoesNotThrow();
  return builder_.CreateCall(callee, arguments);
}

llvm::CallInst* KernelModule::service(const Op& op, std::string_view name, llvm::Type* result,
                                      llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::SmallVector<llvm::Value*> all{query(abi::kContext, 64).ir(), query(abi::kThread, 32).ir()};
  all.append(arguments.begin(), arguments.end());
  llvm::FunctionType* type = signature(result, all);
  auto* callee = llvm::cast<llvm::Function>(
      module_->getOrInsertFunction(abi::kServicePrefix + std::string(name), type).getCallee());
  if (callee->getFunctionType() != type) {
    op.fail(fmt::format("the module declares '{}' differently from the device", name));
  }
  callee->setDoesNotThrow();
  return builder_.CreateCall(callee, all);
}

void KernelModule::gang_service(std::string_view name, llvm::ArrayRef<llvm::Value*> arguments) {
  auto* callee = llvm::cast<llvm::Function>(
      module_
          ->getOrInsertFunction(abi::kGangServicePrefix + std::string(name),
                                signature(builder_.getVoidTy(), arguments))
          .getCallee());
  callee->setDoesNotThrow();
  builder_.CreateCall(callee, arguments)->setCannotMerge();
}

void KernelModule::require_aligned(Value address, unsigned bytes) {
  // The checker reports such an access, and lets the kernel run on.
  if (bytes == 1 || tool_ == abi::Tool::kCheck) return;
  auto* type = llvm::FunctionType::get(builder_.getVoidTy(), builder_.getInt32Ty(), true);
  auto* callee = llvm::cast<llvm::Function>(
      module_->getOrInsertFunction(abi::kRequireAligned, type).getCallee());
  // It is kept because it may not return.
  callee->setDoesNotAccessMemory();
  callee->setDoesNotThrow();
  builder_.CreateCall(callee, {builder_.getInt32(bytes), address.ir()})->setCannotMerge();
}

void KernelModule::mark(abi::Tool tool, const char* name, llvm::ArrayRef<llvm::Value*> arguments) {
  if (tool == tool_)
    builder_.CreateCall(
        module_->getOrInsertFunction(name, signature(builder_.getVoidTy(), arguments)), arguments);
}

void KernelModule::trap(const Op& op, abi::Trap reason) {
  llvm::Value* code = builder_.getInt32(static_cast<std::uint32_t>(reason));
  service(op, "trap", builder_.getVoidTy(), {code})->getCalledFunction()->setDoesNotReturn();
  builder_.CreateUnreachable();
}

Value KernelModule::lane() { return query(abi::kThread, 32) & (abi::kWarpSize - 1); }

Value KernelModule::context_field(std::size_t offset, unsigned bits) {
  const Value address = query(abi::kContext, 64) + offset;
  llvm::Value* pointer =
      builder_.CreateIntToPtr(address.ir(), builder_.getPtrTy(abi::kReadOnlySpace));
  return {builder_,
          builder_.CreateAlignedLoad(builder_.getIntNTy(bits), pointer, llvm::Align(bits / 8))};
}

}  // namespace anywarp::lower
