// Numbers and constant expressions.
#pragma once

#include <cstdint>

#include "ptx/lexer.h"

namespace anywarp::ptx {

struct Constant {
  enum class Kind : std::uint8_t { kSigned, kUnsigned, kFloat32, kFloat64 };
  Kind kind = Kind::kSigned;
  std::uint64_t bits = 0;

  [[nodiscard]] bool is_integer() const { return kind == Kind::kSigned || kind == Kind::kUnsigned; }
  [[nodiscard]] double as_double() const;
};

Constant parse_constant(Lexer& lexer);
std::int64_t parse_integer(Lexer& lexer);
/// `+ 4` or `- 4` after an address; 0 if neither follows.
std::int64_t parse_offset(Lexer& lexer);
/// One literal with no operators.
std::uint64_t parse_count(Lexer& lexer, std::uint64_t limit = 0xffffffff);

}  // namespace anywarp::ptx
