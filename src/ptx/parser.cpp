// Parses what stands at module scope.
#include "ptx/parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <utility>

#include "ptx/constant.h"
#include "ptx/error.h"
#include "ptx/reader.h"

namespace anywarp::ptx {
namespace {

using Mention = Outline::Mention;

bool same_sizes(std::span<const Variable> a, std::span<const Variable> b) {
  return std::ranges::equal(a, b, {}, &Variable::size, &Variable::size);
}

class ModuleParser {
 public:
  ModuleParser(Module& module, Outline* outline)
      : reader_{module, Lexer(module), outline}, lexer_(reader_.lexer), module_(module) {}

  void parse() {
    parse_version();
    while (!lexer_.at(Token::Kind::kEnd)) parse_statement();
    // The linker needs aliases as they are written.
    if (!aliases_.empty() && reader_.outline == nullptr) resolve_aliases();
  }

 private:
  void parse_version() {
    if (!lexer_.accept(".version")) lexer_.fail_expected("'.version', which starts PTX");
    const double version = parse_constant(lexer_).as_double();
    if (!(version >= 1 && version < 100)) lexer_.fail("this is no PTX version");
    module_.version = std::lround(version * 10);
    lexer_.expect(".target");
    parse_target();
  }

  void parse_target() {
    do {
      const std::string_view target = lexer_.expect_name();
      if (target.starts_with("sm_") || target.starts_with("compute_")) {
        const char* end = target.data() + target.size();
        const auto number =
            std::from_chars(&target[target.find('_')] + 1, end, module_.architecture);
        module_.architecture_suffix = {number.ptr, end};
      } else if (target == "map_f64_to_f32" && module_.text->find(".f64") == std::string::npos) {
        // It has nothing to map.
      } else if (target != "debug" && !target.starts_with("texmode_")) {
        lexer_.fail_unsupported(fmt::format("the target '{}' is not supported", target));
      }
    } while (lexer_.accept(","));
  }

  void parse_statement() {
    if (lexer_.accept(".target")) {
      parse_target();
    } else if (lexer_.accept(".address_size")) {
      if (!lexer_.accept("64")) lexer_.fail_unsupported("only '.address_size 64' is supported");
    } else if (lexer_.accept(".file")) {
      parse_file(reader_);
    } else if (lexer_.accept(".section")) {
      parse_section();
    } else if (lexer_.accept(".pragma")) {
      parse_pragma(lexer_);
    } else if (lexer_.at(".alias")) {
      parse_alias();
    } else if (!lexer_.accept(";")) {
      const Linkage linkage = parse_linkage();
      if (lexer_.at(".entry") || lexer_.at(".func")) {
        parse_function(linkage);
      } else {
        parse_variables(linkage);
      }
    }
  }

  Linkage parse_linkage() {
    if (lexer_.accept(".extern")) return Linkage::kExtern;
    if (lexer_.accept(".visible")) return Linkage::kVisible;
    if (lexer_.accept(".weak")) return Linkage::kWeak;
    if (lexer_.accept(".common")) return Linkage::kCommon;
    return Linkage::kInternal;
  }

  /// Of the debug data, only the names of inlined functions are kept.
  void parse_section() {
    const bool has_strings = lexer_.next().text == ".debug_str";
    lexer_.expect("{");
    std::string* string = nullptr;
    while (!lexer_.accept("}")) {
      if (lexer_.at(Token::Kind::kEnd)) lexer_.fail_expected("'}'");
      if (has_strings && string != nullptr && lexer_.at(Token::Kind::kNumber)) {
        const auto byte = static_cast<char>(parse_count(lexer_, 255));
        if (byte == '\0') string = nullptr;
        if (string != nullptr) *string += byte;
        continue;
      }
      const Token token = lexer_.next();
      if (has_strings && lexer_.accept(":")) string = &module_.debug_strings[token.text];
    }
  }

  /// The symbol of that name, which is new if its index is one past the end.
  Symbol declare(std::string_view name, bool is_function) {
    const std::size_t count = is_function ? module_.functions.size() : module_.variables.size();
    const Symbol symbol =
        module_.symbols.emplace(name, Symbol{is_function, static_cast<std::uint32_t>(count)})
            .first->second;
    if (symbol.is_function != is_function) {
      lexer_.fail(fmt::format("'{}' is both a function and a variable", name));
    }
    reader_.mention(Mention::Kind::kSymbol, name);
    return symbol;
  }

