// Follows each fetch's handle back through moves, to a load of a kernel parameter.
#include "lower/texture_uses.h"

#include <algorithm>
#include <optional>

#include "lower/syntax.h"
#include "ptx/layout.h"

namespace anywarp::lower {
namespace {

using abi::TextureShape;
using ptx::Operand;
using Kind = Operand::Kind;

bool is_fetch(const ptx::Instruction& instruction) {
  return instruction.opcode.starts_with("tex.") || instruction.opcode.starts_with("tld4.");
}

bool uses_object(const ptx::Instruction& instruction) {
  constexpr std::array kOthers{"txq.", "suld.", "sust.", "sured.", "suq."};
  return is_fetch(instruction) || std::ranges::any_of(kOthers, [&](const char* name) {
           return instruction.opcode.starts_with(name);
         });
}

class Tracer {
 public:
  Tracer(const ptx::Module& module, const ptx::Function& kernel)
      : kernel_(kernel), layout_(ptx::kernel_layout(module, kernel)) {
    for (const ptx::Instruction& instruction : kernel.instructions) {
      if (instruction.operand_count != 0) note(kernel.operands_of(instruction)[0], instruction, 0);
    }
  }

  [[nodiscard]] std::optional<std::uint32_t> parameter_of(const ptx::Instruction& fetch) const {
    const auto operands = kernel_.operands_of(fetch);
    if (operands.size() < 2 || operands[1].kind != Kind::kAddress) return std::nullopt;
    const Writer* load = origin(kernel_.parts_of(operands[1])[0]).writer;
    if (load == nullptr || !load->instruction->opcode.starts_with("ld.param") ||
        !load->instruction->opcode.ends_with("64")) {
      return std::nullopt;
    }
    const Operand& address = kernel_.operands_of(*load->instruction)[1];
    if (address.kind != Kind::kAddress) return std::nullopt;
    const Operand& base = *origin(kernel_.parts_of(address)[0]).operand;
    if (base.kind != Kind::kLocal || base.index >= layout_.parameters.size()) return std::nullopt;
    const auto [start, size] = layout_.parameters[base.index];
    const std::uint64_t offset = address.value + base.value + (load->element * kHandleBytes);
    if (size < kHandleBytes || offset > size - kHandleBytes) return std::nullopt;
    return static_cast<std::uint32_t>(start + offset);
  }

 private:
  static constexpr std::size_t kHandleBytes = 8;
  static constexpr int kMaxMoves = 8;

  struct Writer {
    const ptx::Instruction* instruction;  ///< null if there are several
    std::size_t element;
  };
  struct Origin {
    const Operand* operand;
    const Writer* writer;
  };

  void note(const Operand& result, const ptx::Instruction& instruction, std::size_t element) {
    if (result.kind == Kind::kVector || result.kind == Kind::kList || result.kind == Kind::kPair) {
      for (const Operand& part : kernel_.parts_of(result)) note(part, instruction, element++);
    } else if (result.kind == Kind::kRegister) {
      const auto [entry, is_first] =
          writers_.try_emplace({result.index, result.count}, &instruction, element);
      if (!is_first || instruction.operand_count < 2) entry->second.instruction = nullptr;
    }
  }

  /// What the operand is a copy of, and the only instruction that writes that.
  [[nodiscard]] Origin origin(const Operand& start) const {
    const Operand* operand = &start;
    for (int moves = 0; moves < kMaxMoves; ++moves) {
      if (operand->kind != Kind::kRegister || operand->value != 0 ||
          operand->component != Operand::kWhole) {
        break;
      }
      const auto found = writers_.find({operand->index, operand->count});
      if (found == writers_.end() || found->second.instruction == nullptr) break;
      const ptx::Instruction& writer = *found->second.instruction;
      if (writer.guard != ptx::Instruction::kUnguarded) break;
      if (!writer.opcode.starts_with("mov.")) return {operand, &found->second};
      operand = &kernel_.operands_of(writer)[1];
    }
    return {operand, nullptr};
  }

  const ptx::Function& kernel_;
  ptx::KernelLayout layout_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Writer> writers_;
};

abi::TextureKind typical_kind(TextureShape shape) {
  constexpr auto kClamp = abi::Addressing::kClamp;
  return {.shape = shape,
          .channel = abi::Channel::kFloat,
          .channels = 4,
          .x = kClamp,
          .y = kClamp,
          .z = kClamp,
          .normalized_coordinates = shape == TextureShape::kCube ? 1U : 0U};
}

}  // namespace

TextureShape shape_of_fetch(const ptx::Instruction& instruction) {
  const std::vector<std::string_view> words = split(instruction.opcode, '.');
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word) != 0; };
  if (has("cube") || has("acube")) return TextureShape::kCube;
  if (has("3d")) return TextureShape::kVolume;
  const bool is_indexed = instruction.opcode.ends_with(".s32");
  return has("a1d") || (has("1d") && is_indexed) ? TextureShape::kLine : TextureShape::kPlane;
}

TextureUses find_texture_uses(const ptx::Module& module, const ptx::Function& kernel) {
  TextureUses uses;
  std::optional<Tracer> tracer;
  for (const ptx::Function* function : ptx::reachable_functions(module, kernel)) {
    for (const ptx::Instruction& instruction : function->instructions) {
      uses.has_objects |= uses_object(instruction);
      if (!is_fetch(instruction)) continue;
      if (!tracer) tracer.emplace(module, kernel);
      if (const auto offset =
              function == &kernel ? tracer->parameter_of(instruction) : std::nullopt) {
        uses.parameters.emplace(&instruction, *offset);
      } else {
        uses.other_shapes.insert(shape_of_fetch(instruction));
      }
    }
  }
  return uses;
}

abi::TextureKinds typical_kinds(const TextureUses& uses) {
  abi::TextureKinds kinds;
  for (const auto& [fetch, offset] : uses.parameters) {
    kinds.in_parameters.emplace(offset, typical_kind(shape_of_fetch(*fetch)));
  }
  for (const TextureShape shape : uses.other_shapes) kinds.elsewhere.push_back(typical_kind(shape));
  return kinds;
}

}  // namespace anywarp::lower
