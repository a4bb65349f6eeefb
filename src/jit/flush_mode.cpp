// The device runs kernels in the default floating-point environment, so that is what is restored.
// After a fault nothing needs doing: a signal handler starts in the default one, and jumps out.
#include "jit/flush_mode.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>

#include "abi/block.h"

namespace anywarp::jit {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

// Values of MXCSR.
constexpr std::uint32_t kDefaultMode = 0x1f80;
constexpr std::uint32_t kFlushResults = 0x8000;
constexpr std::uint32_t kFlushOperands = 0x40;

bool may_pass_operand_on(const Instruction& instruction) {
  const auto is_zero = [](const Value* value) { return match(value, m_AnyZeroFP()); };
  const auto is_unit = [](const Value* value) {
    return match(value, m_CombineOr(m_SpecificFP(1), m_SpecificFP(-1)));
  };
  const auto operands = instruction.operand_values();
  switch (instruction.getOpcode()) {
    case Instruction::FAdd:
    case Instruction::FSub:
      return any_of(operands, is_zero);
    case Instruction::FMul:
      return any_of(operands, is_unit);
    case Instruction::FDiv:
      return is_unit(instruction.getOperand(1));
    default:
      return match(&instruction, m_Intrinsic<Intrinsic::fma>()) && any_of(operands, is_unit) &&
             any_of(operands, is_zero);
  }
}

GlobalVariable* mode_constant(Module& module, std::uint32_t mode) {
  Type* type = Type::getInt32Ty(module.getContext());
  const std::string name = "mode." + std::to_string(mode);
  GlobalVariable* constant = module.getOrInsertGlobal(name, type);
  constant->setLinkage(GlobalValue::PrivateLinkage);
  constant->setConstant(true);
  constant->setInitializer(ConstantInt::get(type, mode));
  return constant;
}

void set_mode_before(Instruction& instruction, GlobalVariable* mode) {
  IRBuilder<>(&instruction).CreateIntrinsic(Intrinsic::x86_sse_ldmxcsr, {mode});
}

}  // namespace

void keep_flushes(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (!instruction.getType()->isFloatTy() || !may_pass_operand_on(instruction)) continue;
    IRBuilder<> builder(instruction.getNextNode());
    builder.SetCurrentDebugLocation(instruction.getDebugLoc());
    Value* flushed = builder.CreateUnaryIntrinsic(Intrinsic::canonicalize, &instruction);
    instruction.replaceUsesWithIf(flushed,
                                  [&](const Use& use) { return use.getUser() != flushed; });
  }
}

void assume_flush_mode(Function& function) {
  function.addFnAttr("denormal-fp-math", "preserve-sign,preserve-sign");
}

void switch_flush_mode(Function& block_function) {
  Module& module = *block_function.getParent();
  GlobalVariable* off = mode_constant(module, kDefaultMode);
  GlobalVariable* on = mode_constant(module, kDefaultMode | kFlushResults | kFlushOperands);
  std::vector<Instruction*> service_calls;
  for (Function& function : module) {
    if (!function.getName().starts_with(abi::kServicePrefix)) continue;
    for (User* call : function.users()) service_calls.push_back(cast<Instruction>(call));
  }
  for (Instruction* call : service_calls) {
    set_mode_before(*call, off);
    set_mode_before(*call->getNextNode(), on);
  }
  set_mode_before(*block_function.getEntryBlock().getFirstInsertionPt(), on);
  for (BasicBlock& block : block_function) {
    if (isa<ReturnInst>(block.getTerminator())) set_mode_before(*block.getTerminator(), off);
  }
}

}  // namespace anywarp::jit
