// Parses a function's body, and resolves its names in the same pass.
//
// PTX lets code name a label before it stands, and scopes may reuse names. So in
//
//     { bra done; done: }  { bra done; done: }  call later;
//
// neither `done` is known when it is read, and each means its own scope's label. A name that is no
// variable in scope therefore stays a kName until the scope that holds its label closes, or else
// until the function ends and it is looked up in the module.
#include <fmt/format.h>

#include <array>
#include <map>
#include <unordered_map>
#include <utility>

#include "ptx/constant.h"
#include "ptx/parser.h"
#include "ptx/reader.h"
#include "ptx/scopes.h"

namespace anywarp::ptx {
namespace {

using Kind = Operand::Kind;
using Mention = Outline::Mention;
using Labels = std::unordered_map<std::string_view, Operand>;

template <typename Items>
std::uint32_t size_of(const Items& items) {
  return static_cast<std::uint32_t>(items.size());
}

bool is_call(std::string_view opcode) { return opcode == "call" || opcode.starts_with("call."); }

/// The b3210 or h1 with which a video instruction picks parts of a register.
bool is_selector(std::string_view suffix) {
  return suffix.size() > 1 && (suffix[0] == 'b' || suffix[0] == 'h') &&
         suffix.find_first_not_of("01234567", 1) == std::string_view::npos;
}

class BodyParser {
 public:
  BodyParser(Reader& reader, Function& function)
      : reader_(reader), lexer_(reader.lexer), module_(reader.module), function_(function) {}

  void parse() {
    scopes_.open();
    for (std::uint32_t i = 0; i < function_.variables.size(); ++i) declare_own(i);
    parse_scope();
    resolve_symbols();
    find_calls();
  }

 private:
  void parse_scope() {
    const Lexer::Nested nested(lexer_);
    const std::size_t first_operand = function_.operands.size();
    Labels labels;
    lexer_.expect("{");
    scopes_.open();
    while (!lexer_.accept("}")) parse_statement(labels);
    scopes_.close();
    if (labels.empty()) return;
    for (Operand& operand : std::span(function_.operands).subspan(first_operand)) {
      if (operand.kind != Kind::kName) continue;
      const auto found = labels.find(function_.names[operand.index]);
      if (found != labels.end()) operand = found->second;
    }
  }

  void parse_statement(Labels& labels) {
    if (lexer_.at(Token::Kind::kWord)) {
      const Token word = lexer_.next();
      if (!lexer_.accept(":")) {
        parse_instruction(word, Instruction::kUnguarded);
      } else if (!labels.emplace(word.text, parse_labelled()).second) {
        module_.fail(word.line, fmt::format("the label '{}' is defined twice", word.text));
      }
    } else if (lexer_.accept("@")) {
      const Operand guard = parse_operand(false);
      function_.operands.push_back(guard);
      if (!lexer_.at(Token::Kind::kWord)) lexer_.fail_expected("an instruction");
      parse_instruction(lexer_.next(), size_of(function_.operands) - 1);
    } else if (lexer_.accept(".loc")) {
      parse_location();
    } else if (lexer_.at("{")) {
      parse_scope();
    } else if (lexer_.accept(".pragma")) {
      function_.has_rolled_loop |= parse_pragma(lexer_);
    } else if (lexer_.accept(".file")) {
      parse_file(reader_);
    } else if (lexer_.at(Token::Kind::kDirective)) {
      parse_variables();
    } else if (lexer_.at(";")) {
      reader_.note_slip("this ';' ends no statement");
      lexer_.next();
    } else {
      lexer_.fail_expected("an instruction or '}'");
    }
  }

