// A driver loads one module, so separately compiled units must become one text. Each of them has
// its own internal names and file numbers, and declares what the others define. For example:
//
//     unit 0                 unit 1                 linked
//     .extern .func f();     .visible .func f() {}  .visible .func f() {}
//     .func g() {}           .func g() {}           .func g() {}   .func g$link1() {}
//
// Nothing prints a syntax tree. Instead the parser leaves an outline of each unit: where the text
// of each declaration lies, and each place that mentions a symbol or a file. The linker renames
// internal symbols that clash and picks one declaration for each name. Then it pastes the chosen
// pieces together, editing their mentions: prototypes first, then variables, then bodies, so that
// everything is declared before its use.
#include "ptx/link.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "ptx/error.h"
#include "ptx/reader.h"
#include "support/internal_error.h"

namespace anywarp::ptx {
namespace {

using Declaration = Outline::Declaration;
using Mention = Outline::Mention;

struct ParsedUnit {
  Outline outline;
  Module module;
  std::map<std::string, std::string, std::less<>> renamed;
  std::map<std::uint32_t, std::size_t> file_numbers;
};

struct Choice {
  const ParsedUnit* unit;
  const Declaration* declaration;

  [[nodiscard]] bool is_function() const { return declaration->symbol.is_function; }
  [[nodiscard]] const Variable& variable() const {
    support::ensure(!is_function(), "the linker asks only a variable for its space and size");
    return unit->module.variables[declaration->symbol.index];
  }
};

bool agree(const Choice& a, const Choice& b) {
  if (a.is_function() != b.is_function()) return false;
  if (!a.is_function()) return a.variable().space == b.variable().space;
  const Function& first = a.unit->module.functions[a.declaration->symbol.index];
  const Function& second = b.unit->module.functions[b.declaration->symbol.index];
  // Clang declares another unit's kernel as a function.
  if (first.is_kernel != second.is_kernel && !(first.is_kernel ? second : first).is_defined)
    return true;
  return same_signature(first, second);
}

std::string_view spelling_of(const Declaration& declaration) {
  constexpr std::array kSpellings{"", ".extern ", ".visible ", ".weak ", ".common "};
  return kSpellings[static_cast<std::size_t>(declaration.defines ? declaration.linkage
                                                                 : Linkage::kExtern)];
}

/// The higher rank wins.
int rank_of(const Declaration& declaration) {
  if (!declaration.defines) return 0;
  if (declaration.linkage == Linkage::kWeak) return 1;
  return declaration.linkage == Linkage::kCommon ? 2 : 3;
}

bool is_internal(const ParsedUnit& unit, Symbol symbol) {
  if (!symbol.is_function) return unit.module.variables[symbol.index].linkage == Linkage::kInternal;
  return unit.module.functions[symbol.index].linkage == Linkage::kInternal;
}

std::string quoted(std::string_view text) {
  std::string result = "\"";
  for (const unsigned char c : text) {
    const bool plain = c >= ' ' && c != '"' && c != '\\';
    result += plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return result + '"';
}

class Linker {
 public:
  explicit Linker(std::span<const LinkInput> inputs) : units_(inputs.size()) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      ParsedUnit& unit = units_[i];
      unit.module = parse(inputs[i].text, inputs[i].name, &unit.outline);
      std::ranges::sort(unit.outline.mentions, {},
                        [](const Mention& mention) { return mention.text.data(); });
      define_aliases(unit.outline);
    }
  }

  Linked link() {
    rename_clashes();
    for (const ParsedUnit& unit : units_) {
      for (const Declaration& declaration : unit.outline.declarations) offer({&unit, &declaration});
    }
    write_header();
    write_prototypes();
    write_variables();
    write_functions();
    write_debug_strings();
    Linked linked{.text = std::move(text_)};
    for (const ParsedUnit& unit : units_) {
      linked.renamed.emplace_back(unit.renamed.begin(), unit.renamed.end());
    }
    for (const auto& [name, choice] : choices_) {
      if (!choice.declaration->defines) linked.undefined.emplace(name);
    }
    return linked;
  }

