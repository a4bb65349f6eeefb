// Most gangs are far from any edge. Yet this kernel makes them all pay for the edges:
//
//     int x = i % width, y = i / width;
//     if (y < height) out[i] = in[y * width + max(x - 1, 0)];
//
// The division and the clamp hide that the addresses are contiguous, and the test needs a mask.
//
// So the code gets a second copy, behind a *gate* that tests a few scalars: that all lanes are on,
// that they lie in one row, and that x is at least 1. In the copy, y is uniform, x counts up
// through the lanes, the clamp is gone and the branch is uniform. Other gangs take the original.
//
// The method is to look in the copy for an instruction that varies though its operands have shapes,
// to guess its usual outcome from sample gangs, and to replace it if enough of them would still
// pass the gate. That gives more values a shape, so the search is repeated.
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ProfDataUtils.h>

#include <deque>

#include "simt/ir/operations.h"
#include "simt/plan/plan.h"
#include "simt/plan/shape_rules.h"
#include "simt/tune/linear_form.h"
#include "simt/tune/passes.h"
#include "simt/tune/pieces.h"
#include "simt/tune/ranges.h"
#include "simt/tune/samples.h"

namespace anywarp::simt {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr unsigned kMaxRounds = 8;
constexpr std::size_t kMaxTests = 16;
/// Of the sample gangs, how many must still pass the gate.
constexpr std::size_t kLeastPassing = Samples::kGangs * 45 / 100;

/// The x for which `x + rest` is in `wanted`, whatever `rest` is.
ConstantRange always_reaching(const ConstantRange& wanted, const ConstantRange& rest) {
  return wanted.inverse().sub(rest).inverse();
}

class Gate {
 public:
  Gate(Piece piece, Ranges& ranges, Samples& samples)
      : piece_(std::move(piece)), builder_(piece_.gate), ranges_(&ranges), samples_(&samples) {
    passing_.set();
  }

  /// Whether anything changed.
  bool simplify_copy(const Plan& plan) {
    bool changed = false;
    for (BasicBlock* block : live_blocks()) {
      for (Instruction& value : *block) {
        if (value.use_empty() || !value.getType()->isIntegerTy()) continue;
        Value* simpler = simplifyInstruction(&value, value.getDataLayout());
        if (simpler == nullptr && is_pure(value)) simpler = assume_usual(value, plan);
        if (simpler == nullptr || simpler == &value) continue;
        value.replaceAllUsesWith(simpler);
        changed = true;
      }
    }
    // What could not be hoisted may now be.
    for (auto& [value, hoisted] : piece_.at_gate) {
      if (hoisted == nullptr) hoisted.reset();
    }
    return changed;
  }

  void close() {
    const bool pays = (!tests_.empty() || piece_.may_be_masked) && has_work();
    SmallVector<Value*> arguments;
    for (const Test& test : tests_) {
      if (test.bound != nullptr) {
        append_range(arguments, std::array{test.value, test.bound});
      } else {
        arguments.push_back(builder_.CreateSub(test.value, builder_.getInt(test.range.getLower())));
        arguments.push_back(builder_.getInt(test.range.getUpper() - test.range.getLower()));
      }
    }
    Value* passes = builder_.getFalse();
    if (pays) passes = builder_.CreateCall(piece_.gate->getCalledFunction(), arguments);
    const auto passing = static_cast<std::uint32_t>(passing_.count());
    setBranchWeights(*piece_.gate->getParent()->getTerminator(),
                     {passing, Samples::kGangs + 1 - passing}, false);
    piece_.gate->replaceAllUsesWith(passes);
    piece_.gate->eraseFromParent();
  }

 private:
  /// `value` is in `range`, or else below `bound`. The terms are those that it is the sum of.
  struct Test {
    Value* value;
    ConstantRange range;
    Value* bound = nullptr;
    SmallVector<LinearForm::Term, 4> terms{};
  };

  /// A copy for the gangs that have nothing to do would be of no use.
  [[nodiscard]] bool has_work() const {
    const auto count = [](ArrayRef<BasicBlock*> blocks, bool writes) {
      std::size_t found = 0;
      for (const BasicBlock* block : blocks) {
        found += count_if(*block, [&](const Instruction& access) {
          return address_of(access) != nullptr && !is_block_constant(access) &&
                 access.mayWriteToMemory() == writes;
        });
      }
      return found;
    };
    const std::size_t reads = count(live_blocks(), false);
    const std::size_t writes = count(live_blocks(), true);
    return (reads > 0 && writes > 0) ||
           4 * (reads + writes) >= count(piece_.copy, false) + count(piece_.copy, true);
  }

