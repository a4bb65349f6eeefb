#include "cc/plugin/undefined_behavior.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

namespace anywarp::cc {

using namespace llvm;

namespace {

using InstructionSet = SmallSetVector<Instruction*, 32>;

void replace_instruction(Instruction& old, Value* value) {
  old.replaceAllUsesWith(value);
  old.eraseFromParent();
}

// Conversions

SmallVector<IntrinsicInst*> saturating_conversions(Function& function) {
  SmallVector<IntrinsicInst*> found;
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (call != nullptr && (call->getIntrinsicID() == Intrinsic::fptosi_sat ||
                            call->getIntrinsicID() == Intrinsic::fptoui_sat)) {
      found.push_back(call);
    }
  }
  return found;
}

/// Gives some value if the number is out of range.
Value* plain_conversion(IntrinsicInst& call) {
  IRBuilder<> builder(&call);
  const bool is_signed = call.getIntrinsicID() == Intrinsic::fptosi_sat;
  if (auto* constant = dyn_cast<Constant>(call.getArgOperand(0))) {
    if (Value* folded = ConstantFoldCall(&call, call.getCalledFunction(), constant)) return folded;
  }
  return builder.CreateFreeze(
      builder.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI,
                         call.getArgOperand(0), call.getType()));
}

/// LLVM's inline code for 128 bits saturates as if the result were signed.
Value* wide_conversion(IntrinsicInst& call) {
  Value* result = plain_conversion(call);
  if (call.getIntrinsicID() == Intrinsic::fptosi_sat) return result;
  IRBuilder<> builder(&call);
  Value* number = call.getArgOperand(0);
  const double limit = std::ldexp(1.0, static_cast<int>(call.getType()->getScalarSizeInBits()));
  result =
      builder.CreateSelect(builder.CreateFCmpOGE(number, ConstantFP::get(number->getType(), limit)),
                           Constant::getAllOnesValue(call.getType()), result);
  return builder.CreateSelect(builder.CreateFCmpOGT(number, ConstantFP::getZero(number->getType())),
                              result, Constant::getNullValue(call.getType()));
}

Intrinsic::ID gpu_conversion(bool from_double, bool to_64_bits, bool is_signed) {
  if (from_double && to_64_bits)
    return is_signed ? Intrinsic::nvvm_d2ll_rz : Intrinsic::nvvm_d2ull_rz;
  if (from_double) return is_signed ? Intrinsic::nvvm_d2i_rz : Intrinsic::nvvm_d2ui_rz;
  if (to_64_bits) return is_signed ? Intrinsic::nvvm_f2ll_rz : Intrinsic::nvvm_f2ull_rz;
  return is_signed ? Intrinsic::nvvm_f2i_rz : Intrinsic::nvvm_f2ui_rz;
}

// Signed overflow

/// Whether its result is linear in its operands, so that the optimiser can follow an index.
bool carries_index(const Instruction& instruction) {
  const unsigned opcode = instruction.getOpcode();
  return instruction.getType()->isIntegerTy() &&
         is_contained<std::initializer_list<unsigned>>(
             {Instruction::Add, Instruction::Sub, Instruction::Mul, Instruction::Shl,
              Instruction::SExt, Instruction::PHI, Instruction::Select},
             opcode);
}

void add_if_index(InstructionSet& set, Value* value) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction != nullptr && carries_index(*instruction)) set.insert(instruction);
}

void add_operands_throughout(InstructionSet& set) {
  for (std::size_t i = 0; i < set.size(); ++i) {
    for (Value* operand : set[i]->operands()) add_if_index(set, operand);
  }
}

/// What goes to another function may be an index there, once one is inlined into the other.
bool may_take_index(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return isa<GetElementPtrInst, ReturnInst>(instruction) ||
         (callee != nullptr && !callee->isDeclarationForLinker());
}

/// Whether it is compared with a value from memory, as a result is in a test. An index is compared
/// with a bound, which is for order.
bool is_checked_for_equality(Instruction& instruction) {
  return any_of(instruction.users(), [](const User* user) {
    const auto* comparison = dyn_cast<ICmpInst>(user);
    return comparison != nullptr && comparison->isEquality() &&
           any_of(comparison->operands(), IsaPred<LoadInst>);
  });
}

/// As in `i += step`.
bool is_counter_step(Instruction& instruction) {
  return (instruction.getOpcode() == Instruction::Add ||
          instruction.getOpcode() == Instruction::Sub) &&
         any_of(instruction.users(), [&](User* user) {
           return isa<PHINode>(user) && user == instruction.getOperand(0) &&
                  any_of(user->users(), IsaPred<ICmpInst>);
         });
}

