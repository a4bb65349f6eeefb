#include "explain/prices.h"

#include <llvm/IR/IntrinsicInst.h>

#include "explain/causes.h"
#include "simt/ir/operations.h"
#include "simt/widen/matrices.h"

namespace anywarp::explain {

using namespace llvm;
using simt::Form;
using simt::Memory;
using simt::Plan;
using simt::Shape;

namespace {

// For the whole gang.
constexpr double kScalarPrice = 0.5;
constexpr double kLockedPrice = 20;
constexpr double kMatrixPrice = 128;
// For each register that a value fills.
constexpr double kDivisionPrice = 8;
constexpr double kMaskedPrice = 1.5;
constexpr double kShuffledPrice = 4;
constexpr double kDivergencePrice = 1.5;
constexpr double kWarpOperationPrice = 3;
constexpr double kCallPrice = 20;
constexpr double kCutPrice = 4;
// For each lane.
constexpr double kGatherPrice = 1;
constexpr double kLaneLoopPrice = 2;
constexpr double kLongDivisionPrice = 10;
constexpr double kCallForLanePrice = 30;

/// How many vector registers hold that many bytes for each lane.
double registers_for(const Plan& plan, std::uint64_t bytes = 4) {
  const simt::Target& target = plan.target();
  return std::max(1.0, static_cast<double>(target.width * bytes) / (4 * target.cpu.lanes));
}

bool is_slow_arithmetic(const Instruction& instruction) {
  if (instruction.isIntDivRem()) return !isa<Constant>(instruction.getOperand(1));
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return instruction.getOpcode() == Instruction::FDiv ||
         (call != nullptr && call->getIntrinsicID() == Intrinsic::sqrt);
}

std::uint64_t bytes_moved(const Instruction& access) {
  if (isa<MemTransferInst>(access)) return simt::kCopyBytes;
  return bytes_of(access);
}

Expense why_scattered(const Plan& plan, const Instruction& access) {
  const Value* address = simt::address_of(access);
  if (const auto* copy = dyn_cast<MemTransferInst>(&access)) {
    address =
        plan.shape(copy->getRawSource()).is_varying() ? copy->getRawSource() : copy->getRawDest();
  } else if (simt::memory_of(access) == Memory::kLocal) {
    return Expense::kLocalArray;
  } else if (simt::memory_of(access) == Memory::kShared) {
    if (!plan.shape(address).is_varying()) return Expense::kSharedLayout;
  } else if (access.isAtomic()) {
    return Expense::kOrderedAccess;
  }
  if (!plan.shape(address).is_varying()) return Expense::kFixedStride;
  return origin_of(plan, *address, {}).expense;
}

Price price_of_vector(const Plan& plan, const Instruction& access) {
  const std::uint64_t bytes = bytes_moved(access);
  const double registers = registers_for(plan, bytes);
  if (const Value* address = simt::address_of(access)) {
    const Shape shape = plan.shape(address);
    const bool is_contiguous = std::cmp_equal(shape.offset(1), bytes);
    if (!is_contiguous) return {Expense::kShuffledAccess, kShuffledPrice * registers};
  }
  if (plan.block(plan.flow().node(access.getParent())).all_lanes)
    return {Expense::kVectorAccess, registers};
  return {Expense::kMaskedAccess, kMaskedPrice * registers};
}

Price price_of_atomic(const Plan& plan, const Instruction& atomic, Form form) {
  const double lanes = plan.target().width;
  const double each = simt::memory_of(atomic) == Memory::kShared ? kScalarPrice : kLockedPrice;
  if (form == Form::kOnce) return {Expense::kAtomic, each + registers_for(plan)};
  if (form == Form::kTakeTurns) return {Expense::kAtomic, each + (lanes * kLaneLoopPrice)};
  return {Expense::kAtomic, lanes * (each + kLaneLoopPrice)};
}

}  // namespace

// An access that is a call stores several fields, which follow its address.
std::int64_t bytes_of(const Instruction& access) {
  const auto* fields = dyn_cast<CallInst>(&access);
  if (fields == nullptr) return static_cast<std::int64_t>(simt::access_size(access));
  return std::int64_t{fields->arg_size() - 1} *
         fields->getArgOperand(1)->getType()->getScalarSizeInBits() / 8;
}

Price price_of(const Plan& plan, const Instruction& instruction) {
  if (instruction.isTerminator()) {
    if (plan.diverges(plan.flow().node(instruction.getParent())))
      return {Expense::kDivergence, kDivergencePrice * registers_for(plan)};
    return {Expense::kScalar, instruction.getNumSuccessors() > 1 ? kScalarPrice : 0};
  }
  if (const auto* call = dyn_cast<CallInst>(&instruction); call && simt::is_matrix_step(*call)) {
    // The other steps only move a register to or from the routine.
    const bool is_routine = simt::matrix_op(*call->getCalledFunction()).has_value();
    return {Expense::kMatrixOperation, is_routine ? kMatrixPrice : registers_for(plan)};
  }
  if (simt::warp_op(instruction))
    return {Expense::kWarpOperation, kWarpOperationPrice * registers_for(plan)};
  const bool computes = simt::is_pure(instruction) || simt::short_float_op(instruction);
  if (!computes || instruction.getType()->isVoidTy() ||
      isa<PHINode, BitCastInst, IntToPtrInst, PtrToIntInst, FreezeInst>(instruction))
    return {};
  const bool is_scalar = plan.target().width == 1 || !plan.shape(&instruction).is_varying();
  // Wide integers are mostly addresses, which an access takes apart again.
  const double registers = registers_for(plan, instruction.getType()->isDoubleTy() ? 8 : 4);
  if (is_slow_arithmetic(instruction)) {
    return {instruction.isIntDivRem() ? Expense::kIntegerDivision : Expense::kFloatDivision,
            kDivisionPrice * (is_scalar ? 1 : registers)};
  }
  return is_scalar ? Price{Expense::kScalar, kScalarPrice} : Price{Expense::kArithmetic, registers};
}

Price price_of(const Plan& plan, const Instruction& instruction, Form form) {
  const double lanes = plan.target().width;
  if (form == Form::kWideCall) return {Expense::kCall, kCallPrice * registers_for(plan)};
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return price_of_atomic(plan, instruction, form);
  if (instruction.isIntDivRem()) return {Expense::kLongDivision, lanes * kLongDivisionPrice};
  if (simt::address_of(instruction) == nullptr && !isa<MemTransferInst>(instruction)) {
    // A failed assert ends the kernel, so it is never where the time goes.
    if (simt::is_call_to(instruction, std::string(abi::kServicePrefix) + "__assertfail")) return {};
    return {Expense::kCallForEachLane, lanes * kCallForLanePrice};
  }
  if (plan.target().width == 1) return {Expense::kScalar, 1};
  switch (form) {
    case Form::kOnce:
    case Form::kOncePerRow:
      return {Expense::kScalar, 1};
    case Form::kVector:
    case Form::kVectorIfFull:
      return price_of_vector(plan, instruction);
    case Form::kGather:
      return {why_scattered(plan, instruction), lanes * kGatherPrice, "gathers"};
    default:
      return {why_scattered(plan, instruction), lanes * kLaneLoopPrice, "lane loops"};
  }
}

Price price_of_cut(const Plan& plan) { return {Expense::kCut, kCutPrice * registers_for(plan)}; }

}  // namespace anywarp::explain
