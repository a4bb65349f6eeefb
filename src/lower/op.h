// One instruction while it is lowered: its modifiers, and checked access to its operands.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "lower/table.h"
#include "lower/value.h"
#include "ptx/module.h"

namespace anywarp::lower {

class Frame;
class KernelModule;

/// ld, st and cvt may use a register that is wider than their type.
enum class Fit : std::uint8_t { kExact, kWider };

class Op {
 public:
  /// Checks the number of operands.
  Op(Frame& frame, const ptx::Instruction& instruction, const Opcode& opcode);

  /// Emits the instruction under its guard.
  void lower();

  [[nodiscard]] Frame& frame() const { return frame_; }
  [[nodiscard]] KernelModule& kernel() const;
  [[nodiscard]] const ptx::Instruction& instruction() const { return instruction_; }
  [[noreturn]] void fail(std::string_view message) const;

  [[nodiscard]] std::string_view name() const { return opcode_.form->syntax.name; }
  [[nodiscard]] bool has(std::string_view modifier) const;
  [[nodiscard]] std::span<const std::string_view> modifiers() const { return opcode_.modifiers; }
  /// Which of the modifiers it has, or their count if none.
  [[nodiscard]] std::size_t which(std::initializer_list<std::string_view> modifiers) const;
  [[nodiscard]] ptx::Type type(std::size_t index = 0) const { return opcode_.types[index]; }
  [[nodiscard]] ptx::Space space() const;
  [[nodiscard]] Rounding rounding() const;
  [[nodiscard]] unsigned vector_size() const;

  [[nodiscard]] std::span<const ptx::Operand> operands() const { return operands_; }
  void expect_operands(std::size_t count) const;

  // By position, with the types that the table gives. Values of .f32 and .f64 are floats, and all
  // others are integers.
  Value in(std::size_t index, Fit fit = Fit::kExact);
  void out(Value value, Fit fit = Fit::kExact);
  /// For `a|b`, where b is a predicate.
  void out(Value first, Value second);

  Value read(const ptx::Operand& operand, ptx::Type type, Fit fit = Fit::kExact);
  void write(const ptx::Operand& operand, ptx::Type type, Value value, Fit fit = Fit::kExact);
  /// Of `{a, b}` or a vector register. Anything else is its own only element.
  [[nodiscard]] std::vector<ptx::Operand> elements(const ptx::Operand& operand) const;
  /// The same, where there must be vector_size() of them.
  [[nodiscard]] std::vector<ptx::Operand> vector(std::size_t index) const;

  Value carry();
  void set_carry(Value carry);

  [[nodiscard]] Value constant(unsigned bits, std::int64_t number) const;

  /// Makes the instruction's guard, if any, the caller's concern.
  std::optional<Value> take_guard();

 private:
  void lower_unguarded();
  Value read_register(const ptx::Operand& operand, ptx::Type type, Fit fit);
  Value read_number(const ptx::Operand& operand, ptx::Type type) const;
  Value read_address(const ptx::Operand& operand, ptx::Type type);
  const ptx::Variable& checked_register(const ptx::Operand& operand, ptx::Type type, Fit fit) const;
  [[nodiscard]] ptx::Type type_of_operand(std::size_t index) const;

  Frame& frame_;
  const ptx::Instruction& instruction_;
  const Opcode& opcode_;
  std::span<const ptx::Operand> operands_;
  std::optional<Value> guard_;
};

/// The comparison that the instruction's .eq, .ltu or such asks for.
Value relation(const Op& op, Value a, Value b);
/// The value of %tid.x and its kind, as an unsigned integer. Fails for any other name.
Value special_register(Op& op, std::string_view name);

}  // namespace anywarp::lower