 private:
  /// An alias is defined by its directive, which then stands for its body.
  static void define_aliases(Outline& outline) {
    std::unordered_map<std::string_view, std::string_view> directives;
    for (const Outline::Alias& alias : outline.aliases) directives.emplace(alias.name, alias.text);
    for (Declaration& declaration : outline.declarations) {
      if (const auto directive = directives.extract(declaration.name)) {
        declaration.defines = true;
        declaration.tail = directive.mapped();
      }
    }
  }

  void rename_clashes() {
    std::unordered_set<std::string_view> all_names;
    std::unordered_set<std::string_view> claimed;
    for (const ParsedUnit& unit : units_) {
      for (const auto& [name, symbol] : unit.module.symbols) {
        all_names.insert(name);
        if (!is_internal(unit, symbol)) claimed.insert(name);
      }
    }
    for (std::size_t i = 0; i < units_.size(); ++i) {
      for (const auto& [name, symbol] : units_[i].module.symbols) {
        if (!is_internal(units_[i], symbol) || claimed.insert(name).second) continue;
        std::string fresh = fmt::format("{}$link{}", name, i);
        while (all_names.contains(fresh)) fresh += '$';
        units_[i].renamed.emplace(name, fresh);
      }
    }
  }

  static std::string_view linked_name(const ParsedUnit& unit, std::string_view name) {
    const auto found = unit.renamed.find(name);
    return found == unit.renamed.end() ? name : found->second;
  }

  void offer(Choice offered) {
    const std::string_view name = linked_name(*offered.unit, offered.declaration->name);
    const auto [known, is_new] = choices_.emplace(name, offered);
    if (is_new) return;
    Choice& held = known->second;
    const auto fail = [&](std::string_view problem) {
      throw Error(fmt::format("'{}' is {} in {} and in {}", name, problem, held.unit->module.name,
                              offered.unit->module.name));
    };
    if (!agree(held, offered)) fail("declared differently");
    const int held_rank = rank_of(*held.declaration);
    const int rank = rank_of(*offered.declaration);
    if (rank == 3 && held_rank == 3) fail("defined both");
    const bool larger_common = rank == 2 && held_rank == 2 && !held.is_function() &&
                               offered.variable().size > held.variable().size;
    if (rank > held_rank || larger_common) held = offered;
  }

  template <typename Visit>
  void for_each_choice(Visit visit) const {
    for (const ParsedUnit& unit : units_) {
      for (const Declaration& declaration : unit.outline.declarations) {
        if (choices_.at(linked_name(unit, declaration.name)).declaration == &declaration) {
          visit(unit, declaration);
        }
      }
    }
  }

  void write_header() {
    unsigned version = 60;
    unsigned architecture = 50;
    for (const ParsedUnit& unit : units_) {
      version = std::max(version, unit.module.version);
      architecture = std::max(architecture, unit.module.architecture);
    }
    // sm_100a has all the instructions of sm_100f, which has those of sm_100.
    std::string_view suffix;
    for (const ParsedUnit& unit : units_) {
      const std::string_view own = unit.module.architecture_suffix;
      if (unit.module.architecture == architecture && (suffix.empty() || own == "a")) suffix = own;
    }
    text_ = fmt::format(".version {}.{}\n.target sm_{}{}\n.address_size 64\n", version / 10,
                        version % 10, architecture, suffix);
    std::map<std::string_view, std::size_t> numbers;
    for (ParsedUnit& unit : units_) {
      for (const auto& [number, path] : unit.module.files) {
        const auto [known, is_new] = numbers.emplace(path, numbers.size() + 1);
        if (is_new) text_ += fmt::format(".file {} {}\n", known->second, quoted(path));
        unit.file_numbers[number] = known->second;
      }
    }
  }

  void write_prototypes() {
    for_each_choice([&](const ParsedUnit& unit, const Declaration& function) {
      if (function.symbol.is_function) write(unit, spelling_of(function), {function.head}, ";\n");
    });
  }

