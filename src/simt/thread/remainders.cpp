#include "simt/thread/remainders.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

#include <algorithm>
#include <bit>

#include "simt/ir/operations.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

constexpr std::size_t kMostRemainderTerms = 6;
constexpr unsigned kDeepestRemainder = 200;

Remainder only(Value* value) { return {.terms = {{value, 1}}}; }

unsigned low_part(const APInt& number, unsigned bits) {
  return number.zextOrTrunc(bits).getZExtValue();
}

}  // namespace

bool Remainder::operator==(const Remainder& other) const {
  return constant == other.constant && std::ranges::is_permutation(terms, other.terms);
}

void Remainder::add(const Remainder& other, unsigned factor, unsigned bits) {
  const auto mask = maskTrailingOnes<unsigned>(bits);
  constant = (constant + (factor * other.constant)) & mask;
  for (const Term& term : other.terms) {
    auto* same = std::ranges::find(terms, term.value, &Term::value);
    if (same == terms.end()) same = &terms.emplace_back(Term{term.value, 0});
    same->factor = (same->factor + (factor * term.factor)) & mask;
  }
  erase_if(terms, [](const Term& term) { return term.factor == 0; });
}

Remainder Remainders::of(Value* value, unsigned bits) {
  if (bits == 0 || isa<UndefValue>(value)) return {};
  if (const auto* number = dyn_cast<ConstantInt>(value))
    return {.constant = low_part(number->getValue(), bits)};
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr || depth_ == kDeepestRemainder) return only(value);

  const auto known = known_.find({value, bits});
  if (known != known_.end() && known->second == only(value)) return known->second;
  ++depth_;
  Remainder result;
  if (known == known_.end()) {
    // Until its answer is known, a phi stands for itself. That ends the way round a loop.
    if (isa<PHINode>(value)) known_[{value, bits}] = only(value);
    result = derive(*instruction, bits).value_or(only(value));
    if (result.terms.size() > kMostRemainderTerms) result = only(value);
    if (result == only(value)) {
      const KnownBits low = computeKnownBits(value, instruction->getDataLayout()).zextOrTrunc(bits);
      if (low.isConstant()) result = {.constant = low_part(low.getConstant(), bits)};
    }
    known_[{value, bits}] = result;
  } else {
    // It may have been found on the way round a loop, in terms of a phi that has an answer by now.
    const Remainder earlier = known->second;
    result.constant = earlier.constant;
    for (const auto& [term, factor] : earlier.terms)
      result.add(scaled(term, factor, bits), 1, bits);
  }
  --depth_;
  return result;
}

Remainder Remainders::scaled(Value* value, std::uint64_t factor, unsigned bits) {
  const unsigned zeros = std::min<unsigned>(std::countr_zero(factor), bits);
  Remainder result;
  result.add(of(value, bits - zeros), static_cast<unsigned>(factor), bits);
  return result;
}

unsigned Remainders::promised_alignment(const Instruction& value) const {
  for (const char* arena : {abi::kShared, abi::kGlobals, abi::kConstants, kState}) {
    if (is_call_to(value, arena)) return abi::kArenaAlignment;
  }
  const std::optional<std::int64_t> offset = offset_in(abi::kParameters, value);
  if (!offset || !value.getType()->isIntOrPtrTy() || access_size(value) != 8) return 1;
  const auto pointer =
      std::ranges::find(facts_.pointers, *offset, &abi::LaunchFacts::Pointer::offset);
  return pointer != facts_.pointers.end() ? pointer->alignment : 1;
}

std::optional<Remainder> Remainders::derive(Instruction& value, unsigned bits) {
  if (promised_alignment(value) >= 1U << bits) return Remainder{};
  const auto is_wide = [](const Type* type) {
    return type->isPointerTy() || (type->isIntegerTy() && type->getIntegerBitWidth() >= 8);
  };
  if (!is_wide(value.getType())) return std::nullopt;
  const auto operand = [&](unsigned which) { return of(value.getOperand(which), bits); };
  const auto if_alike = [&](unsigned first) {
    const Remainder one = operand(first);
    return one == operand(first + 1) ? std::optional(one) : std::nullopt;
  };
  if (isa<MinMaxIntrinsic>(value)) return if_alike(0);
  const auto* constant =
      isa<BinaryOperator>(value) ? dyn_cast<ConstantInt>(value.getOperand(1)) : nullptr;
  switch (value.getOpcode()) {
    case Instruction::PHI:
      return of_phi(cast<PHINode>(value), bits);
    case Instruction::Select:
      return if_alike(1);
    case Instruction::ZExt:
    case Instruction::SExt:
    case Instruction::Trunc:
    case Instruction::PtrToInt:
    case Instruction::IntToPtr:
    case Instruction::Freeze:
      return is_wide(value.getOperand(0)->getType()) ? std::optional(operand(0)) : std::nullopt;
    case Instruction::Add:
    case Instruction::Sub: {
      Remainder sum = operand(0);
      sum.add(operand(1), value.getOpcode() == Instruction::Add ? 1 : ~0U, bits);
      return sum;
    }
    case Instruction::Or:
    case Instruction::Xor:
      if (operand(0).is_zero()) return operand(1);
      return operand(1).is_zero() ? std::optional(operand(0)) : std::nullopt;
    case Instruction::And:
      if (constant != nullptr && constant->getValue().countr_one() >= bits) return operand(0);
      return operand(1).is_zero() || operand(0).is_zero() ? std::optional(Remainder{})
                                                          : std::nullopt;
    case Instruction::Mul:
      return of_product(value.getOperand(0), value.getOperand(1), bits);
    case Instruction::Shl:
      if (constant != nullptr)
        return scaled(value.getOperand(0), 1U << constant->getLimitedValue(bits), bits);
      return operand(0).is_zero() ? std::optional(Remainder{}) : std::nullopt;
    case Instruction::URem:
    case Instruction::SRem:  // these take away a multiple of the divisor
      return operand(1).is_zero() ? std::optional(operand(0)) : std::nullopt;
    default:
      return std::nullopt;
  }
}

std::optional<Remainder> Remainders::of_product(Value* left, Value* right, unsigned bits) {
  if (const Remainder factor = of(right, bits); factor.terms.empty())
    return scaled(left, factor.constant, bits);
  if (const Remainder factor = of(left, bits); factor.terms.empty())
    return scaled(right, factor.constant, bits);
  for (unsigned zeros = 1; zeros < bits; ++zeros) {
    if (of(left, zeros).is_zero() && of(right, bits - zeros).is_zero()) return Remainder{};
  }
  return std::nullopt;
}

/// All that it starts from must agree, and each way round a loop must leave that as it was.
std::optional<Remainder> Remainders::of_phi(PHINode& phi, unsigned bits) {
  std::optional<Remainder> common;
  for (const Use& incoming : phi.incoming_values()) {
    if (!dominators_.isReachableFromEntry(phi.getIncomingBlock(incoming))) continue;
    const Remainder next = of(incoming, bits);
    if (next == only(&phi)) continue;
    if (common && *common != next) return std::nullopt;
    common = next;
  }
  const auto is_earlier = [&](const Remainder::Term& term) {
    const auto* source = dyn_cast<Instruction>(term.value);
    return source == nullptr || dominators_.properlyDominates(source->getParent(), phi.getParent());
  };
  return common && all_of(common->terms, is_earlier) ? common : std::nullopt;
}

}  // namespace anywarp::simt
