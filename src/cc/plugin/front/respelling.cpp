// Each of these spellings is an error to Clang, so correcting it changes no valid program.
#include "cc/plugin/front/respelling.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <map>
#include <vector>

namespace anywarp::cc {
namespace {

class Respeller {
 public:
  Respeller(llvm::StringRef text, const clang::LangOptions& language) : text_(text) {
    clang::Lexer lexer({}, language, text.begin(), text.begin(), text.end());
    clang::Token token;
    for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token))
      tokens_.emplace_back(lexer.getBufferLocation() - token.getLength(), token.getLength());
  }

  std::optional<std::string> run() {
    for (std::size_t i = 1; i < tokens_.size(); ++i) {
      if (at(i) == "<<" && at(i + 1) == "<" && at(i - 1) != "operator") join_launch_brackets(i);
      if (at(i) == "<<<" && at(i - 1) != "operator") name_braced_dimensions(i);
      if (at(i - 1) == "asm" || at(i - 1) == "__asm__" || at(i - 1) == "__asm") escape_registers(i);
      if (at(i) == "define" && at(i + 2) == "#" && at(i + 3) == "pragma") quote_pragma(i);
      if (at(i) == "__shared__") drop_device_beside(i);
    }
    if (edits_.empty()) return std::nullopt;
    std::string result;
    const char* copied = text_.begin();
    for (const auto& [start, edit] : edits_) {
      result.append(copied, start).append(edit.text);
      copied = start + edit.old_length;
    }
    return result.append(copied, text_.end());
  }

 private:
  struct Edit {
    std::size_t old_length;
    std::string text;
  };

  [[nodiscard]] llvm::StringRef at(std::size_t i) const {
    return i < tokens_.size() ? tokens_[i] : "";
  }

  void replace(llvm::StringRef old, std::string text) {
    edits_[old.begin()] = {.old_length = old.size(), .text = std::move(text)};
  }

  /// Some editors format a launch as `kernel << <blocks, threads >> > (arguments)`.
  void join_launch_brackets(std::size_t first) {
    replace(at(first), "<<<");
    replace(at(first + 1), "");
    for (std::size_t i = first + 2; i < tokens_.size() && at(i) != ";" && at(i) != ">>>"; ++i) {
      const std::string pair = (at(i) + at(i + 1)).str();
      if (pair != ">>>" || at(i + 2) != "(") continue;
      replace(at(i), ">>>");
      replace(at(i + 1), "");
      return;
    }
  }

  /// `kernel<<<{2, 3}, {4, 5}>>>` needs `dim3` before each list.
  void name_braced_dimensions(std::size_t first) {
    int depth = 0;
    for (std::size_t i = first + 1; i < tokens_.size() && at(i) != ">>>" && at(i) != ";"; ++i) {
      if (depth == 0 && at(i) == "{" && (i == first + 1 || at(i - 1) == ","))
        replace(at(i), "dim3{");
      depth += static_cast<int>(at(i) == "(" || at(i) == "{");
      depth -= static_cast<int>(at(i) == ")" || at(i) == "}");
    }
  }

  /// In `asm("mov.u32 %0, %laneid;" : "=r"(lane))`, Clang needs `%%laneid`.
  void escape_registers(std::size_t first) {
    while (at(first).contains("volatile")) ++first;
    if (at(first) != "(") return;
    std::size_t end = first + 1;
    for (int depth = 0; !at(end).starts_with(":"); ++end) {
      depth += static_cast<int>(at(end) == "(") - static_cast<int>(at(end) == ")");
      if (depth < 0 || end >= tokens_.size()) return;  // with no operands, % is not special
    }
    for (std::size_t i = first + 1; i < end; ++i) {
      const llvm::StringRef literal = at(i);
      if (!literal.ends_with("\"")) continue;
      for (std::size_t k = literal.find('%'); k < literal.size() - 2;
           k = literal.find('%', k + 2)) {
        // A letter before an operand's number or name is a modifier.
        const char second = literal[k + 2];
        if ((llvm::isAlpha(literal[k + 1]) || literal[k + 1] == '_') && !llvm::isDigit(second) &&
            second != '[' && second != '"') {
          replace(literal.substr(k, 1), "%%");
        }
      }
    }
  }

  /// `#define UNROLL #pragma unroll` works with nvcc, which reads the preprocessor's output again.
  void quote_pragma(std::size_t define) {
    const char* const hash = at(define + 2).begin();
    const auto is_on_line = [&](std::size_t i) {
      return i < tokens_.size() &&
             std::find(at(define).end(), at(i).begin(), '\n') == at(i).begin();
    };
    if (!is_on_line(define + 4) || at(define + 4) != "unroll") return;
    std::size_t last = define + 4;
    while (is_on_line(last + 1)) ++last;
    const std::string words(at(define + 4).begin(), at(last).end());
    replace(llvm::StringRef(hash, at(last).end() - hash), "_Pragma(\"" + words + "\")");
  }

  /// `__device__ __shared__` means `__shared__`.
  void drop_device_beside(std::size_t shared) {
    for (const llvm::StringRef word : {at(shared - 1), at(shared + 1)}) {
      const bool is_macro_name =
          shared >= 2 && (at(shared - 2) == "define" || at(shared - 1) == "define");
      if (word == "__device__" && !is_macro_name) replace(word, std::string(word.size(), ' '));
    }
  }

  const llvm::StringRef text_;
  std::vector<llvm::StringRef> tokens_;
  std::map<const char*, Edit> edits_;
};

}  // namespace

std::optional<std::string> respell(llvm::StringRef text, const clang::LangOptions& language) {
  const bool may_need_it = text.contains(" #pragma unroll") || text.contains("<<<") ||
                           text.contains("<< <") || text.contains("asm") ||
                           text.contains("__shared__");
  return may_need_it ? Respeller(text, language).run() : std::nullopt;
}

}  // namespace anywarp::cc
