// LLVM values with C's operators, so that an instruction's lowering reads like its definition.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <variant>

namespace llvm {
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace anywarp::lower {

class Term;

/// An integer or a float. Each operation emits code, and takes its type and signedness from its
/// left side. As in C, a shift amount must be in range and an integer divisor must be safe.
class Value {
 public:
  Value(llvm::IRBuilderBase& builder, llvm::Value* ir, bool is_signed = false)
      : builder_(&builder), ir_(ir), is_signed_(is_signed) {}

  [[nodiscard]] llvm::IRBuilderBase& builder() const { return *builder_; }
  [[nodiscard]] llvm::Value* ir() const { return ir_; }
  [[nodiscard]] unsigned bits() const;
  [[nodiscard]] bool is_float() const;
  [[nodiscard]] bool is_signed() const { return is_signed_; }
  /// If it is an integer constant: its low 64 bits, zero-extended.
  [[nodiscard]] std::optional<std::uint64_t> known() const;

  /// `term` in this value's type.
  [[nodiscard]] Value like(const Term& term) const;
  [[nodiscard]] Value lowest() const;
  [[nodiscard]] Value highest() const;

  // The same bits, read another way.
  [[nodiscard]] Value as_integer(bool is_signed) const;
  [[nodiscard]] Value as_signed() const { return as_integer(true); }
  [[nodiscard]] Value as_unsigned() const { return as_integer(false); }
  [[nodiscard]] Value as_float() const;

  /// Extends, truncates or rounds to nearest, staying an integer or a float.
  [[nodiscard]] Value resize(unsigned bits) const;
  [[nodiscard]] Value to_float(unsigned bits) const;
  /// Truncates; any value at all if that does not fit.
  [[nodiscard]] Value to_integer(unsigned bits, bool is_signed) const;
  /// `count` bits from bit `first`, as an integer of that width.
  [[nodiscard]] Value field(unsigned first, unsigned count) const;
  [[nodiscard]] Value sign_bit() const { return as_signed().less_than_zero(); }

 private:
  [[nodiscard]] Value less_than_zero() const;

  llvm::IRBuilderBase* builder_;
  llvm::Value* ir_;
  bool is_signed_;
};

/// A value, or a number that will take the type of the value beside it.
class Term {
 public:
  // NOLINTBEGIN(google-explicit-constructor): the conversions are this class's purpose
  Term(Value value) : term_(value) {}
  Term(std::integral auto number) : term_(static_cast<std::int64_t>(number)) {}
  Term(double number) : term_(number) {}
  // NOLINTEND(google-explicit-constructor)

 private:
  friend class Value;
  friend Value select(Value condition, const Term& if_true, const Term& if_false);
  std::variant<Value, std::int64_t, double> term_;
};

Value operator+(Value a, const Term& b);
Value operator-(Value a, const Term& b);
Value operator*(Value a, const Term& b);
Value operator/(Value a, const Term& b);
Value operator%(Value a, const Term& b);
Value operator&(Value a, const Term& b);
Value operator|(Value a, const Term& b);
Value operator^(Value a, const Term& b);
/// The amount may have any width.
Value operator<<(Value a, const Term& amount);
Value operator>>(Value a, const Term& amount);
Value operator-(Value a);
Value operator~(Value a);

// Each is false if either side is NaN.
Value equal(Value a, const Term& b);
Value differ(Value a, const Term& b);
Value operator<(Value a, const Term& b);
Value operator>(Value a, const Term& b);
Value operator<=(Value a, const Term& b);
Value operator>=(Value a, const Term& b);
Value either_nan(Value a, Value b);
inline Value is_nan(Value a) { return either_nan(a, a); }

/// One side must be a Value.
Value select(Value condition, const Term& if_true, const Term& if_false);
/// Of floats: a number beats NaN, and -0 is below +0.
Value min(Value a, const Term& b);
Value max(Value a, const Term& b);
Value abs(Value a);

/// `high` and `low` side by side, as one unsigned integer.
Value join(Value high, Value low);
Value count_ones(Value a);
Value leading_zeros(Value a);
Value reverse_bits(Value a);
/// The high half of `high:low << amount`, and the low half of `high:low >> amount`; amounts wrap.
Value funnel_left(Value high, Value low, Value amount);
Value funnel_right(Value high, Value low, Value amount);

enum class Rounding : std::uint8_t {
  kNearest,
  kZero,
  kDown,
  kUp,
  /// An inexact result gets an odd last bit, so that rounding it again, shorter, is correct.
  kOdd,
};

Value fma(Value a, const Term& b, const Term& c);
Value sqrt(Value a);
Value copysign(Value magnitude, Value sign);
Value round_to_whole(Value a, Rounding rounding);

}  // namespace anywarp::lower