  /// What the label just read stands for.
  Operand parse_labelled() {
    if (lexer_.accept(".branchtargets")) {
      function_.branch_targets.push_back(parse_parts(Kind::kList, ";"));
      return {.kind = Kind::kTargets, .index = size_of(function_.branch_targets) - 1};
    }
    // A call's own arguments say all that these two do.
    if (lexer_.accept(".calltargets")) {
      parse_parts(Kind::kList, ";");
      return {.kind = Kind::kPrototype};
    }
    if (lexer_.accept(".callprototype")) {
      std::vector<Variable> unused;
      parse_parameters(reader_, unused);
      lexer_.expect("_");
      parse_parameters(reader_, unused);
      lexer_.accept(".noreturn");
      lexer_.expect(";");
      return {.kind = Kind::kPrototype};
    }
    function_.labels.push_back(size_of(function_.instructions));
    return {.kind = Kind::kLabel, .index = size_of(function_.labels) - 1};
  }

  void parse_variables() {
    const bool is_extern = lexer_.accept(".extern");
    Variable type = parse_variable_type(reader_);
    if (is_extern) {
      if (type.space != Space::kShared)
        lexer_.fail_unsupported("only .shared may be .extern in a function");
      type.linkage = Linkage::kExtern;
    }
    do {
      Variable variable = Declarator(reader_, type).finish();
      if (type.space == Space::kParam && lexer_.accept("<")) {
        declare_parameter_range(variable);
      } else if (type.space == Space::kRegister || type.space == Space::kParam ||
                 type.space == Space::kLocal) {
        function_.variables.push_back(std::move(variable));
        declare_own(size_of(function_.variables) - 1);
      } else {
        declare(variable, {.kind = Kind::kVariable, .index = size_of(module_.variables)});
        module_.variables.push_back(std::move(variable));
      }
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  /// Unlike registers, each has storage of its own, and so is a variable of its own.
  void declare_parameter_range(Variable variable) {
    constexpr std::size_t kMost = 256;
    const std::size_t count = parse_count(lexer_, kMost);
    lexer_.expect(">");
    const std::string prefix(variable.name);
    for (std::size_t i = 0; i < count; ++i) {
      variable.name = *module_.made_names.emplace_back(
          std::make_shared<const std::string>(prefix + std::to_string(i)));
      function_.variables.push_back(variable);
      declare_own(size_of(function_.variables) - 1);
    }
  }

  void declare_own(std::uint32_t index) {
    const Variable& variable = function_.variables[index];
    const Kind kind = variable.space == Space::kRegister ? Kind::kRegister : Kind::kLocal;
    declare(variable, {.kind = kind, .index = index});
  }

  void declare(const Variable& variable, Operand meaning) {
    if (!scopes_.declare(variable.name, variable.range, meaning)) {
      module_.fail(variable.line, fmt::format("'{}' is declared twice", variable.name));
    }
  }

  Location parse_position() {
    reader_.mention(Mention::Kind::kFile, lexer_.peek().text);
    Location location;
    location.file = parse_count(lexer_);
    location.line = parse_count(lexer_);
    location.column = parse_count(lexer_);
    return location;
  }

  void parse_location() {
    Location location = parse_position();
    if (lexer_.accept(",")) {
      lexer_.expect("function_name");
      if (lexer_.at(Token::Kind::kWord)) {
        reader_.mention(Mention::Kind::kDebugString, lexer_.peek().text);
      } else if (!lexer_.at(".debug_str")) {
        lexer_.fail_expected("a label");
      }
      location.function_label = lexer_.next().text;
      parse_offset(lexer_);
      lexer_.expect(",");
      lexer_.expect("inlined_at");
      location.inlined_at = latest_location_at(parse_position());
    }
    location_ = size_of(function_.locations);
    function_.locations.push_back(location);
  }

  /// The latest `.loc` of that position, which may itself be inlined.
  std::uint32_t latest_location_at(const Location& position) {
    std::vector<Location>& all = function_.locations;
    for (; indexed_locations_ < all.size(); ++indexed_locations_) {
      const Location& location = all[indexed_locations_];
      latest_locations_[{location.file, location.line, location.column}] = indexed_locations_;
    }
    const auto found = latest_locations_.find({position.file, position.line, position.column});
    if (found != latest_locations_.end()) {
      unsigned depth = 0;
      for (auto at = found->second; at != Location::kNone; at = all[at].inlined_at) ++depth;
      if (depth < kMaxNesting) return found->second;
    }
    all.push_back(position);
    return size_of(all) - 1;
  }

  void parse_instruction(const Token& word, std::uint32_t guard) {
    // A modifier such as .2d looks like a number if a blank stands before it.
    const auto at_modifier = [&] { return lexer_.peek().text.starts_with('.'); };
    while (at_modifier()) lexer_.next();
    const std::string_view opcode = lexer_.since(word);
    const Operand list = parse_parts(Kind::kList, ";", is_call(word.text));
    function_.instructions.push_back({opcode, guard, list.index, list.count, word.line, location_});
  }

  /// Operands and commas, up to and including `closer`.
  Operand parse_parts(Kind kind, std::string_view closer, bool in_call = false) {
    const Lexer::Nested nested(lexer_);
    const std::size_t start = pending_.size();
    if (!lexer_.accept(closer)) {
      do {
        pending_.push_back(parse_operand_or_pair(in_call));
      } while (lexer_.accept(","));
      lexer_.expect(closer);
    }
    return group(kind, start);
  }

  Operand group(Kind kind, std::size_t start) {
    const auto parts = std::span(pending_).subspan(start);
    const Operand result{
        .kind = kind, .index = size_of(function_.operands), .count = size_of(parts)};
    function_.operands.insert(function_.operands.end(), parts.begin(), parts.end());
    pending_.resize(start);
    return result;
  }

  Operand parse_operand_or_pair(bool in_call) {
    const Operand first = parse_operand(in_call);
    if (!lexer_.accept("|")) return first;
    const Operand second = parse_operand(false);
    pending_.insert(pending_.end(), {first, second});
    return group(Kind::kPair, pending_.size() - 2);
  }

  Operand parse_operand(bool in_call) {
    if (lexer_.at(Token::Kind::kWord) && !lexer_.at("WARP_SZ")) return parse_name();
    if (lexer_.accept("[")) return parse_address();
    if (lexer_.accept("{")) return parse_parts(Kind::kVector, "}");
    if (in_call && lexer_.accept("(")) return parse_parts(Kind::kList, ")");
    if (lexer_.accept("!")) {
      if (!lexer_.at(Token::Kind::kWord)) {
        return {.kind = Kind::kInteger, .value = parse_count(lexer_) == 0 ? 1 : 0};
      }
      Operand operand = parse_name();
      operand.negated = true;
      return operand;
    }
    if (Lexer ahead = lexer_;
        ahead.accept("-") && ahead.at(Token::Kind::kWord) && !ahead.at("WARP_SZ")) {
      lexer_.fail_unsupported("a negated register is not supported");
    }
    const Constant constant = parse_constant(lexer_);
    Kind kind = Kind::kInteger;
    if (!constant.is_integer()) {
      kind = constant.kind == Constant::Kind::kFloat32 ? Kind::kFloat32 : Kind::kFloat64;
    }
    return {.kind = kind, .value = static_cast<std::int64_t>(constant.bits)};
  }

  Operand parse_address() {
    Operand address = parse_parts(Kind::kAddress, "]");
    if (address.count == 0) lexer_.fail("an address is empty");
    if (lexer_.at(".unified")) lexer_.fail_unsupported("a .unified address is not supported");
    Operand& base = function_.operands[address.index];
    if (base.kind != Kind::kInteger) address.value = std::exchange(base.value, 0);
    return address;
  }

  Operand parse_name() {
    const std::string_view word = lexer_.next().text;
    if (word == "_") return {.kind = Kind::kSink};
    const std::size_t dot = word.find('.');
    std::optional<Operand> operand = scopes_.find(word.substr(0, dot));
    if (!operand) {
      operand = {.kind = Kind::kName, .index = size_of(function_.names)};
      function_.names.push_back(word);
    } else if (dot != std::string_view::npos && is_selector(word.substr(dot + 1))) {
      pending_.push_back(*operand);
      Operand selection = group(Kind::kSelection, pending_.size() - 1);
      selection.value = size_of(function_.names);
      function_.names.push_back(word.substr(dot + 1));
      return selection;
    } else if (dot != std::string_view::npos) {
      operand->component = component_of(*operand, word, dot);
    }
    if (lexer_.at("-")) reader_.note_slip("an offset below zero is written as in 'base+-4'");
    operand->value = lexer_.accept("[") ? parse_subscript(*operand) : parse_offset(lexer_);
    return *operand;
  }

  std::uint8_t component_of(const Operand& operand, std::string_view word, std::size_t dot) const {
    const std::size_t position = std::string_view("xyzwrgba").find(word[dot + 1]);
    if (operand.kind != Kind::kRegister || word.size() != dot + 2 ||
        position == std::string_view::npos ||
        position % 4 >= function_.variables[operand.index].vector_size) {
      lexer_.fail(fmt::format("'{}' is not an element of a vector register", word));
    }
    return position % 4;
  }

  /// The byte offset of `array[3]`.
  std::int64_t parse_subscript(const Operand& array) {
    const Variable* variable = nullptr;
    if (array.kind == Kind::kLocal) variable = &function_.variables[array.index];
    if (array.kind == Kind::kVariable) variable = &module_.variables[array.index];
    if (array.kind == Kind::kName) {
      const auto found = module_.symbols.find(function_.names[array.index]);
      if (found != module_.symbols.end() && !found->second.is_function) {
        variable = &module_.variables[found->second.index];
      }
    }
    if (variable == nullptr) lexer_.fail("only an array takes a subscript");
    if (lexer_.at(Token::Kind::kWord) && !lexer_.at("WARP_SZ")) {
      lexer_.fail_unsupported("a register as a subscript is not supported");
    }
    const auto subscript = static_cast<std::uint64_t>(parse_integer(lexer_));
    lexer_.expect("]");
    return static_cast<std::int64_t>(subscript * bytes_of(variable->type) * variable->vector_size);
  }

  void resolve_symbols() {
    for (Operand& operand : function_.operands) {
      if (operand.kind == Kind::kName) {
        const std::string_view name = function_.names[operand.index];
        const auto found = module_.symbols.find(name);
        if (found == module_.symbols.end()) continue;
        reader_.mention(Mention::Kind::kSymbol, name);
        operand.kind = found->second.is_function ? Kind::kFunction : Kind::kVariable;
        operand.index = found->second.index;
      }
      if (operand.kind == Kind::kFunction || operand.kind == Kind::kVariable) {
        function_.references.push_back({operand.kind == Kind::kFunction, operand.index});
      }
    }
  }

  /// A function that is named anywhere but as a callee has its address taken.
  void find_calls() {
    std::vector<bool> is_callee(function_.operands.size());
    for (const Instruction& instruction : function_.instructions) {
      if (!is_call(instruction.opcode) || instruction.operand_count == 0) continue;
      std::uint32_t callee = instruction.first_operand;
      if (function_.operands[callee].kind == Kind::kList && instruction.operand_count > 1) ++callee;
      is_callee[callee] = true;
      if (function_.operands[callee].kind != Kind::kFunction) function_.calls_indirectly = true;
    }
    for (std::size_t i = 0; i < is_callee.size(); ++i) {
      const Operand& operand = function_.operands[i];
      if (operand.kind == Kind::kFunction && !is_callee[i]) {
        module_.functions[operand.index].address_taken = true;
      }
    }
  }

  Reader& reader_;
  Lexer& lexer_;
  Module& module_;
  Function& function_;
  Scopes scopes_;
  std::vector<Operand> pending_;  ///< parts of the groups that are still open
  std::uint32_t location_ = Location::kNone;
  std::map<std::array<std::uint32_t, 3>, std::uint32_t> latest_locations_;
  std::uint32_t indexed_locations_ = 0;
};

}  // namespace

void parse_body(Reader& reader, Function& function) { BodyParser(reader, function).parse(); }

}  // namespace anywarp::ptx