  /// Those that the branches which have been decided still lead to.
  [[nodiscard]] std::vector<BasicBlock*> live_blocks() const {
    SmallPtrSet<const BasicBlock*, 16> reached{piece_.copy.front()};
    std::vector<BasicBlock*> live;
    for (BasicBlock* block : piece_.copy) {
      if (!reached.contains(block)) continue;
      live.push_back(block);
      const auto& branch = *cast<BranchInst>(block->getTerminator());
      if (const auto* known =
              branch.isConditional() ? dyn_cast<ConstantInt>(branch.getCondition()) : nullptr) {
        reached.insert(branch.getSuccessor(known->isOne() ? 0 : 1));
      } else {
        reached.insert_range(successors(block));
      }
    }
    return live;
  }

  /// What the instruction comes to once the gate has one more test, or null.
  Value* assume_usual(Instruction& value, const Plan& plan) {
    const Shape shape = plan.shape(&value);
    const auto is_varying = [&](const Value* operand) { return plan.shape(operand).is_varying(); };
    if (!(shape.is_varying() || shape.wrap) || any_of(value.operand_values(), is_varying) ||
        !is_index_type(value.getOperand(0)->getType()) ||
        value.getOperand(0)->getType()->isPointerTy())
      return nullptr;
    if (auto* compare = dyn_cast<ICmpInst>(&value)) {
      const auto answer =
          decide(compare->getPredicate(), value.getOperand(0), value.getOperand(1), plan);
      return answer ? builder_.getInt1(*answer) : nullptr;
    }
    if (auto* extreme = dyn_cast<MinMaxIntrinsic>(&value)) {
      const auto answer =
          decide(extreme->getPredicate(), extreme->getLHS(), extreme->getRHS(), plan);
      return answer ? value.getOperand(*answer ? 0 : 1) : nullptr;
    }
    if (isa<ZExtInst>(value)) {
      // An unsigned `i - 1` is huge in an idle lane, and so seems to wrap.
      Value* index = value.getOperand(0);
      if (!value.hasNonNeg() && !ranges_->of(index).isAllNonNegative() &&
          !ranges_->of(index).isFullSet() && require(index, not_negative(index)))
        value.setNonNeg();
      return nullptr;
    }
    const APInt* constant = nullptr;
    if (match(&value, m_And(m_Value(), m_APInt(constant))) && constant->isMask() &&
        !constant->isAllOnes())
      return divide_once(value, builder_.getInt(*constant + 1), Instruction::URem);
    if (match(&value, m_LShr(m_Value(), m_APInt(constant))) &&
        constant->ult(constant->getBitWidth()))
      return divide_once(value, builder_.getInt(APInt(constant->getBitWidth(), 1) << *constant),
                         Instruction::UDiv);
    if (value.isIntDivRem() && plan.shape(value.getOperand(1)).is_uniform())
      return divide_once(value, value.getOperand(1), value.getOpcode());
    return nullptr;
  }

  static ConstantRange not_negative(const Value* value) {
    const unsigned bits = value->getType()->getIntegerBitWidth();
    return {APInt::getZero(bits), APInt::getSignedMinValue(bits)};
  }

  std::optional<bool> decide(ICmpInst::Predicate predicate, Value* left, Value* right,
                             const Plan& plan) {
    if (isa<Constant>(left) || (plan.shape(left).is_uniform() && !isa<Constant>(right))) {
      std::swap(left, right);
      predicate = ICmpInst::getSwappedPredicate(predicate);
    }
    if (const auto* bound = dyn_cast<ConstantInt>(right)) {
      const ConstantRange yes = ConstantRange::makeExactICmpRegion(predicate, bound->getValue());
      if (std::optional<Test> test = test_for(left, yes); test && add(*test, true)) return true;
      if (std::optional<Test> test = test_for(left, yes.inverse()); test && add(*test, true))
        return false;
      return std::nullopt;
    }
    left = piece_.hoisted(left);
    Value* bound = piece_.hoisted(right);
    if (left == nullptr || bound == nullptr) return std::nullopt;
    Value* answer =
        builder_.CreateZExt(builder_.CreateICmp(predicate, left, bound), builder_.getInt32Ty());
    for (const bool usual : {true, false}) {
      if (add({answer, APInt(32, usual ? 1 : 0)}, true)) return usual;
    }
    // With a size that is not known, an index is usually below it.
    if (ICmpInst::isEquality(predicate) || !plan.shape(right).is_uniform() ||
        samples_->within(answer, ConstantRange::getFull(32)))
      return std::nullopt;
    if (ICmpInst::isSigned(predicate) && !require(bound, not_negative(bound))) return std::nullopt;
    if (!add({left, ConstantRange::getFull(1), bound}, false)) return std::nullopt;
    return ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate);
  }

  /// A test of what is known at the gate, which keeps `value` in `range` wherever it is computed.
  std::optional<Test> test_for(Value* value, const ConstantRange& range) {
    const LinearForm form = LinearForm::of(value, [](const Instruction&) { return true; });
    ConstantRange rest(form.constant);
    Test test{nullptr, range};
    for (const auto& [part, factor] : form.terms) {
      if (Value* known = piece_.hoisted(part)) {
        test.terms.push_back({known, factor});
        Value* term = builder_.CreateMul(known, builder_.getInt(factor));
        test.value = test.value == nullptr ? term : builder_.CreateAdd(test.value, term);
      } else {
        rest = rest.add(ranges_->of(part).multiply(factor));
      }
    }
    test.range = always_reaching(range, rest);
    if (test.value == nullptr || test.range.isEmptySet()) return std::nullopt;
    return test;
  }

