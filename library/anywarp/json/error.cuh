// What can be wrong with JSON text, and where.
#pragma once

#include <string>

#include "../buffer.cuh"

namespace anywarp::json {

constexpr int64_t kMostBytes = int64_t{16} << 30;
constexpr int kLongestNumber = 4096;

/// Where two fit one byte, the earlier in this list is reported.
enum class cause : unsigned char {
  none,
  comment,
  unclosed_string,
  unexpected_end,
  empty,
  trailing_content,
  trailing_comma,
  wrong_closer,
  expected_key,
  expected_colon,
  expected_comma,
  expected_value,
  repeated_separator,
  invalid_utf8,
  control_character,
  invalid_escape,
  lone_surrogate,
  invalid_token,
  byte_order_mark,
  invalid_number,
  number_out_of_range,
  number_too_long,
  utf16,
  too_large,
  not_a_number,
  infinity,
  negative_infinity,
  misspelled_non_finite,
};

/// The member of `options` with which a refused token would be read.
enum class remedy : unsigned char { none, allow_nan, big_integers_as_doubles };

inline std::string describe(cause why) {
  switch (why) {
    case cause::none:
      break;
    case cause::comment:
      return "a comment starts here, and JSON has no comments";
    case cause::unclosed_string:
      return "a string is not closed";
    case cause::unexpected_end:
      return "the text ends inside an array or object";
    case cause::empty:
      return "there is no value";
    case cause::trailing_content:
      return "more text follows a complete value";
    case cause::trailing_comma:
      return "a trailing comma stands before this bracket";
    case cause::wrong_closer:
      return "this bracket closes one of the other kind";
    case cause::expected_key:
      return "expected a key in double quotes";
    case cause::expected_colon:
      return "expected a colon after the key";
    case cause::expected_comma:
      return "expected a comma or a closing bracket";
    case cause::expected_value:
      return "expected a value";
    case cause::repeated_separator:
      return "a comma or colon follows another";
    case cause::invalid_utf8:
      return "the text is not valid UTF-8";
    case cause::control_character:
      return "a control character in a string is not escaped";
    case cause::invalid_escape:
      return "invalid escape sequence";
    case cause::lone_surrogate:
      return "an escaped surrogate lacks its other half";
    case cause::invalid_token:
      return "this is no string, number, true, false or null";
    case cause::byte_order_mark:
      return "a byte order mark may stand only at the very start";
    case cause::invalid_number:
      return "malformed number";
    case cause::number_out_of_range:
      return "the number is too large for a 64-bit integer or double";
    case cause::number_too_long:
      return "a number may have at most " + std::to_string(kLongestNumber) + " characters";
    case cause::utf16:
      return "the text is in UTF-16 or UTF-32; save it as UTF-8";
    case cause::too_large:
      return "a document may have at most " + std::to_string(kMostBytes >> 30) + " GiB";
    case cause::not_a_number:
      return "NaN is not a JSON number";
    case cause::infinity:
      return "Infinity is not a JSON number";
    case cause::negative_infinity:
      return "-Infinity is not a JSON number";
    case cause::misspelled_non_finite:
      return "this is not a JSON number, nor Python's spelling of NaN, Infinity or -Infinity";
  }
  return "no error";
}

struct parse_error : invalid_input {
  parse_error(json::cause cause, int64_t offset, int64_t line,
              json::remedy remedy = json::remedy::none)
      : invalid_input(state(cause, offset, line) + advise(remedy)),
        cause(cause),
        offset(offset),
        line(line),
        remedy(remedy) {}

  /// For programs that have their own names for the options.
  [[nodiscard]] std::string without_advice() const { return state(cause, offset, line); }

  json::cause cause;
  int64_t offset;  // from 0, at the start of the input
  int64_t line;    // from 1, or 0 if the text was refused unread
  json::remedy remedy;

 private:
  static std::string state(json::cause why, int64_t offset, int64_t line) {
    return "byte " + std::to_string(offset) + (line > 0 ? ", line " + std::to_string(line) : "") +
           ": " + describe(why);
  }
  static std::string advise(json::remedy option) {
    if (option == json::remedy::none) return "";
    return std::string("; to read it, set the option ") +
           (option == json::remedy::allow_nan ? "allow_nan" : "big_integers_as_doubles");
  }
};

}  // namespace anywarp::json