/// The values that a value flows into directly. Local variables are still in memory, so a
/// variable's slot stands for it, between its stores and its loads.
void add_consumers(InstructionSet& set, Instruction& value) {
  for (User* user : value.users()) {
    if (auto* store = dyn_cast<StoreInst>(user)) {
      auto* slot = dyn_cast<AllocaInst>(store->getPointerOperand());
      if (slot != nullptr && store->getValueOperand() == &value) set.insert(slot);
    } else if (isa<LoadInst>(user)) {
      set.insert(cast<Instruction>(user));
    } else {
      add_if_index(set, user);
    }
  }
}

/// A product with a constant that is no plausible stride, or one that feeds itself in a loop, as in
/// `hash = 31 * hash + c`.
bool is_mixing(Instruction& instruction, const LoopInfo& loops) {
  constexpr unsigned kStrideBits = 20;
  // Enough for the statements of a hash's round, and it keeps the search linear.
  constexpr std::size_t kLongestRound = 32;
  if (instruction.getOpcode() != Instruction::Mul) return false;
  for (Value* operand : instruction.operands()) {
    const auto* factor = dyn_cast<ConstantInt>(operand);
    if (factor != nullptr && factor->getValue().getSignificantBits() > kStrideBits) return true;
  }
  if (loops.getLoopFor(instruction.getParent()) == nullptr) return false;
  InstructionSet reached;
  add_consumers(reached, instruction);
  for (std::size_t i = 0; i < std::min(reached.size(), kLongestRound); ++i) {
    add_consumers(reached, *reached[i]);
  }
  return reached.contains(&instruction);
}

// Loops

bool only_waits(const Loop& loop) {
  for (BasicBlock* block : loop.blocks()) {
    for (const Instruction& instruction : *block) {
      const bool gives_result =
          isa<PHINode>(instruction) && any_of(instruction.users(), [&](const User* user) {
            return !loop.contains(cast<Instruction>(user));
          });
      if (gives_result || isa<StoreInst>(instruction)) return false;
    }
  }
  return true;
}

}  // namespace

void convert_as_gpu(Function& function) {
  for (IntrinsicInst* call : saturating_conversions(function)) {
    if (!call->getType()->isIntegerTy() || call->getType()->getIntegerBitWidth() > 64) {
      replace_instruction(*call, wide_conversion(*call));
      continue;
    }
    IRBuilder<> builder(call);
    Value* number = call->getArgOperand(0);
    const bool is_double = number->getType()->isDoubleTy();
    if (!is_double) number = builder.CreateFPExt(number, builder.getFloatTy());
    // A narrower integer takes the low bits of an int, so (unsigned char)300.f is 44.
    const Intrinsic::ID instruction =
        gpu_conversion(is_double, call->getType()->getIntegerBitWidth() > 32,
                       call->getIntrinsicID() == Intrinsic::fptosi_sat);
    replace_instruction(*call, builder.CreateTrunc(builder.CreateIntrinsic(instruction, {number}),
                                                   call->getType()));
  }
}

void convert_as_cpu(Function& function) {
  for (IntrinsicInst* call : saturating_conversions(function)) {
    replace_instruction(*call, plain_conversion(*call));
  }
}

void define_wide_shifts(Function& function) {
  for (Instruction& shift : make_early_inc_range(instructions(function))) {
    if (!shift.isShift() || !shift.getType()->isIntegerTy()) continue;
    Value* count = shift.getOperand(1);
    const unsigned width = shift.getType()->getIntegerBitWidth();
    if (isa<ConstantInt>(count) && cast<ConstantInt>(count)->getValue().ult(width)) continue;
    // The count may become a constant only after inlining or unrolling. If it does not, LLVM takes
    // the test out again, and the instruction decides.
    IRBuilder<> builder(&shift);
    Value* is_known = builder.CreateIntrinsic(Intrinsic::is_constant, {count->getType()}, {count});
    Value* is_wide = builder.CreateICmpUGE(count, ConstantInt::get(count->getType(), width));
    Value* emptied = shift.getOpcode() == Instruction::AShr
                         ? builder.CreateAShr(shift.getOperand(0), width - 1)
                         : Constant::getNullValue(shift.getType());
    if (!function.getParent()->getTargetTriple().isNVPTX() && isPowerOf2_32(width)) {
      // A CPU's instruction does this anyway, and then LLVM cannot widen it to one that does not.
      shift.setOperand(1, builder.CreateAnd(count, width - 1));
    }
    replace_instruction(shift, builder.CreateSelect(builder.CreateLogicalAnd(is_known, is_wide),
                                                    emptied, builder.Insert(shift.clone())));
  }
}