  /// Each comes after the variables whose addresses it holds.
  void write_variables() {
    std::vector<Choice> waiting;
    for_each_choice([&](const ParsedUnit& unit, const Declaration& declaration) {
      if (!declaration.symbol.is_function) waiting.push_back({&unit, &declaration});
    });
    std::unordered_set<const Declaration*> declared;
    const auto undeclared_targets = [&](Choice holder) {
      std::vector<Choice> targets;
      for (const Relocation& relocation : holder.variable().relocations) {
        if (relocation.target.is_function) continue;
        const std::string_view name = holder.unit->module.variables[relocation.target.index].name;
        const Choice target = choices_.at(linked_name(*holder.unit, name));
        if (target.declaration != holder.declaration && !declared.contains(target.declaration)) {
          targets.push_back(target);
        }
      }
      return targets;
    };
    const auto define = [&](Choice choice) {
      const Declaration& variable = *choice.declaration;
      write(*choice.unit, spelling_of(variable),
            {variable.head, variable.declarator, variable.tail}, ";\n");
      declared.insert(&variable);
    };
    for (std::size_t round = 0; round < units_.size(); ++round) {
      for (const Choice choice : std::exchange(waiting, {})) {
        if (undeclared_targets(choice).empty()) {
          define(choice);
        } else {
          waiting.push_back(choice);
        }
      }
    }
    // What is left may be a cycle, which needs declarations.
    for (const Choice choice : waiting) {
      for (const auto& [unit, target] : undeclared_targets(choice)) {
        if (declared.insert(target).second) {
          write(*unit, ".extern ", {target->head, target->declarator}, ";\n");
        }
      }
      define(choice);
    }
  }

  void write_functions() {
    const auto is_alias = [](const Declaration& function) {
      return function.tail.starts_with(".alias");
    };
    for_each_choice([&](const ParsedUnit& unit, const Declaration& function) {
      if (!function.symbol.is_function || !function.defines || is_alias(function)) return;
      write(unit, spelling_of(function), {function.head, function.tail}, "\n");
    });
    for_each_choice([&](const ParsedUnit& unit, const Declaration& function) {
      if (is_alias(function)) write(unit, "", {function.tail}, "\n");
    });
  }

  [[nodiscard]] std::string string_label(const ParsedUnit& unit, std::string_view label) const {
    return fmt::format("{}$link{}", label, &unit - units_.data());
  }

  void write_debug_strings() {
    std::string section;
    for (const ParsedUnit& unit : units_) {
      for (const auto& [label, string] : unit.module.debug_strings) {
        section += string_label(unit, label) + ":\n.b8 ";
        for (const unsigned char byte : string) section += fmt::format("{},", byte);
        section += "0\n";
      }
    }
    if (!section.empty()) text_ += ".section .debug_str\n{\n" + section + "}\n";
  }

  void write(const ParsedUnit& unit, std::string_view before,
             std::initializer_list<std::string_view> pieces, std::string_view after) {
    text_ += before;
    for (const std::string_view piece : pieces) {
      if (piece.empty()) continue;
      write_edited(unit, piece);
      text_ += ' ';
    }
    text_.pop_back();
    text_ += after;
  }

  void write_edited(const ParsedUnit& unit, std::string_view piece) {
    const auto& mentions = unit.outline.mentions;
    const char* next = std::to_address(piece.begin());
    const char* end = next + piece.size();
    auto mention = std::ranges::lower_bound(mentions, next, {},
                                            [](const Mention& m) { return m.text.data(); });
    for (; mention != mentions.end() && mention->text.data() < end; ++mention) {
      support::ensure(next <= mention->text.data() && std::to_address(mention->text.end()) <= end,
                      "the mentions in a piece of PTX lie inside it and do not overlap");
      text_.append(next, std::to_address(mention->text.begin()));
      text_ += replacement(unit, *mention);
      next = std::to_address(mention->text.end());
    }
    text_.append(next, end);
  }

  [[nodiscard]] std::string replacement(const ParsedUnit& unit, const Mention& mention) const {
    const std::string_view text = mention.text;
    if (mention.kind == Mention::Kind::kSymbol) return std::string(linked_name(unit, text));
    if (mention.kind == Mention::Kind::kDebugString) return string_label(unit, text);
    std::uint32_t number = 0;
    std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number);
    const auto found = unit.file_numbers.find(number);
    return std::to_string(found == unit.file_numbers.end() ? 0 : found->second);
  }

  std::vector<ParsedUnit> units_;
  std::unordered_map<std::string_view, Choice> choices_;
  std::string text_;
};

}  // namespace

Linked link(std::span<const LinkInput> inputs) { return Linker(inputs).link(); }

}  // namespace anywarp::ptx
