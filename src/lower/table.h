// Finds the code that lowers an instruction.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lower/syntax.h"
#include "ptx/module.h"

namespace anywarp::lower {

class Op;
using Lowering = void (*)(Op&);

struct Form {
  Syntax syntax;
  Lowering lower;
};

/// An opcode, taken apart and matched with its form.
struct Opcode {
  const Form* form;
  std::vector<std::string_view> modifiers;
  std::vector<ptx::Type> types;
  std::vector<std::optional<ptx::Type>> operand_types;
  std::size_t required_operands;
};

/// Throws ptx::Error if no form matches.
Opcode decode(const ptx::Module& module, const ptx::Function& function,
              const ptx::Instruction& instruction);

/// Where a family of instructions lists its forms. See Syntax for how they are written.
class Family {
 public:
  Family(std::string_view name, std::vector<Form>& forms) : name_(name), forms_(forms) {}

  /// Under a guard these run anyway, and keep the old values of their results.
  void pure(std::string pattern, std::string_view operands, Lowering lower);
  /// Under a guard these are branched around.
  void effect(std::string pattern, std::string_view operands, Lowering lower);

 private:
  std::string_view name_;
  std::vector<Form>& forms_;
};

void add_integer_forms(Family family);
void add_bit_forms(Family family);
void add_float_forms(Family family);
void add_approximate_forms(Family family);
void add_comparison_forms(Family family);
void add_conversion_forms(Family family);
void add_video_forms(Family family);
void add_move_forms(Family family);
void add_memory_forms(Family family);
void add_asynchronous_forms(Family family);
void add_matrix_forms(Family family);
void add_stack_forms(Family family);
void add_texture_forms(Family family);
void add_collective_forms(Family family);
void add_control_forms(Family family);

}  // namespace anywarp::lower
