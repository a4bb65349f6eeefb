// Writes the facts of a launch into the kernel's code.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

#include <set>

#include "simt/ir/data_flow.h"
#include "simt/ir/operations.h"
#include "simt/tune/passes.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

std::optional<abi::ParameterWord> word_of(const Instruction& load) {
  const std::optional<std::int64_t> offset = offset_in(abi::kParameters, load);
  if (!offset || !isUInt<16>(*offset) || !load.getType()->isIntegerTy()) return std::nullopt;
  const unsigned bits = load.getType()->getIntegerBitWidth();
  if (bits < 8 || bits > 64 || !isPowerOf2_32(bits)) return std::nullopt;
  return abi::ParameterWord{static_cast<std::uint16_t>(*offset),
                            static_cast<std::uint16_t>(bits / 8)};
}

/// Arrays among the parameters are looked for in this many bytes at their start.
constexpr std::uint16_t kIndexedBytes = 512;

bool indexes_parameters(const Instruction& load) {
  constexpr std::size_t kMaxSources = 16;
  if (!isa<LoadInst>(load) || is_block_constant(load) ||
      !(load.getType()->isIntegerTy(32) || load.getType()->isIntegerTy(64)))
    return false;
  const auto is_step = [](const Instruction& step) { return is_pure(step) || isa<PHINode>(step); };
  return any_of(sources_of(*address_of(load), is_step, kMaxSources),
                [](const Instruction* source) { return is_call_to(*source, abi::kParameters); });
}

std::optional<abi::Interval> values_of(const Instruction& load, const abi::LaunchFacts& facts) {
  if (const auto word = word_of(load)) {
    const auto found = std::ranges::find(facts.integers, *word, &abi::LaunchFacts::Integer::word);
    return found != facts.integers.end() ? std::optional(found->values) : std::nullopt;
  }
  if (!load.getType()->isIntegerTy(32)) return std::nullopt;
  const std::optional<std::int64_t> offset = offset_in(abi::kContext, load);
  for (const auto [axis, size] : enumerate(facts.grid)) {
    const auto is_field = [&](std::size_t first) {
      return offset == static_cast<std::int64_t>(first + (axis * sizeof(std::uint32_t)));
    };
    if (is_field(offsetof(abi::BlockContext, grid_size))) return size;
    if (is_field(offsetof(abi::BlockContext, block_index))) return abi::Interval{0, size.high - 1};
  }
  return std::nullopt;
}

}  // namespace

std::vector<abi::ParameterWord> find_integer_parameters(const Module& module, std::size_t most) {
  std::set<abi::ParameterWord> words;
  std::set<std::uint16_t> indexed_sizes;
  for (const Function& function : module) {
    for (const Instruction& load : instructions(function)) {
      if (const auto word = word_of(load)) words.insert(*word);
      if (indexes_parameters(load)) indexed_sizes.insert(access_size(load));
    }
  }
  std::vector<abi::ParameterWord> found(
      words.begin(),
      std::next(words.begin(), static_cast<std::ptrdiff_t>(std::min(most, words.size()))));
  // An array of sizes may be anywhere among the other parameters. Its indices become constants
  // when the loop over it is unrolled.
  for (std::uint16_t offset = 0;
       !indexed_sizes.empty() && found.size() < most && offset < kIndexedBytes; offset += 4) {
    for (const std::uint16_t size : indexed_sizes) {
      const auto overlaps = [&](abi::ParameterWord word) {
        return word.offset < offset + size && offset < word.offset + word.size;
      };
      if (offset % size == 0 && found.size() < most && none_of(words, overlaps))
        found.push_back({offset, size});
    }
  }
  sort(found);
  return found;
}

void bind_arguments(Module& module, const abi::LaunchFacts& facts) {
  for (Function& function : module) {
    for (Instruction& load : make_early_inc_range(instructions(function))) {
      const std::optional<abi::Interval> values = values_of(load, facts);
      if (!values) continue;
      const unsigned bits = load.getType()->getIntegerBitWidth();
      const APInt low(bits, values->low, true);
      if (values->is_single()) {
        load.replaceAllUsesWith(ConstantInt::get(load.getType(), low));
        load.eraseFromParent();
      } else {
        load.setMetadata(
            LLVMContext::MD_range,
            MDBuilder(module.getContext()).createRange(low, APInt(bits, values->high, true) + 1));
        load.setMetadata(LLVMContext::MD_noundef, MDNode::get(module.getContext(), {}));
      }
    }
  }
}

}  // namespace anywarp::simt
