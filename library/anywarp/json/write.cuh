// Writes a value of a host document as JSON text with no spaces.
#pragma once

#include <array>
#include <charconv>
#include <string>

#include "value.cuh"

namespace anywarp::json {
namespace detail {

inline void append_string(std::string& out, std::string_view text) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\bfnrt";
  constexpr std::string_view kDigits = "0123456789abcdef";
  out += '"';
  for (const char byte : text) {
    if (static_cast<unsigned char>(byte) >= ' ' && byte != '"' && byte != '\\') {
      out += byte;
    } else if (const std::size_t which = kEscaped.find(byte); which != std::string_view::npos) {
      out += {'\\', kLetters[which]};
    } else {
      out += {'\\', 'u', '0', '0', kDigits[byte / 16], kDigits[byte % 16]};
    }
  }
  out += '"';
}

template <class Number>
void append_number(std::string& out, Number number) {
  std::array<char, 32> digits{};
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
  const std::string_view text(digits.data(), end - digits.data());
  out += text;
  // So that it is read back as a double.
  if (std::is_floating_point_v<Number> && text.find_first_of(".e") == std::string_view::npos)
    out += ".0";
}

/// It goes by the bits, because -ffast-math lets a compiler take every double for finite.
inline void append_double(std::string& out, const value& real) {
  constexpr std::uint64_t kInfinityWithoutSign = std::uint64_t{0x7ff} << 53;
  const std::uint64_t bits = real.tape().payloads[real.id()];
  if (bits << 1 < kInfinityWithoutSign) return append_number(out, *real.as_double());
  out += bits << 1 > kInfinityWithoutSign ? "NaN" : bits >> 63 != 0 ? "-Infinity" : "Infinity";
}

}  // namespace detail

/// Doubles read back the same; those that `allow_nan` let in need it again. A missing value is
/// written as null.
inline void append_text(std::string& out, const value& root) {
  using namespace detail;
  if (!root.exists()) out += "null";
  for (int64_t id = root.id(), last = root.last_id(); root.exists() && id <= last; ++id) {
    const unsigned tag = root.tape().tags[id];
    if (id != root.id() && separator_of(tag) != no_separator) {
      out += separator_of(tag) == comma ? ',' : ':';
    }
    const value own(root.tape(), id);
    switch (item_of(tag)) {
      case end_of_record:
      case null_item:
        out += "null";
        break;
      case boolean_item:
        out += *own.as_bool() ? "true" : "false";
        break;
      case int64_item:
        append_number(out, *own.as_int64());
        break;
      case uint64_item:
        append_number(out, *own.as_uint64());
        break;
      case real_item:
        append_double(out, own);
        break;
      case string_item:
        append_string(out, own.as_string()->view());
        break;
      case array_item:
        out += '[';
        break;
      case object_item:
        out += '{';
        break;
      case array_end:
        out += ']';
        break;
      case object_end:
        out += '}';
        break;
    }
  }
}

inline std::string to_text(const value& root) {
  std::string out;
  append_text(out, root);
  return out;
}

}  // namespace anywarp::json
