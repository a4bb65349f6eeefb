// The table of all instruction families.
#include "lower/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace anywarp::lower {
namespace {

const std::vector<Form>& all_forms() {
  static const std::vector<Form> table = [] {
    std::vector<Form> forms;
    add_integer_forms({"Integer arithmetic", forms});
    add_bit_forms({"Logic and bits", forms});
    add_float_forms({"Floating point", forms});
    add_approximate_forms({"Approximations", forms});
    add_comparison_forms({"Comparison and selection", forms});
    add_conversion_forms({"Conversion", forms});
    add_video_forms({"Video", forms});
    add_move_forms({"Moves and addresses", forms});
    add_memory_forms({"Memory", forms});
    add_stack_forms({"Stack", forms});
    add_asynchronous_forms({"Asynchronous copies and barriers", forms});
    add_matrix_forms({"Matrices", forms});
    add_texture_forms({"Textures and surfaces", forms});
    add_collective_forms({"Barriers and warps", forms});
    add_control_forms({"Control", forms});
    return forms;
  }();
  return table;
}

std::string why_unsupported(std::span<const Form* const> candidates,
                            std::span<const std::string_view> modifiers) {
  if (candidates.empty()) return "this instruction is not supported";
  for (const std::string_view modifier : modifiers) {
    const auto has_it = [&](const Form* form) { return form->syntax.knows(modifier); };
    if (std::ranges::none_of(candidates, has_it)) {
      return fmt::format("the modifier .{} is not supported", modifier);
    }
  }
  return "this combination of modifiers and types is not supported";
}

}  // namespace

void Family::pure(std::string pattern, std::string_view operands, Lowering lower) {
  forms_.push_back({Syntax(name_, std::move(pattern), operands, true), lower});
}

void Family::effect(std::string pattern, std::string_view operands, Lowering lower) {
  forms_.push_back({Syntax(name_, std::move(pattern), operands, false), lower});
}

std::vector<const Syntax*> supported_instructions() {
  std::vector<const Syntax*> result;
  for (const Form& form : all_forms()) result.push_back(&form.syntax);
  return result;
}

Opcode decode(const ptx::Module& module, const ptx::Function& function,
              const ptx::Instruction& instruction) {
  std::vector<std::string_view> modifiers = split(instruction.opcode, '.');
  const std::string_view name = modifiers.front();
  modifiers.erase(modifiers.begin());

  std::vector<const Form*> candidates;
  for (const Form& form : all_forms()) {
    if (form.syntax.name != name) continue;
    candidates.push_back(&form);
    if (!form.syntax.matches(modifiers)) continue;
    Opcode opcode{&form, modifiers, types_among(modifiers), {}, 0};
    for (const std::string& operand : form.syntax.operands) {
      opcode.operand_types.push_back(operand_type(operand, opcode.types));
      if (!operand.ends_with('?')) ++opcode.required_operands;
    }
    return opcode;
  }
  module.fail(function, instruction, why_unsupported(candidates, modifiers));
}

}  // namespace anywarp::lower
