// Device code from anywarp 0.1 differs from today's in two ways.
//
// Its bundle has version 1, with no side table. Each declaration at module scope says enough to
// make one: `.extern .func (.param .b32 r) f(...);` becomes `function undefined f`. They are read
// with the lexer, because code for a GPU may have syntax that the parser does not know.
//
// Its grid.sync() used a variable of two words that the runtime prepared for each launch: the
// barrier, and whether the launch is cooperative. Both now come from the launch's workspace
// (abi/grid_barrier.h). Only the header's own few statements ever named the variable, so each can
// be rewritten by itself.
#include "ptx/migration.h"

#include <algorithm>
#include <cstddef>
#include <set>

#include "abi/grid_barrier.h"
#include "abi/managed.h"
#include "ptx/error.h"
#include "ptx/lexer.h"

namespace anywarp::ptx {
namespace {

using abi::SideTable;

std::optional<SideTable::Linkage> linkage_spelled(std::string_view directive) {
  if (directive == ".extern") return SideTable::Linkage::kUndefined;
  if (directive == ".weak" || directive == ".common") return SideTable::Linkage::kWeak;
  if (directive == ".visible") return SideTable::Linkage::kStrong;
  return std::nullopt;
}

/// Reads from the linkage to the name, which is the first word outside parentheses.
void recover_symbol(Lexer& lexer, SideTable::Linkage linkage, SideTable& table) {
  // A launch supplies these arrays.
  if (linkage == SideTable::Linkage::kUndefined && lexer.at(".shared")) return;
  SideTable::Kind kind = SideTable::Kind::kVariable;
  if (lexer.at(".entry")) kind = SideTable::Kind::kKernel;
  if (lexer.at(".func")) kind = SideTable::Kind::kFunction;
  for (int depth = 0; depth > 0 || !lexer.at(Token::Kind::kWord); lexer.next()) {
    if (lexer.at(Token::Kind::kEnd)) return;
    if (lexer.at("(")) ++depth;
    if (lexer.at(")")) --depth;
  }
  const std::string_view name = lexer.peek().text;
  if (kind == SideTable::Kind::kVariable && abi::is_managed_record(name)) {
    kind = SideTable::Kind::kManagedRecord;
  }
  table.symbols.push_back({.kind = kind, .linkage = linkage, .name = std::string(name)});
}

/// What is declared before it is defined has come twice. This keeps its strongest linkage.
void merge_declarations(std::vector<SideTable::Symbol>& symbols) {
  std::ranges::sort(symbols, [](const SideTable::Symbol& a, const SideTable::Symbol& b) {
    return a.name != b.name ? a.name < b.name : a.linkage > b.linkage;
  });
  symbols.erase(std::ranges::unique(symbols, {}, &SideTable::Symbol::name).begin(), symbols.end());
}

}  // namespace

SideTable recovered_side_table(std::string_view ptx) {
  const Module module{.text = std::make_shared<const std::string>(ptx)};
  SideTable table;
  try {
    Lexer lexer(module);
    for (int depth = 0; !lexer.at(Token::Kind::kEnd);) {
      const std::string_view token = lexer.next().text;
      if (token == "{") ++depth;
      if (token == "}") --depth;
      if (depth != 0) continue;
      if (const auto linkage = linkage_spelled(token)) recover_symbol(lexer, *linkage, table);
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the driver reports it, with its place.
  }
  merge_declarations(table.symbols);
  return table;
}

std::optional<std::string> migrated_ptx(std::string_view ptx) {
  constexpr std::string_view kVariable = "__anywarp_grid_workspace";
  constexpr auto kNowhere = std::string_view::npos;
  if (ptx.find(kVariable) == kNowhere) return std::nullopt;
  const std::string opening =
      "{ .reg .b32 %high_half, %low_half; .reg .b64 %barrier_at; "
      "mov.u32 %high_half, %envreg1; mov.u32 %low_half, %envreg2; ";
  std::string text;
  // Unoptimised code has the address in registers, each of which a function sets only once.
  std::set<std::string> holders;
  while (!ptx.empty()) {
    std::string line(ptx.substr(0, ptx.find('\n')));
    ptx.remove_prefix(std::min(line.size() + 1, ptx.size()));
    const auto register_at = [&](std::size_t at) {
      return at == kNowhere ? "" : line.substr(at, line.find_first_of(",;+]", at) - at);
    };
    const bool is_statement = line.ends_with(';') && (line[0] == '\t' || line[0] == ' ');
    const std::size_t name = is_statement ? line.find(kVariable) : kNowhere;
    if (line == "}") holders.clear();
    const std::string result = register_at(line.find('%'));
    const bool uses_address = name != kNowhere || holders.contains(register_at(line.rfind('%')));
    if (uses_address && (line.starts_with("\tmov") || line.starts_with("\tcvta"))) {
      holders.insert(result);
    }
    if (uses_address && line.starts_with("\tld.volatile") && line.ends_with("+4];")) {
      line = opening + "or.b32 " + result + ", %high_half, %low_half; }";
    } else if (name != kNowhere) {
      line = opening + "mov.b64 %barrier_at, {%low_half, %high_half}; " +
             "add.u64 %barrier_at, %barrier_at, " +
             std::to_string(offsetof(abi::GridWorkspace, barrier)) + ";" +
             line.replace(name, kVariable.size(), "%barrier_at") + " }";
    }
    text.append(line).append("\n");
  }
  return text;
}

}  // namespace anywarp::ptx
