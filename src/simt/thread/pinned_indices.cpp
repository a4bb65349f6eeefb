// One thread of a row loads its halo, and one of a block writes its result:
//
//     int x = blockIdx.x * 16 + threadIdx.x;
//     if (threadIdx.x == 0) tile[threadIdx.y][0] = in[y * width + max(x - 1, 0)];
//
// A gang would compute that address for all its lanes, and then use one of each row. But behind the
// test, threadIdx.x is *pinned* to 0. With all that follows from it computed again there, x is
// uniform, and the accesses are scalar.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/Local.h>

#include "simt/ir/data_flow.h"
#include "simt/ir/operations.h"
#include "simt/thread/passes.h"

namespace anywarp::simt {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr unsigned kLongestIndex = 16;  // in instructions

using Pins = SmallDenseMap<Value*, Value*, 8>;

bool follows_thread(const Value& value) {
  return any_of(sources_of(value, is_pure, kLongestIndex),
                [](const Instruction* source) { return is_call_to(*source, abi::kThread); });
}

/// Adds the indices that have only one value if `condition` is `outcome`.
void find_pins(Value* condition, bool outcome, Pins& pins, unsigned depth = 0) {
  Value* left = nullptr;
  Value* right = nullptr;
  const APInt* bound = nullptr;
  CmpPredicate predicate;
  if (outcome ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
              : match(condition, m_LogicalOr(m_Value(left), m_Value(right)))) {
    if (depth == 3) return;
    find_pins(left, outcome, pins, depth + 1);
    find_pins(right, outcome, pins, depth + 1);
  } else if (match(condition, m_ICmp(predicate, m_Value(left), m_APInt(bound))) &&
             follows_thread(*left)) {
    const ConstantRange if_true = ConstantRange::makeExactICmpRegion(predicate, *bound);
    const ConstantRange possible = ConstantRange::fromKnownBits(
        computeKnownBits(left, cast<Instruction>(condition)->getDataLayout()), false);
    const ConstantRange values = possible.intersectWith(outcome ? if_true : if_true.inverse());
    if (const APInt* only = values.getSingleElement())
      pins[left] = ConstantInt::get(left->getType(), *only);
  }
}

/// Rewrites the blocks that one block dominates.
class Pinner {
 public:
  Pinner(BasicBlock& first, Pins pins, const DominatorTree& dominators)
      : first_(first),
        start_(first.getFirstNonPHIIt()),
        pins_(std::move(pins)),
        dominators_(dominators) {}

  void run(SmallVectorImpl<WeakTrackingVH>& replaced) {
    SmallVector<BasicBlock*> blocks;
    dominators_.getDescendants(&first_, blocks);
    for (BasicBlock* block : blocks) {
      for (Instruction& user :
           make_range(block == &first_ ? start_ : block->getFirstNonPHIIt(), block->end())) {
        for (Use& operand : user.operands()) {
          Value* old = operand;
          operand.set(pinned(old, 0));
          if (operand != old) replaced.emplace_back(old);
        }
      }
    }
  }

 private:
  Value* pinned(Value* value, unsigned depth) {
    if (Value* known = pins_.lookup(value)) return known;
    auto* earlier = dyn_cast<Instruction>(value);
    if (earlier == nullptr || !is_pure(*earlier) || !value->getType()->isIntOrPtrTy() ||
        depth == kLongestIndex || dominators_.dominates(&first_, earlier->getParent()))
      return value;
    SmallVector<Value*, 4> operands;
    for (Value* operand : earlier->operand_values()) operands.push_back(pinned(operand, depth + 1));
    if (equal(operands, earlier->operand_values())) return pins_[value] = value;
    Instruction* copy = earlier->clone();
    for (const auto [position, operand] : enumerate(operands)) copy->setOperand(position, operand);
    copy->insertBefore(start_);
    return pins_[value] = copy;
  }

  BasicBlock& first_;
  const BasicBlock::iterator start_;
  Pins pins_;  ///< and all that has been computed again
  const DominatorTree& dominators_;
};

}  // namespace

void pin_indices(Function& kernel) {
  const DominatorTree dominators(kernel);
  SmallVector<WeakTrackingVH> replaced;
  for (BasicBlock& block : kernel) {
    const BasicBlock* before = block.getSinglePredecessor();
    const auto* branch =
        before != nullptr ? dyn_cast<BranchInst>(before->getTerminator()) : nullptr;
    if (branch == nullptr || !branch->isConditional()) continue;
    Pins pins;
    find_pins(branch->getCondition(), branch->getSuccessor(0) == &block, pins);
    if (!pins.empty()) Pinner(block, std::move(pins), dominators).run(replaced);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
}

}  // namespace anywarp::simt
