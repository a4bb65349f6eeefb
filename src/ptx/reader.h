// What the parts of the parser share. Private to this folder.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/lexer.h"
#include "ptx/module.h"

namespace anywarp::ptx {

/// Where things stand in a module's text, so that the linker can cut and paste it.
struct Outline {
  struct Declaration {
    std::string_view name;
    Symbol symbol;
    Linkage linkage = Linkage::kInternal;
    std::string_view head;        ///< a variable's space and type, or a function's prototype
    std::string_view declarator;  ///< a variable's name and dimensions
    std::string_view tail;        ///< its initialiser, or a function's body
    bool defines = false;
  };
  struct Alias {
    std::string_view name;
    std::string_view text;
  };
  struct Mention {
    enum class Kind : std::uint8_t { kSymbol, kFile, kDebugString };
    Kind kind;
    std::string_view text;
  };
  /// Syntax that NVIDIA's assembler refuses, though its meaning is plain.
  struct Slip {
    std::uint32_t line;
    std::string_view reason;
  };

  std::vector<Slip> slips;
  std::vector<Declaration> declarations;
  std::vector<Alias> aliases;
  std::vector<Mention> mentions;
};

struct Reader {
  Module& module;
  Lexer lexer;
  Outline* outline;  ///< may be null
  std::size_t initializer_bytes = 0;

  void mention(Outline::Mention::Kind kind, std::string_view text) const {
    if (outline != nullptr) outline->mentions.push_back({kind, text});
  }
  /// At the token in hand.
  void note_slip(std::string_view reason) const {
    if (outline != nullptr) outline->slips.push_back({lexer.peek().line, reason});
  }
};

Module parse(std::string_view text, std::string name, Outline* outline);

/// The state space and type that open a declaration, as a variable with no name.
Variable parse_variable_type(Reader& reader);

/// A variable's name and dimensions.
class Declarator {
 public:
  Declarator(Reader& reader, Variable type);

  /// Takes an initialiser, if one follows.
  Variable finish();
  [[nodiscard]] const Variable& variable() const { return variable_; }

 private:
  void parse_initializer(std::size_t level, std::size_t offset);
  void parse_element(std::size_t offset);
  Relocation parse_address();
  void write(std::size_t offset, std::uint64_t bits);

  Reader& reader_;
  Lexer& lexer_;
  Variable variable_;
  std::vector<std::size_t> extents_;  ///< outermost first, then the vector; 0 if not given
};

/// `(.param .b32 a, ...)`, if it follows. Gives how many it appended.
std::uint32_t parse_parameters(Reader& reader, std::vector<Variable>& variables);
bool same_signature(const Function& a, const Function& b);
void parse_body(Reader& reader, Function& function);
void parse_file(Reader& reader);
/// True if it forbids unrolling.
bool parse_pragma(Lexer& lexer);

}  // namespace anywarp::ptx