  void outline(const Outline::Declaration& declaration) const {
    if (reader_.outline != nullptr) reader_.outline->declarations.push_back(declaration);
  }

  void parse_variables(Linkage linkage) {
    const Token first = lexer_.peek();
    Variable type = parse_variable_type(reader_);
    type.linkage = linkage;
    if (type.space != Space::kGlobal && type.space != Space::kConst &&
        type.space != Space::kShared) {
      lexer_.fail_unsupported(
          fmt::format("a .{} variable must be inside a function", name_of(type.space)));
    }
    const std::string_view head = lexer_.since(first);
    do {
      const Token name = lexer_.peek();
      Declarator declarator(reader_, type);
      const std::string_view declarator_text = lexer_.since(name);
      // Declared before its initialiser, which may hold its own address.
      const Symbol symbol = declare(name.text, false);
      if (symbol.index == module_.variables.size()) {
        module_.variables.push_back({.space = type.space, .linkage = Linkage::kExtern});
      }
      const Token tail = lexer_.peek();
      merge(module_.variables[symbol.index], declarator.finish());
      outline({name.text, symbol, linkage, head, declarator_text, lexer_.since(tail),
               linkage != Linkage::kExtern});
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  void merge(Variable& known, Variable variable) const {
    if (known.space != variable.space) {
      module_.fail(variable.line, fmt::format("'{}' is in two state spaces", variable.name));
    }
    if (known.linkage == Linkage::kExtern) {
      known = std::move(variable);
    } else if (variable.linkage != Linkage::kExtern) {
      module_.fail(variable.line, fmt::format("'{}' is defined twice", variable.name));
    }
  }

  void parse_function(Linkage linkage) {
    const Token first = lexer_.next();
    Function function{.linkage = linkage, .is_kernel = first.text == ".entry", .line = first.line};
    if (!function.is_kernel) function.result_count = parse_parameters(reader_, function.variables);
    function.name = lexer_.expect_name();
    function.parameter_count = parse_parameters(reader_, function.variables);
    if (!function.is_kernel) lexer_.accept(".noreturn");
    const std::string_view head = lexer_.since(first);
    const Token tail = lexer_.peek();
    parse_tuning(function);
    function.is_defined = lexer_.at("{");
    const bool defines = function.is_defined;

    const Symbol symbol = declare(function.name, true);
    if (symbol.index == module_.functions.size()) {
      module_.functions.push_back(std::move(function));
    } else {
      merge(module_.functions[symbol.index], std::move(function));
    }
    Function& merged = module_.functions[symbol.index];
    if (defines) {
      parse_body(reader_, merged);
    } else {
      lexer_.expect(";");
    }
    outline({merged.name, symbol, linkage, head, {}, lexer_.since(tail), defines});
  }

  void merge(Function& known, Function function) const {
    if (!same_signature(known, function)) {
      module_.fail(function.line, fmt::format("'{}' does not match its declaration on PTX line {}",
                                              function.name, known.line));
    }
    if (!function.is_defined) return;
    if (known.is_defined) {
      module_.fail(function.line, fmt::format("'{}' is defined twice", function.name));
    }
    function.address_taken = known.address_taken;
    known = std::move(function);
  }

  void parse_tuning(Function& function) {
    while (true) {
      if (lexer_.accept(".maxntid")) {
        function.max_shape = parse_shape();
      } else if (lexer_.accept(".reqntid")) {
        function.required_shape = parse_shape();
      } else if (lexer_.accept(".minnctapersm") || lexer_.accept(".maxnctapersm")) {
        parse_count(lexer_);
      } else if (lexer_.accept(".maxnreg")) {
        parse_count(lexer_);
        function.limits_registers = true;
      } else if (lexer_.accept(".pragma")) {
        parse_pragma(lexer_);
      } else if (lexer_.peek().text.find("cluster") != std::string_view::npos) {
        skip_cluster_directive();
      } else {
        return;
      }
    }
  }

  /// Only the linker has use for such a module, on its way to a GPU.
  void skip_cluster_directive() {
    if (module_.architecture < 90)
      lexer_.fail(fmt::format("'{}' is not supported: it needs sm_90", lexer_.peek().text));
    if (lexer_.accept(".explicitcluster") || lexer_.accept(".blocksareclusters")) return;
    if (!lexer_.accept(".maxclusterrank")) lexer_.expect(".reqnctapercluster");
    parse_shape();
  }

  Function::Shape parse_shape() {
    Function::Shape shape{1, 1, 1};
    std::size_t axis = 0;
    do {
      shape[axis] = parse_count(lexer_);
      if (shape[axis] == 0) lexer_.fail("a block cannot have 0 threads");
    } while (++axis < shape.size() && lexer_.accept(","));
    return shape;
  }

  const Function& parse_function_name() {
    const std::string_view name = lexer_.expect_name();
    const auto found = module_.symbols.find(name);
    if (found == module_.symbols.end() || !found->second.is_function) {
      lexer_.fail(fmt::format("'{}' is not a function", name));
    }
    reader_.mention(Mention::Kind::kSymbol, name);
    return module_.functions[found->second.index];
  }

  void parse_alias() {
    const Token first = lexer_.next();
    const Function& alias = parse_function_name();
    lexer_.expect(",");
    const Function& target = parse_function_name();
    if (alias.is_defined || alias.is_kernel || target.is_kernel ||
        !aliases_.emplace(module_.index_of(alias), module_.index_of(target)).second) {
      lexer_.fail(fmt::format("'{}' cannot be an alias of '{}'", alias.name, target.name));
    }
    lexer_.expect(";");
    if (reader_.outline != nullptr) {
      reader_.outline->aliases.push_back({alias.name, lexer_.since(first)});
    }
  }

  void resolve_aliases() {
    const auto redirect = [&](bool is_function, std::uint32_t& index) {
      const auto found = aliases_.find(index);
      if (is_function && found != aliases_.end()) index = found->second;
    };
    for (const auto& [alias, target] : aliases_) {
      module_.functions[target].address_taken |= module_.functions[alias].address_taken;
    }
    for (Function& function : module_.functions) {
      for (Operand& operand : function.operands) {
        redirect(operand.kind == Operand::Kind::kFunction, operand.index);
      }
      for (Symbol& symbol : function.references) redirect(symbol.is_function, symbol.index);
    }
    for (Variable& variable : module_.variables) {
      for (Relocation& relocation : variable.relocations) {
        redirect(relocation.target.is_function, relocation.target.index);
      }
    }
  }

  Reader reader_;
  Lexer& lexer_;
  Module& module_;
  std::map<std::uint32_t, std::uint32_t> aliases_;
};

}  // namespace

bool same_signature(const Function& a, const Function& b) {
  return a.is_kernel == b.is_kernel && same_sizes(a.results(), b.results()) &&
         same_sizes(a.parameters(), b.parameters());
}

void parse_file(Reader& reader) {
  Lexer& lexer = reader.lexer;
  reader.mention(Mention::Kind::kFile, lexer.peek().text);
  std::string& path = reader.module.files[parse_count(lexer)];
  path = lexer.expect_string();
  if (lexer.at(Token::Kind::kString)) {
    // The first string was a folder.
    const std::string name = lexer.expect_string();
    path = name.starts_with('/') || path.empty() ? name : path + '/' + name;
  }
  while (lexer.accept(",")) parse_integer(lexer);  // its time and size
}

bool parse_pragma(Lexer& lexer) {
  bool forbids_unrolling = false;
  do {
    forbids_unrolling |= lexer.expect_string() == "nounroll";
  } while (lexer.accept(","));
  lexer.expect(";");
  return forbids_unrolling;
}

Module parse(std::string_view text, std::string name, Outline* outline) {
  if (text.size() > kMaxTextBytes) {
    throw Error(fmt::format("{}: PTX text is over {} bytes", name, kMaxTextBytes));
  }
  Module module;
  module.name = std::move(name);
  module.text = std::make_shared<const std::string>(text.substr(0, text.find('\0')));
  ModuleParser(module, outline).parse();
  return module;
}

Module parse(std::string_view text, std::string name) {
  return parse(text, std::move(name), nullptr);
}

}  // namespace anywarp::ptx
