#include "simt/ir/verifier.h"

#include <fmt/format.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "simt/ir/operations.h"
#include "support/internal_error.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

void ensure_at(const Instruction& instruction, bool holds, const char* promise,
               std::source_location place = std::source_location::current()) {
  if (holds) return;
  std::string text;
  raw_string_ostream(text) << instruction;
  throw support::InternalError(
      fmt::format("it is not true that {}, at `{}` in the thread IR of {}", promise,
                  StringRef(text).trim().str(), instruction.getFunction()->getName().str()),
      place);
}

bool is_constant_up_to(const Value* value, std::uint64_t most) {
  const auto* constant = dyn_cast<ConstantInt>(value);
  return constant != nullptr && constant->getValue().ule(most);
}

void verify_call(const CallInst& call) {
  ensure_at(call, call.getCalledFunction() != nullptr, "every call is direct");
  const auto takes = [&](unsigned arguments, auto last_choice) {
    return call.arg_size() == arguments &&
           is_constant_up_to(call.getArgOperand(0), static_cast<std::uint64_t>(last_choice));
  };
  if (is_call_to(call, abi::kBarrier)) {
    ensure_at(call, takes(4, abi::BarrierOp::kAny), "a barrier has a BarrierOp and three operands");
  } else if (is_call_to(call, abi::kWarp)) {
    ensure_at(call, takes(4, abi::WarpOp::kXor), "a collective has a WarpOp and three operands");
  } else if (is_call_to(call, abi::kThreadIndex) || is_call_to(call, abi::kBlockSize)) {
    ensure_at(call, takes(1, 2), "an axis is the constant 0, 1 or 2");
  }
  if (barrier_op(call) || warp_op(call) || is_call_to(call, abi::kActiveMask))
    ensure_at(call, call.isConvergent(), "an operation between threads is convergent");
}

/// What holds from the first pass to the widener.
void verify_instruction(const Instruction& instruction) {
  const Type* type = instruction.getType();
  ensure_at(
      instruction,
      !type->isVectorTy() && (!type->isAggregateType() || isa<AtomicCmpXchgInst>(instruction)),
      "values are scalars");
  if (const auto* call = dyn_cast<CallInst>(&instruction)) verify_call(*call);
}

void verify_lowered_instruction(const Instruction& instruction) {
  verify_instruction(instruction);
  ensure_at(instruction, !instruction.hasPoisonGeneratingFlags(), "no flag makes a result poison");
  if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
    ensure_at(instruction, variable->isStaticAlloca(), "allocas are fixed, in the entry block");
  if (is_call_to(instruction, abi::kExit)) {
    ensure_at(instruction, isa<UnreachableInst>(instruction.getNextNode()),
              "nothing follows an exit");
  }
}

void verify_normal_instruction(const Instruction& instruction, const Target& target,
                               bool is_in_kernel) {
  verify_instruction(instruction);
  ensure_at(instruction, !isa<AllocaInst>(instruction), "every local has its place in the state");
  ensure_at(instruction, !isa<GetElementPtrInst>(instruction), "addresses are integer arithmetic");
  ensure_at(instruction, !instruction.isTerminator() || isa<BranchInst, ReturnInst>(instruction),
            "a block ends in a branch or a return");
  for (const char* name : {abi::kThreadIndex, abi::kBlockSize, abi::kIsLocal, abi::kExit, kFrame})
    ensure_at(instruction, !is_call_to(instruction, name), "a pass has replaced this operation");

  const bool waits = barrier_op(instruction) || warp_op(instruction);
  if (waits) ensure_at(instruction, is_in_kernel, "threads wait only in the kernel's own body");
  if (waits || (target.width < abi::kWarpSize && needs_lockstep(instruction))) {
    const BasicBlock& block = *instruction.getParent();
    ensure_at(instruction,
              &instruction == &block.front() && block.getSinglePredecessor() != nullptr,
              "a wait starts a block that has one predecessor");
  }
}

/// What Flow needs to put the blocks in order.
void verify_control_flow(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  unsigned exits = 0;
  for (const BasicBlock& block : function) {
    const Instruction& end = *block.getTerminator();
    ensure_at(end, dominators.isReachableFromEntry(&block), "every block can be reached");
    if (succ_empty(&block)) ensure_at(end, ++exits == 1, "a function has one exit");
  }
  ReversePostOrderTraversal<const Function*> order(&function);
  ensure_at(function.front().front(), !containsIrreducibleCFG<const BasicBlock*>(order, loops),
            "every loop has one entry");
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    const Instruction& start = loop->getHeader()->front();
    ensure_at(start, loop->isLoopSimplifyForm(), "loops are in simplified form");
    ensure_at(start, loop->getLoopLatch()->getSingleSuccessor() != nullptr,
              "a back edge has a block to itself");
    ensure_at(start, loop->isLCSSAForm(dominators), "values leave a loop through phis");
  }
}

}  // namespace

void verify_lowered(Function& kernel) {
  support::ensure(kernel.arg_empty() && kernel.getReturnType()->isVoidTy(),
                  "a kernel takes and returns nothing");
  for (const Function& function : *kernel.getParent()) {
    support::ensure(
        function.isDeclaration() || function.hasLocalLinkage() != (&function == &kernel),
        "the kernel is the only external definition");
    for (const Instruction& instruction : instructions(function))
      verify_lowered_instruction(instruction);
  }
}

void verify_ready_to_widen(Function& kernel, const Target& target) {
  for (Function& function : *kernel.getParent()) {
    if (function.isDeclaration()) continue;
    for (const Instruction& instruction : instructions(function))
      verify_normal_instruction(instruction, target, &function == &kernel);
    verify_control_flow(function);
  }
}

}  // namespace anywarp::simt
