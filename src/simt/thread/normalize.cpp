// Undoes the optimiser's idioms, so that the analyses and the widener meet each operation in one
// form: addresses are integer arithmetic, no value is an aggregate, and a function has one exit.
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "simt/ir/operations.h"
#include "simt/thread/passes.h"
#include "support/internal_error.h"

namespace anywarp::simt {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

Value* as_integer(IRBuilderBase& builder, Value* pointer) {
  Value* integer = nullptr;
  if (match(pointer, m_IntToPtr(m_Value(integer))) && integer->getType()->isIntegerTy(64))
    return integer;
  return builder.CreatePtrToInt(pointer, builder.getInt64Ty());
}

Value* overflow_field(IRBuilderBase& builder, const WithOverflowInst& operation, unsigned field) {
  const auto opcode = operation.getBinaryOp();
  Value* result = builder.CreateBinOp(opcode, operation.getLHS(), operation.getRHS());
  if (field == 0) return result;
  Type* wide = builder.getIntNTy(2 * result->getType()->getIntegerBitWidth());
  const auto extend = [&](Value* value) {
    return builder.CreateIntCast(value, wide, operation.isSigned());
  };
  return builder.CreateICmpNE(
      extend(result),
      builder.CreateBinOp(opcode, extend(operation.getLHS()), extend(operation.getRHS())));
}

/// Branches often compute one index each, which would make their phi varying.
Value* common_expression(IRBuilderBase& builder, ArrayRef<Value*> values, unsigned depth) {
  if (all_equal(values)) return values.front();
  auto* first = dyn_cast<Instruction>(values.front());
  const auto is_alike = [&](const Value* other) {
    return isa<Instruction>(other) && first->isSameOperationAs(cast<Instruction>(other));
  };
  if (depth == 0 || first == nullptr || !isa<BinaryOperator, CastInst>(first) ||
      !all_of(values, is_alike))
    return nullptr;
  SmallVector<Value*, 2> operands;
  for (unsigned position = 0; position < first->getNumOperands(); ++position) {
    const auto column = map_to_vector(
        values, [&](Value* value) { return cast<User>(value)->getOperand(position); });
    operands.push_back(common_expression(builder, column, depth - 1));
    if (operands.back() == nullptr) return nullptr;
  }
  if (const auto* conversion = dyn_cast<CastInst>(first))
    return builder.CreateCast(conversion->getOpcode(), operands[0], first->getType());
  return builder.CreateNAryOp(first->getOpcode(), operands);
}

void merge_common_expressions(Function& function) {
  constexpr unsigned kMaxDepth = 4;
  const DominatorTree dominators(function);
  for (BasicBlock& block : function) {
    // Around a loop, one value's name may stand for two iterations' values.
    if (any_of(predecessors(&block),
               [&](BasicBlock* from) { return dominators.dominates(&block, from); }))
      continue;
    for (PHINode& phi : make_early_inc_range(block.phis())) {
      IRBuilder<> builder(&block, block.getFirstInsertionPt());
      if (Value* common =
              common_expression(builder, SmallVector<Value*>(phi.incoming_values()), kMaxDepth)) {
        phi.replaceAllUsesWith(common);
        phi.eraseFromParent();
      }
    }
  }
}

/// `max(x, y) < n` is two bounds checks, each of which may have a shape. Null for other
/// comparisons.
Value* compare_each(IRBuilderBase& builder, ICmpInst::Predicate predicate, Value* left,
                    Value* right, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 3;
  if (!isa<MinMaxIntrinsic>(left)) {
    std::swap(left, right);
    predicate = ICmpInst::getSwappedPredicate(predicate);
  }
  const auto* extreme = dyn_cast<MinMaxIntrinsic>(left);
  if (extreme == nullptr || !extreme->hasOneUse() || ICmpInst::isEquality(predicate) ||
      extreme->isSigned() != ICmpInst::isSigned(predicate) || depth == kMaxDepth)
    return depth == 0 ? nullptr : builder.CreateICmp(predicate, left, right);
  Value* first = compare_each(builder, predicate, extreme->getLHS(), right, depth + 1);
  Value* second = compare_each(builder, predicate, extreme->getRHS(), right, depth + 1);
  const bool one_suffices = ICmpInst::getStrictPredicate(predicate) == extreme->getPredicate();
  return one_suffices ? builder.CreateOr(first, second) : builder.CreateAnd(first, second);
}

/// The plainer form of an instruction, or null if it has none.
Value* plain_form(IRBuilderBase& builder, Instruction& instruction) {
  if (auto* element = dyn_cast<GetElementPtrInst>(&instruction)) {
    Value* offset = emitGEPOffset(&builder, element->getDataLayout(), element, true);
    return builder.CreateIntToPtr(
        builder.CreateAdd(as_integer(builder, element->getPointerOperand()), offset),
        element->getType());
  }
  if (auto* field = dyn_cast<ExtractValueInst>(&instruction)) {
    Value* aggregate = field->getAggregateOperand();
    const unsigned index = field->getIndices().front();
    if (const auto* operation = dyn_cast<WithOverflowInst>(aggregate))
      return overflow_field(builder, *operation, index);
    if (auto* swap = dyn_cast<AtomicCmpXchgInst>(aggregate); swap != nullptr && index == 1)
      return builder.CreateICmpEQ(builder.CreateExtractValue(swap, 0), swap->getCompareOperand());
  }
  Value* left = nullptr;
  Value* right = nullptr;
  if (match(&instruction, m_DisjointOr(m_Value(left), m_Value(right))))
    return builder.CreateAdd(left, right);
  // `max(x - 1, 0)`, which is an index that is clamped.
  if (instruction.getType()->getScalarSizeInBits() >= 32 &&
      match(&instruction, m_Intrinsic<Intrinsic::usub_sat>(m_Value(left), m_Value(right))))
    return builder.CreateSub(builder.CreateBinaryIntrinsic(Intrinsic::umax, left, right), right);
  if (auto* compare = dyn_cast<ICmpInst>(&instruction))
    return compare_each(builder, compare->getPredicate(), compare->getOperand(0),
                        compare->getOperand(1));
  // A 32-bit index, sign-extended and scaled.
  std::uint64_t up = 0;
  std::uint64_t down = 0;
  if (instruction.getType()->isIntegerTy(64) &&
      match(&instruction, m_AShr(m_Shl(m_Value(left), m_ConstantInt(up)), m_ConstantInt(down))) &&
      up == 32 && down <= up) {
    Value* index = builder.CreateTrunc(left, builder.getInt32Ty());
    return builder.CreateShl(builder.CreateSExt(index, left->getType()), up - down);
  }
  return nullptr;
}

void unify_exits(Function& function) {
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "exit", &function));
  BasicBlock* exit = builder.GetInsertBlock();
  Type* type = function.getReturnType();
  PHINode* result = type->isVoidTy() ? nullptr : builder.CreatePHI(type, 1);
  for (BasicBlock& block : function) {
    Instruction* end = block.getTerminator();
    if (!isa_and_present<ReturnInst, UnreachableInst>(end)) continue;
    if (result != nullptr) {
      result->addIncoming(isa<ReturnInst>(end) ? end->getOperand(0) : Constant::getNullValue(type),
                          &block);
    }
    IRBuilder<>(end).CreateBr(exit);
    end->eraseFromParent();
  }
  if (result != nullptr) {
    builder.CreateRet(result);
  } else {
    builder.CreateRetVoid();
  }
}