  bool require(Value* value, const ConstantRange& range) {
    if (range.contains(ranges_->of(value))) return true;
    const std::optional<Test> test = test_for(value, range);
    return test && add(*test, false);
  }

  /// False if too few gangs would pass, or if it `needs_evidence` and the samples have none.
  bool add(const Test& test, bool needs_evidence) {
    if (test.bound == nullptr && test.range.isFullSet()) return true;
    const auto within =
        test.bound == nullptr ? samples_->within(test.value, test.range) : std::nullopt;
    const Samples::Set passing = within ? passing_ & *within : passing_;
    if ((needs_evidence && !within) || passing.count() < kLeastPassing) return false;
    for (Test& other : tests_) {
      if (test.terms.empty() || !std::ranges::is_permutation(test.terms, other.terms)) continue;
      const auto both = other.range.exactIntersectWith(test.range);
      if (!both || both->isEmptySet()) continue;
      other.range = *both;
      passing_ = passing;
      return true;
    }
    if (tests_.size() == kMaxTests) return false;
    tests_.push_back(test);
    passing_ = passing;
    return true;
  }

  /// All lanes usually have the first lane's quotient, and their remainders show whether they do.
  Value* divide_once(Instruction& division, Value* divisor, unsigned opcode) {
    Value* dividend = piece_.hoisted(division.getOperand(0));
    divisor = piece_.hoisted(divisor);
    if (dividend == nullptr || divisor == nullptr || !require(divisor, not_negative(divisor)))
      return nullptr;
    const bool is_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem;
    if (is_signed && !require(dividend, not_negative(dividend))) return nullptr;
    const auto [known, is_new] = divisions_.try_emplace({dividend, divisor});
    if (is_new) known->second = quotient_and_remainder(dividend, divisor);
    return opcode == Instruction::UDiv || opcode == Instruction::SDiv ? known->second.first
                                                                      : known->second.second;
  }

  std::pair<Value*, Value*> quotient_and_remainder(Value* dividend, Value* divisor) {
    Type* type = dividend->getType();
    const unsigned bits = type->getIntegerBitWidth();
    auto* first_lane =
        cast<Function>(piece_.gate->getModule()
                           ->getOrInsertFunction(kFirstLane + std::to_string(bits), type, type)
                           .getCallee());
    first_lane->setAttributes(piece_.gate->getCalledFunction()->getAttributes());
    // The limit keeps the sum of the product and the remainder from wrapping, and gives a range.
    const APInt limit =
        APIntOps::umin(ranges_->of(dividend).getUnsignedMax(), APInt::getSignedMaxValue(bits));
    Value* first = builder_.CreateBinaryIntrinsic(
        Intrinsic::umin, builder_.CreateCall(first_lane, dividend), builder_.getInt(limit));
    const auto* constant = dyn_cast<ConstantInt>(divisor);
    if (constant != nullptr && constant->isZero()) return {};
    Value* quotient = builder_.CreateUDiv(
        first, constant != nullptr ? divisor
                                   : builder_.CreateBinaryIntrinsic(Intrinsic::umax, divisor,
                                                                    ConstantInt::get(type, 1)));
    Value* remainder = builder_.CreateSub(dividend, builder_.CreateMul(quotient, divisor));
    // A divisor that is not known is taken for a long row.
    const bool holds = constant != nullptr
                           ? require(remainder, {APInt::getZero(bits), constant->getValue()})
                           : add({remainder, ConstantRange::getFull(1), divisor}, false);
    return holds ? std::pair(quotient, remainder) : std::pair<Value*, Value*>();
  }

  Piece piece_;
  IRBuilder<> builder_;
  Ranges* ranges_;
  Samples* samples_;
  Samples::Set passing_;
  std::vector<Test> tests_;
  DenseMap<std::pair<Value*, Value*>, std::pair<Value*, Value*>> divisions_;
};

}  // namespace

void copy_for_whole_gangs(Function& kernel, const Target& target) {
  if (target.width == 1) return;
  std::vector<Piece> pieces = copy_pieces(kernel, target);
  Ranges ranges(kernel);
  Samples samples(target);
  std::deque<Gate> gates;
  for (Piece& piece : pieces) gates.emplace_back(std::move(piece), ranges, samples);
  bool changed = !gates.empty();
  for (unsigned round = 0; changed && round < kMaxRounds; ++round) {
    const Plan plan(kernel, target, false);
    changed = false;
    for (Gate& gate : gates) changed |= gate.simplify_copy(plan);
  }
  for (Gate& gate : gates) gate.close();
}

}  // namespace anywarp::simt