void read_any_byte_as_bool(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (!isa<TruncInst>(instruction) || !instruction.getType()->isIntegerTy(1)) continue;
    auto* byte = dyn_cast<LoadInst>(instruction.getOperand(0));
    if (byte == nullptr) continue;
    byte->setMetadata(LLVMContext::MD_range, nullptr);
    byte->setMetadata(LLVMContext::MD_noundef, nullptr);
    replace_instruction(instruction, IRBuilder<>(&instruction).CreateIsNotNull(byte));
  }
}

void keep_allocations(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    // Clang marks the calls that `new` and `delete` make with this.
    if (auto* call = dyn_cast<CallBase>(&instruction)) call->removeFnAttr(Attribute::Builtin);
  }
  if (function.getName() == "malloc") function.addFnAttr(Attribute::NoBuiltin);
}

void allow_missing_references(Function& function) {
  const auto is_null_result = [](const Instruction& instruction) {
    if (!isa<ReturnInst>(instruction) || instruction.getNumOperands() == 0) return false;
    const auto* result = dyn_cast<LoadInst>(instruction.getOperand(0));
    if (result == nullptr) return isa<ConstantPointerNull>(instruction.getOperand(0));
    const auto* slot = dyn_cast<AllocaInst>(result->getPointerOperand());
    return slot != nullptr && any_of(slot->users(), [](const User* user) {
             return isa<StoreInst>(user) && isa<ConstantPointerNull>(user->getOperand(0));
           });
  };
  if (none_of(instructions(function), is_null_result)) return;
  AttributeMask promises = AttributeFuncs::getUBImplyingAttributes();
  promises.addAttribute(Attribute::NonNull);
  function.removeRetAttrs(promises);
  for (User* user : function.users()) {
    if (auto* call = dyn_cast<CallBase>(user)) call->removeRetAttrs(promises);
  }
}

void wrap_mixed_values(Function& function, const LoopInfo& loops) {
  InstructionSet mixed;
  for (Instruction& instruction : instructions(function)) {
    if (is_mixing(instruction, loops)) mixed.insert(&instruction);
  }
  for (std::size_t i = 0; i < mixed.size(); ++i) {
    add_consumers(mixed, *mixed[i]);
    if (isa<BinaryOperator>(mixed[i])) mixed[i]->setHasNoSignedWrap(false);
  }
}

void wrap_signed_overflow(Function& function) {
  InstructionSet indices;
  for (Instruction& instruction : instructions(function)) {
    if (may_take_index(instruction)) {
      for (Value* operand : instruction.operands()) add_if_index(indices, operand);
    } else if (is_counter_step(instruction)) {
      indices.insert(&instruction);
    }
  }
  add_operands_throughout(indices);

  for (Instruction& instruction : instructions(function)) {
    if (isa<OverflowingBinaryOperator>(instruction) && isa<BinaryOperator>(instruction) &&
        (!indices.contains(&instruction) ||
         (instruction.getOpcode() == Instruction::Mul && is_checked_for_equality(instruction)))) {
      instruction.setHasNoSignedWrap(false);
    }
    // Its second argument makes the lowest integer poison.
    using namespace PatternMatch;
    if (match(&instruction, m_Intrinsic<Intrinsic::abs>())) {
      instruction.setOperand(1, ConstantInt::getFalse(function.getContext()));
    }
  }
}

void keep_waiting_loops(Function& function, const LoopInfo& loops) {
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (!only_waits(*loop)) continue;
    // The function's other loops carry the same promise on their own.
    function.removeFnAttr(Attribute::MustProgress);
    if (MDNode* properties = loop->getLoopID()) {
      loop->setLoopID(makePostTransformationMetadata(function.getContext(), properties,
                                                     {"llvm.loop.mustprogress"}, {}));
    }
  }
}

void decide_unset_branches(Function& function) {
  for (BasicBlock& block : function) {
    Instruction* branch = block.getTerminator();
    if (isa<BranchInst, SwitchInst>(branch) && isa<UndefValue>(branch->getOperand(0))) {
      branch->setOperand(0, Constant::getNullValue(branch->getOperand(0)->getType()));
    }
  }
}

}  // namespace anywarp::cc
