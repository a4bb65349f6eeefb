// PTX text as a stream of tokens.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ptx/module.h"

namespace anywarp::ptx {

struct Token {
  enum class Kind : std::uint8_t {
    kEnd,
    kWord,       ///< with any dotted suffixes: %tid.x, ld.shared::cta.b32
    kDirective,  ///< one dotted name: .reg
    kNumber,
    kString,
    kPunctuation,
  };
  Kind kind = Kind::kEnd;
  std::uint32_t line = 1;
  std::string_view text;
};

class Lexer {
 public:
  /// Reads module.text, and fails in the module's name.
  explicit Lexer(const Module& module);

  [[nodiscard]] const Token& peek() const { return token_; }
  [[nodiscard]] bool at(Token::Kind kind) const { return token_.kind == kind; }
  [[nodiscard]] bool at(std::string_view text) const { return token_.text == text; }
  Token next() {
    const Token token = token_;
    advance();
    return token;
  }
  bool accept(std::string_view text) {
    if (!at(text)) return false;
    advance();
    return true;
  }
  void expect(std::string_view text);
  /// A word with no dots.
  std::string_view expect_name();
  /// With its escapes decoded.
  std::string expect_string();

  /// From the start of `first` to the end of the last token taken.
  [[nodiscard]] std::string_view since(const Token& first) const {
    return {first.text.data(), taken_end_ < first.text.data() ? first.text.data() : taken_end_};
  }

  [[noreturn]] void fail(std::string_view message) const;
  /// For what may be valid PTX.
  [[noreturn]] void fail_unsupported(std::string_view message) const;
  [[noreturn]] void fail_expected(std::string_view what) const;

  /// Counts one level of nesting while it lives.
  class Nested {
   public:
    explicit Nested(Lexer& lexer);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --lexer_.depth_; }

   private:
    Lexer& lexer_;
  };

 private:
  void advance();
  void skip_blanks();
  void skip_name();
  void skip_modifier();
  void skip_word();
  void skip_number();
  void skip_string();
  void skip_punctuation();

  const Module& module_;
  const char* next_;  ///< the text ends with its only NUL
  const char* taken_end_;
  std::uint32_t line_ = 1;
  unsigned depth_ = 0;
  Token token_;
};

}  // namespace anywarp::ptx
