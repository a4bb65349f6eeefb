// Evaluates constant expressions as it parses them. Integers have 64 bits, and wrap.
#include "ptx/constant.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <optional>

namespace anywarp::ptx {
namespace {

using Number = Constant::Kind;

Constant truth(bool value) { return {Number::kSigned, value ? 1U : 0U}; }
Constant real(double value) { return {Number::kFloat64, std::bit_cast<std::uint64_t>(value)}; }

template <typename Number, typename... Base>
Number read_all(const Lexer& lexer, std::string_view text, Base... base) {
  Number value{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(std::to_address(text.begin()), end, value, base...);
  if (result.ec != std::errc() || result.ptr != end) lexer.fail_expected("a number of 64 bits");
  return value;
}

Constant literal_value(const Lexer& lexer) {
  if (!lexer.at(Token::Kind::kNumber)) lexer.fail_expected("a number");
  std::string_view text = lexer.peek().text;
  const int prefix = text.size() > 2 && text[0] == '0' ? text[1] | 0x20 : 0;
  if (prefix == 'f' || prefix == 'd') {
    if (text.size() != (prefix == 'f' ? 10 : 18)) lexer.fail_expected("8 or 16 hex digits");
    return {prefix == 'f' ? Number::kFloat32 : Number::kFloat64,
            read_all<std::uint64_t>(lexer, text.substr(2), 16)};
  }
  const auto is_real = [](char c) { return c == '.' || c == 'e' || c == 'E'; };
  if (prefix != 'x' && std::ranges::any_of(text, is_real)) {
    return real(read_all<double>(lexer, text));
  }
  const bool marked_unsigned = text.ends_with('U');
  if (marked_unsigned) text.remove_suffix(1);
  int base = text[0] == '0' ? 8 : 10;
  if (prefix == 'x' || prefix == 'b') {
    base = prefix == 'x' ? 16 : 2;
    text.remove_prefix(2);
  }
  const auto bits = read_all<std::uint64_t>(lexer, text, base);
  return {marked_unsigned || bits >> 63 != 0 ? Number::kUnsigned : Number::kSigned, bits};
}

std::uint64_t integer_bits(const Lexer& lexer, Constant value) {
  if (!value.is_integer()) lexer.fail("expected an integer, found a floating-point number");
  return value.bits;
}

Constant parse_unary(Lexer& lexer) {
  if (lexer.at(Token::Kind::kNumber)) {
    const Constant value = literal_value(lexer);
    lexer.next();
    return value;
  }
  const Lexer::Nested nested(lexer);
  if (lexer.accept("WARP_SZ")) return {Number::kSigned, 32};
  if (lexer.accept("+")) return parse_unary(lexer);
  if (lexer.accept("!")) return truth(integer_bits(lexer, parse_unary(lexer)) == 0);
  if (lexer.accept("~")) return {Number::kUnsigned, ~integer_bits(lexer, parse_unary(lexer))};
  if (lexer.accept("-")) {
    const Constant value = parse_unary(lexer);
    if (value.is_integer()) return {value.kind, -value.bits};
    return {value.kind,
            value.bits ^ (std::uint64_t{1} << (value.kind == Number::kFloat32 ? 31 : 63))};
  }
  if (!lexer.accept("(")) lexer.fail_expected("a value");
  if (lexer.at(".s64") || lexer.at(".u64")) {
    const Number kind = lexer.next().text == ".s64" ? Number::kSigned : Number::kUnsigned;
    lexer.expect(")");
    return {kind, integer_bits(lexer, parse_unary(lexer))};
  }
  const Constant value = parse_constant(lexer);
  lexer.expect(")");
  return value;
}

/// 0 if the token is not a binary operator.
int precedence_of(const Token& token) {
  struct Row {
    std::string_view text;
    int precedence;
  };
  static constexpr auto kOperators = std::to_array<Row>({{"||", 1},
                                                         {"&&", 2},
                                                         {"|", 3},
                                                         {"^", 4},
                                                         {"&", 5},
                                                         {"==", 6},
                                                         {"!=", 6},
                                                         {"<", 7},
                                                         {">", 7},
                                                         {"<=", 7},
                                                         {">=", 7},
                                                         {"<<", 8},
                                                         {">>", 8},
                                                         {"+", 9},
                                                         {"-", 9},
                                                         {"*", 10},
                                                         {"/", 10},
                                                         {"%", 10}});
  if (token.text == "," || token.text == ";" || token.text == "]") return 0;
  const auto* row = std::ranges::find(kOperators, token.text, &Row::text);
  return row == kOperators.end() ? 0 : row->precedence;
}

template <typename Number>
std::optional<Constant> compare(std::string_view op, Number a, Number b) {
  if (op == "==") return truth(a == b);
  if (op == "!=") return truth(a != b);
  if (op == "<") return truth(a < b);
  if (op == ">") return truth(a > b);
  if (op == "<=") return truth(a <= b);
  if (op == ">=") return truth(a >= b);
  return std::nullopt;
}

Constant apply_real(const Lexer& lexer, std::string_view op, double a, double b) {
  if (const auto result = compare(op, a, b)) return *result;
  if (op == "+") return real(a + b);
  if (op == "-") return real(a - b);
  if (op == "*") return real(a * b);
  if (op == "/") return real(a / b);
  lexer.fail(fmt::format("'{}' needs integers", op));
}

Constant apply_integer(const Lexer& lexer, std::string_view op, Constant left, Constant right) {
  const bool both_signed = left.kind == Number::kSigned && right.kind == Number::kSigned;
  const Number kind = both_signed ? Number::kSigned : Number::kUnsigned;
  const std::uint64_t a = left.bits;
  const std::uint64_t b = right.bits;
  const auto signed_a = static_cast<std::int64_t>(a);
  const auto signed_b = static_cast<std::int64_t>(b);
  if (const auto result = both_signed ? compare(op, signed_a, signed_b) : compare(op, a, b)) {
    return *result;
  }
  if (op == "+") return {kind, a + b};
  if (op == "-") return {kind, a - b};
  if (op == "*") return {kind, a * b};
  if (op == "&") return {Number::kUnsigned, a & b};
  if (op == "|") return {Number::kUnsigned, a | b};
  if (op == "^") return {Number::kUnsigned, a ^ b};
  if (op == "&&") return truth(a != 0 && b != 0);
  if (op == "||") return truth(a != 0 || b != 0);
  if (op == "<<" || op == ">>") {
    if (b > 63) lexer.fail("a constant is shifted by more than 63");
    if (op == "<<") return {left.kind, a << b};
    return {left.kind,
            left.kind == Number::kSigned ? static_cast<std::uint64_t>(signed_a >> b) : a >> b};
  }
  if (b == 0) lexer.fail("a constant is divided by zero");
  if (op == "%") return {Number::kSigned, a % b};
  if (!both_signed) return {kind, a / b};
  return {kind, signed_b == -1 ? -a : static_cast<std::uint64_t>(signed_a / signed_b)};
}

Constant parse_binary(Lexer& lexer, int weakest) {
  Constant left = parse_unary(lexer);
  for (int precedence = 0; (precedence = precedence_of(lexer.peek())) >= weakest;) {
    const std::string_view op = lexer.next().text;
    const Constant right = parse_binary(lexer, precedence + 1);
    left = left.is_integer() && right.is_integer()
               ? apply_integer(lexer, op, left, right)
               : apply_real(lexer, op, left.as_double(), right.as_double());
  }
  return left;
}

}  // namespace

double Constant::as_double() const {
  if (kind == Number::kFloat64) return std::bit_cast<double>(bits);
  if (kind == Number::kFloat32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return kind == Number::kSigned ? static_cast<double>(static_cast<std::int64_t>(bits))
                                 : static_cast<double>(bits);
}

Constant parse_constant(Lexer& lexer) {
  const Constant condition = parse_binary(lexer, 1);
  if (!lexer.accept("?")) return condition;
  const Lexer::Nested nested(lexer);
  const Constant if_true = parse_constant(lexer);
  lexer.expect(":");
  const Constant if_false = parse_constant(lexer);
  return integer_bits(lexer, condition) != 0 ? if_true : if_false;
}

std::int64_t parse_integer(Lexer& lexer) {
  return static_cast<std::int64_t>(integer_bits(lexer, parse_constant(lexer)));
}

std::int64_t parse_offset(Lexer& lexer) {
  return lexer.at("+") || lexer.at("-") ? parse_integer(lexer) : 0;
}

std::uint64_t parse_count(Lexer& lexer, std::uint64_t limit) {
  const std::uint64_t count = integer_bits(lexer, literal_value(lexer));
  if (count > limit) lexer.fail_expected(fmt::format("a number up to {}", limit));
  lexer.next();
  return count;
}

}  // namespace anywarp::ptx
