// The notation for the forms of instructions, both those that PTX has (grammar.h) and those that
// the CPU device runs (lower/table.h).
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/types.h"

namespace anywarp::ptx {

/// Modifiers of which an instruction has one, or at most one.
struct ModifierGroup {
  std::vector<std::string> choices;
  bool is_optional = false;
  bool is_type = false;
};

/// One line of a table, such as `add{rnd}{.ftz}(.f32|.f64)` with the operands `T, T, T`.
/// Braces hold a choice that may be left out and parentheses one that may not; a word without a dot
/// is an abbreviation. Types must come in order, and other modifiers may come anywhere.
///
/// Among the operands, T and U are the first and second type, W is twice as wide as T, `a|b` is two
/// results of which the second may be left out, and `?` marks an operand that may be left out.
struct Syntax {
  Syntax(std::string_view family, std::string pattern, std::string_view operands, bool is_pure);

  [[nodiscard]] bool matches(std::span<const std::string_view> modifiers) const;
  [[nodiscard]] bool knows(std::string_view modifier) const;

  std::string_view family;
  std::string pattern;
  std::string name;
  std::vector<ModifierGroup> groups;
  std::vector<std::string> operands;
  bool is_pure;  ///< it only reads and writes registers
};

struct Abbreviation {
  std::string_view name;
  std::string_view meaning;
};

std::span<const Abbreviation> abbreviations();

/// The parts between separators, without blanks around them.
std::vector<std::string_view> split(std::string_view text, char separator);
std::vector<Type> types_among(std::span<const std::string_view> modifiers);
/// The type that an entry of Syntax::operands stands for, if any.
std::optional<Type> operand_type(std::string_view operand, std::span<const Type> types);

}  // namespace anywarp::ptx
