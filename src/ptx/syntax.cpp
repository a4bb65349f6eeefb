// Reads the tables' patterns, and matches modifiers against them.
#include "ptx/syntax.h"

#include <algorithm>
#include <array>
#include <utility>

#include "support/internal_error.h"

namespace anywarp::ptx {
namespace {

constexpr auto kAbbreviations = std::to_array<Abbreviation>({
    {"bits", ".b16|.b32|.b64"},
    {"signed", ".s16|.s32|.s64"},
    {"unsigned", ".u16|.u32|.u64"},
    {"int", "signed|unsigned"},
    {"int32", ".s32|.u32"},
    {"int32or64", ".s32|.s64|.u32|.u64"},
    {"anyint", ".s8|.u8|int"},
    {"data", ".b8|bits|.b128|anyint|.f32|.f64"},
    {"rnd", ".rn|.rz|.rm|.rp"},
    {"irnd", ".rni|.rzi|.rmi|.rpi"},
    {"cmp", ".eq|.ne|.lt|.le|.gt|.ge"},
    {"ucmp", "cmp|.lo|.ls|.hi|.hs"},
    {"fcmp", "cmp|.equ|.neu|.ltu|.leu|.gtu|.geu|.num|.nan"},
    {"logic", ".and|.or|.xor"},
    {"shared", ".shared|.shared::cta"},
    {"param", ".param|.param::entry|.param::func"},
    {"scope", ".cta|.gpu|.sys"},
    {"evict",
     ".L1::evict_normal|.L1::evict_unchanged|.L1::evict_first|.L1::evict_last|"
     ".L1::no_allocate"},
    {"prefetch", ".L2::64B|.L2::128B|.L2::256B"},
    {"vec", ".v2|.v4"},
    {"layout", ".row|.col"},
    {"tile", ".m16n16k16|.m32n8k16|.m8n32k16"},
});

void add_choices(std::string_view text, ModifierGroup& group) {
  for (const std::string_view choice : split(text, '|')) {
    if (choice.starts_with('.')) {
      group.choices.emplace_back(choice.substr(1));
      group.is_type |= type_named(choice.substr(1)).has_value();
    } else {
      const auto* abbreviation = std::ranges::find(kAbbreviations, choice, &Abbreviation::name);
      support::ensure(abbreviation != kAbbreviations.end(), "a form uses known abbreviations");
      add_choices(abbreviation->meaning, group);
    }
  }
}

}  // namespace

std::span<const Abbreviation> abbreviations() { return kAbbreviations; }

std::vector<std::string_view> split(std::string_view text, char separator) {
  constexpr std::string_view kBlanks = " \t\r\n";
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    std::string_view part = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    part = part.substr(0, part.find_last_not_of(kBlanks) + 1);
    parts.push_back(part.substr(std::min(part.find_first_not_of(kBlanks), part.size())));
  }
  return parts;
}

Syntax::Syntax(std::string_view family, std::string pattern, std::string_view operands,
               bool is_pure)
    : family(family), pattern(std::move(pattern)), is_pure(is_pure) {
  for (const std::string_view operand : split(operands, ',')) this->operands.emplace_back(operand);
  std::string_view rest = this->pattern;
  name = rest.substr(0, rest.find_first_of(".({"));
  rest.remove_prefix(name.size());
  while (!rest.empty()) {
    ModifierGroup& group = groups.emplace_back();
    group.is_optional = rest[0] == '{';
    const bool is_literal = rest[0] == '.';
    const std::string_view text =
        rest.substr(0, is_literal ? rest.find_first_of(".({", 1) : rest.find_first_of(")}") + 1);
    add_choices(is_literal ? text : text.substr(1, text.size() - 2), group);
    rest.remove_prefix(text.size());
  }
}

bool Syntax::matches(std::span<const std::string_view> modifiers) const {
  std::vector<bool> filled(groups.size());
  const auto place = [&](std::string_view modifier) {
    bool type_is_owed = false;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const ModifierGroup& group = groups[i];
      if (filled[i] || (group.is_type && type_is_owed)) continue;
      if (std::ranges::find(group.choices, modifier) != group.choices.end()) {
        filled[i] = true;
        return true;
      }
      type_is_owed |= group.is_type;
    }
    return false;
  };
  if (!std::ranges::all_of(modifiers, place)) return false;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (!filled[i] && !groups[i].is_optional) return false;
  }
  return true;
}

bool Syntax::knows(std::string_view modifier) const {
  return std::ranges::any_of(groups, [&](const ModifierGroup& group) {
    return std::ranges::find(group.choices, modifier) != group.choices.end();
  });
}

std::vector<Type> types_among(std::span<const std::string_view> modifiers) {
  std::vector<Type> types;
  for (const std::string_view modifier : modifiers) {
    if (const auto type = type_named(modifier)) types.push_back(*type);
  }
  return types;
}

std::optional<Type> operand_type(std::string_view operand, std::span<const Type> types) {
  operand = operand.substr(0, operand.find_first_of("|?"));
  if (operand == "T") return types[0];
  if (operand == "U") return types[1];
  // Type lists each kind of integer by width.
  if (operand == "W") return static_cast<Type>(static_cast<int>(types[0]) + 1);
  return type_named(operand);
}

}  // namespace anywarp::ptx