/// LLVM's fix-irreducible drops a phi's value if one block branches both to the header of a cycle
/// and to another of its entries. So each edge to an entry gets a block to itself.
void split_irreducible_edges(Function& function) {
  CycleInfo cycles;
  cycles.compute(function);
  std::vector<std::pair<Instruction*, unsigned>> edges;
  for (BasicBlock& block : function) {
    for (const auto [position, target] : enumerate(successors(&block))) {
      const Cycle* cycle = cycles.getCycle(target);
      while (cycle != nullptr && (cycle->isReducible() || !cycle->isEntry(target)))
        cycle = cycle->getParentCycle();
      if (cycle != nullptr) edges.emplace_back(block.getTerminator(), position);
    }
  }
  for (const auto& [branch, position] : edges) SplitCriticalEdge(branch, position);
}

}  // namespace

void normalize(Function& function) {
  SmallVector<WeakTrackingVH> replaced;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (is_call_to(instruction, abi::kExit) ||
        isa<AssumeInst, LifetimeIntrinsic, NoAliasScopeDeclInst>(instruction)) {
      instruction.eraseFromParent();
      continue;
    }
    IRBuilder<> builder(&instruction);
    if (Value* plain = plain_form(builder, instruction)) {
      instruction.replaceAllUsesWith(plain);
      replaced.emplace_back(&instruction);
    }
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
  unify_exits(function);
  // Not removeUnreachableBlocks, which would put an `unreachable` back after each trap.
  EliminateUnreachableBlocks(function);
  merge_common_expressions(function);
  split_irreducible_edges(function);
}

void isolate_waits(Function& function, const Target& target) {
  std::vector<Instruction*> waits;
  for (Instruction& instruction : instructions(function)) {
    if (barrier_op(instruction) || warp_op(instruction) ||
        (target.width < abi::kWarpSize && needs_lockstep(instruction)))
      waits.push_back(&instruction);
  }
  for (Instruction* wait : reverse(waits)) wait->getParent()->splitBasicBlock(wait, "wait");

  // A back edge gets a block to itself: where the lanes that go round again are gathered.
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    BasicBlock* latch = loop->getLoopLatch();
    support::ensure(latch != nullptr, "a loop has one back edge");
    if (latch->getSingleSuccessor() != nullptr) continue;
    BasicBlock* header = loop->getHeader();
    BasicBlock* again = BasicBlock::Create(function.getContext(), "again", &function);
    BranchInst::Create(header, again)->setDebugLoc(latch->getTerminator()->getDebugLoc());
    latch->getTerminator()->replaceSuccessorWith(header, again);
    header->replacePhiUsesWith(latch, again);
  }
}

}  // namespace anywarp::simt
