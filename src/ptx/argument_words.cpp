#include "ptx/argument_words.h"

#include <map>
#include <set>

namespace anywarp::ptx {
namespace {

constexpr std::size_t kWordBytes = 8;

class WordFinder {
 public:
  WordFinder(const Function& kernel, const KernelLayout& layout)
      : kernel_(kernel), layout_(layout) {
    for (const Instruction& instruction : kernel.instructions) {
      const std::span<const Operand> operands = kernel.operands_of(instruction);
      if (instruction.opcode.starts_with("cvta.") && operands.size() == 2 &&
          operands[1].kind == Operand::Kind::kRegister)
        converted_.emplace(operands[1].index, operands[1].count);
    }
    for (const Instruction& instruction : kernel.instructions) note(instruction);
  }

  [[nodiscard]] std::vector<ArgumentWord> words() const {
    std::vector<ArgumentWord> all;
    for (const auto [offset, is_pointer] : words_)
      all.push_back({static_cast<std::uint32_t>(offset), is_pointer});
    return all;
  }

 private:
  [[nodiscard]] bool is_parameter(const Operand& operand) const {
    return operand.kind == Operand::Kind::kLocal && operand.index < layout_.parameters.size();
  }

  void note(const Instruction& instruction) {
    const std::span<const Operand> operands = kernel_.operands_of(instruction);
    if (operands.size() < 2) return;
    if (is_parameter(operands[1])) {
      // With the parameter's address, the kernel may read any part of it.
      const auto [start, size] = layout_.parameters[operands[1].index];
      for (std::size_t byte = 0; byte < size; ++byte) add(start + byte, false);
      return;
    }
    if (operands[1].kind != Operand::Kind::kAddress || operands[1].count == 0) return;
    const Operand& base = kernel_.parts_of(operands[1])[0];
    if (!is_parameter(base)) return;
    const std::size_t offset =
        layout_.parameters[base.index].offset + base.value + operands[1].value;
    const bool is_vector = operands[0].kind == Operand::Kind::kVector;
    const std::span<const Operand> results =
        is_vector ? kernel_.parts_of(operands[0]) : operands.first(1);
    if (!instruction.opcode.ends_with("64")) return;
    for (std::size_t element = 0; element < results.size(); ++element)
      add(offset + (element * kWordBytes),
          converted_.contains({results[element].index, results[element].count}));
  }

  void add(std::size_t offset, bool is_pointer) {
    if (offset % kWordBytes == 0 && offset < layout_.parameter_bytes &&
        layout_.parameter_bytes - offset >= kWordBytes)
      words_[offset] |= is_pointer;
  }

  const Function& kernel_;
  const KernelLayout& layout_;
  std::set<std::pair<std::uint32_t, std::uint32_t>> converted_;  ///< registers
  std::map<std::size_t, bool> words_;
};

}  // namespace

std::vector<ArgumentWord> argument_words(const Function& kernel, const KernelLayout& layout) {
  return WordFinder(kernel, layout).words();
}

}  // namespace anywarp::ptx
