#include "simt/tune/samples.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/Support/xxhash.h>

#include <numeric>

#include "simt/ir/operations.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

/// The same in every run, so that the code is too.
std::uint64_t pick(std::uint64_t count, unsigned gang, std::int64_t purpose) {
  const std::array<std::uint8_t, 2> seed{static_cast<std::uint8_t>(gang),
                                         static_cast<std::uint8_t>(purpose)};
  return xxh3_64bits(seed) % count;
}

}  // namespace

Samples::Samples(const Target& target) : gangs_(kGangs) {
  const unsigned length =
      std::max(std::gcd(target.block.x, target.width), divideCeil(target.width, 4));
  for (unsigned gang = 0; gang < kGangs; ++gang) {
    const unsigned first = pick(target.gangs(), gang, 0) * target.width;
    for (unsigned row = first; row < first + target.width; row += length) {
      gangs_[gang].push_back({gang, row});
      gangs_[gang].push_back({gang, row + length - 1});
    }
  }
}

std::optional<Samples::Set> Samples::within(Value* integer, const ConstantRange& range) {
  Set passing;
  for (unsigned gang = 0; gang < kGangs; ++gang) {
    passing.set(gang);
    for (Thread& thread : gangs_[gang]) {
      const auto* value = dyn_cast_if_present<ConstantInt>(evaluate(integer, thread, 0));
      if (value == nullptr) return std::nullopt;
      if (!range.contains(value->getValue())) passing.reset(gang);
    }
  }
  return passing;
}

Constant* Samples::evaluate(Value* value, Thread& thread, unsigned depth) {
  constexpr unsigned kMaxDepth = 64;
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr || depth > kMaxDepth) return dyn_cast<Constant>(value);
  // An entry is null while it is worked out, which ends the search at a loop's back edge.
  if (const auto [known, is_new] = thread.values.try_emplace(value); !is_new) return known->second;
  Constant* result = work_out(*instruction, thread, depth + 1);
  return thread.values[value] = result;
}

Constant* Samples::work_out(Instruction& value, Thread& thread, unsigned depth) {
  if (is_call_to(value, abi::kThread)) return ConstantInt::get(value.getType(), thread.index);
  if (is_first_lane(value))
    return evaluate(value.getOperand(0), gangs_[thread.gang].front(), depth);
  if (const auto field = offset_in(abi::kContext, value)) {
    const MDNode* range = value.getMetadata(LLVMContext::MD_range);
    if (range == nullptr) return nullptr;
    const ConstantRange values = getConstantRangeFromMetadata(*range);
    const std::uint64_t count = (values.getUpper() - values.getLower()).getZExtValue();
    return ConstantInt::get(value.getType(), values.getLower() + pick(count, thread.gang, *field));
  }
  SmallVector<Constant*, 4> operands;
  if (isa<PHINode>(value) || is_pure(value)) {
    for (Value* operand : value.operand_values())
      operands.push_back(evaluate(operand, thread, depth));
  }
  if (isa<PHINode>(value)) {
    erase(operands, nullptr);
    return operands.empty() ? nullptr : operands.front();
  }
  if (operands.empty() || is_contained(operands, nullptr)) return nullptr;
  return ConstantFoldInstOperands(&value, operands, value.getDataLayout());
}

}  // namespace anywarp::simt
