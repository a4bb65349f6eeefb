// The device runs kernels in the default floating-point environment, so that is what is restored.
// After a fault nothing needs doing: a signal handler starts in the default one, and jumps out.
#include "jit/flush_mode.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>

#include "abi/block.h"
#include "simt/ir/operations.h"

namespace anywarp::jit {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

// Values of MXCSR.
constexpr std::uint32_t kDefaultMode = 0x1f80;
constexpr std::uint32_t kFlushResults = 0x8000;
constexpr std::uint32_t kFlushOperands = 0x40;

/// By known arguments, an unrolled loop or a decided branch.
bool may_become_constant(const Value* value, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 6;
  const auto* step = dyn_cast<Instruction>(value);
  if (step == nullptr) return depth > 0;
  if (isa<LoadInst>(step)) return simt::space_of(*step) == abi::kReadOnlySpace;
  if (depth == kMaxDepth || isa<PHINode, SelectInst>(step) || !step->getType()->isFloatingPointTy())
    return true;
  return all_of(step->operand_values(),
                [&](const Value* operand) { return may_become_constant(operand, depth + 1); });
}

bool may_pass_operand_on(const Instruction& instruction, bool after_tuning) {
  const auto is_open = [&](const Value* value) {
    return after_tuning && may_become_constant(value);
  };
  const auto is_zero = [&](const Value* value) {
    return match(value, m_AnyZeroFP()) || is_open(value);
  };
  const auto is_unit = [&](const Value* value) {
    return match(value, m_CombineOr(m_SpecificFP(1), m_SpecificFP(-1))) || is_open(value);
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

void add_flushes(Function& function, bool after_tuning) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (!instruction.getType()->isFloatTy() || !may_pass_operand_on(instruction, after_tuning))
      continue;
    IRBuilder<> builder(instruction.getNextNode());
    builder.SetCurrentDebugLocation(instruction.getDebugLoc());
    Value* flushed = builder.CreateUnaryIntrinsic(Intrinsic::canonicalize, &instruction);
    instruction.replaceUsesWithIf(flushed,
                                  [&](const Use& use) { return use.getUser() != flushed; });
  }
}

/// LLVM's code generator crashes on the flush of a vector of two floats.
void flush_pairs_as_fours(Function& function) {
  for (Instruction& flush : make_early_inc_range(instructions(function))) {
    const auto* type = dyn_cast<FixedVectorType>(flush.getType());
    Value* pair = nullptr;
    if (type == nullptr || type->getNumElements() != 2 ||
        !match(&flush, m_Intrinsic<Intrinsic::canonicalize>(m_Value(pair))))
      continue;
    IRBuilder<> builder(&flush);
    Value* four = builder.CreateUnaryIntrinsic(Intrinsic::canonicalize,
                                               builder.CreateShuffleVector(pair, {0, 1, 0, 1}));
    flush.replaceAllUsesWith(builder.CreateShuffleVector(four, {0, 1}));
    flush.eraseFromParent();
  }
}

}  // namespace

void keep_flushes(Function& function) { add_flushes(function, false); }

void keep_flushes_while_tuning(Function& function) { add_flushes(function, true); }

void drop_needless_flushes(Function& function) {
  for (Instruction& flush : make_early_inc_range(instructions(function))) {
    Instruction* result = nullptr;
    if (!match(&flush, m_Intrinsic<Intrinsic::canonicalize>(m_Instruction(result))) ||
        !(isa<BinaryOperator>(result) || match(result, m_Intrinsic<Intrinsic::fma>())) ||
        may_pass_operand_on(*result, false))
      continue;
    flush.replaceAllUsesWith(result);
    flush.eraseFromParent();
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
  for (Function& function : module) flush_pairs_as_fours(function);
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
