// Splits PTX text into tokens.
#include "ptx/lexer.h"

#include <fmt/format.h>

#include <array>
#include <cstring>

#include "ptx/parser.h"
#include "ptx/text_error.h"

namespace anywarp::ptx {
namespace {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr auto kNameCharacters = [] {
  std::array<bool, 256> table{};
  for (int c = 0; c < 128; ++c) {
    table[c] = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
               c == '_' || c == '$';
  }
  return table;
}();

bool is_name_character(char c) { return kNameCharacters[static_cast<unsigned char>(c)]; }

}  // namespace

Lexer::Lexer(const Module& module)
    : module_(module), next_(module.text->c_str()), taken_end_(next_) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (module.text->starts_with(kByteOrderMark)) next_ += kByteOrderMark.size();
  advance();
}

Lexer::Nested::Nested(Lexer& lexer) : lexer_(lexer) {
  if (lexer.depth_ == kMaxNesting)
    lexer.fail_unsupported(fmt::format("nested more than {} deep", kMaxNesting));
  ++lexer.depth_;
}

void Lexer::fail(std::string_view message) const { module_.fail(token_.line, message); }

void Lexer::fail_unsupported(std::string_view message) const {
  fail_as_unsupported(module_, token_.line, message);
}

void Lexer::fail_expected(std::string_view what) const {
  if (at(Token::Kind::kEnd)) fail(fmt::format("expected {}, but the text ends", what));
  fail(fmt::format("expected {}, found '{}'", what, token_.text.substr(0, 80)));
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) fail_expected(fmt::format("'{}'", text));
}

std::string_view Lexer::expect_name() {
  if (!at(Token::Kind::kWord) || token_.text.find('.') != std::string_view::npos) {
    fail_expected("a name");
  }
  return next().text;
}

std::string Lexer::expect_string() {
  if (!at(Token::Kind::kString)) fail_expected("a string");
  const std::string_view quoted = next().text;
  const auto is_octal = [&](std::size_t i) { return quoted[i] >= '0' && quoted[i] <= '7'; };
  std::string result;
  for (std::size_t i = 1; i + 1 < quoted.size();) {
    const bool is_escape = quoted[i] == '\\';
    if (is_escape) ++i;
    if (is_escape && is_octal(i)) {
      int code = 0;
      for (int digits = 0; digits < 3 && is_octal(i); ++digits) code = code * 8 + quoted[i++] - '0';
      result += static_cast<char>(code);
    } else {
      result += quoted[i++];
    }
  }
  return result;
}

void Lexer::advance() {
  taken_end_ = next_;
  skip_blanks();
  const char* start = next_;
  token_.line = line_;
  if (*start == '\0') {
    token_.kind = Token::Kind::kEnd;
  } else if (is_digit(*start) || (*start == '.' && is_digit(start[1]))) {
    token_.kind = Token::Kind::kNumber;
    skip_number();
  } else if (is_name_character(*start) || (*start == '%' && is_name_character(start[1]))) {
    token_.kind = Token::Kind::kWord;
    skip_word();
  } else if (*start == '.' && is_name_character(start[1])) {
    token_.kind = Token::Kind::kDirective;
    skip_modifier();
  } else if (*start == '"') {
    token_.kind = Token::Kind::kString;
    skip_string();
  } else {
    token_.kind = Token::Kind::kPunctuation;
    skip_punctuation();
  }
  token_.text = {start, next_};
}

void Lexer::skip_blanks() {
  while (true) {
    const char c = *next_;
    if (c == ' ' || (c >= '\t' && c <= '\r')) {
      line_ += c == '\n' ? 1 : 0;
      ++next_;
    } else if (c == '/' && next_[1] == '/') {
      next_ += std::strcspn(next_, "\n");
    } else if (c == '/' && next_[1] == '*') {
      const std::uint32_t first_line = line_;
      for (next_ += 2; next_[0] != '*' || next_[1] != '/'; ++next_) {
        if (*next_ == '\0') module_.fail(first_line, "a comment is never closed");
        line_ += *next_ == '\n' ? 1 : 0;
      }
      next_ += 2;
    } else {
      return;
    }
  }
}

void Lexer::skip_name() {
  const char* end = next_ + 1;
  while (is_name_character(*end)) ++end;
  next_ = end;
}

void Lexer::skip_modifier() {
  skip_name();
  while (next_[0] == ':' && next_[1] == ':') {
    ++next_;
    skip_name();
  }
}

void Lexer::skip_word() {
  skip_name();
  while (*next_ == '.' && is_name_character(next_[1])) skip_modifier();
}

void Lexer::skip_number() {
  const bool decimal = next_[0] != '0' || std::strchr("xXfFdD", next_[1]) == nullptr;
  for (++next_;; ++next_) {
    const bool exponent_sign =
        decimal && (*next_ == '+' || *next_ == '-') && (next_[-1] == 'e' || next_[-1] == 'E');
    if (!is_name_character(*next_) && *next_ != '.' && !exponent_sign) return;
  }
}

void Lexer::skip_string() {
  for (++next_; *next_ != '"'; ++next_) {
    if (*next_ == '\\') ++next_;
    if (*next_ == '\0' || *next_ == '\n') fail("a string is never closed");
  }
  ++next_;
}

void Lexer::skip_punctuation() {
  const char c = *next_++;
  switch (c) {
    case '<':
    case '>':
      if (*next_ == c || *next_ == '=') ++next_;
      return;
    case '&':
    case '|':
      if (*next_ == c) ++next_;
      return;
    case '=':
    case '!':
      if (*next_ == '=') ++next_;
      return;
    default:
      if (c < ' ' || c > '~') {
        fail(fmt::format("unexpected byte 0x{:02x}", static_cast<unsigned char>(c)));
      }
  }
}

}  // namespace anywarp::ptx
