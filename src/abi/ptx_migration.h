// Brings the PTX in objects and programs of earlier releases up to date as it is loaded.
//
// In anywarp 0.1, grid.sync() used a variable of two words that the runtime prepared for each
// launch: the barrier, and whether the launch is cooperative. Both now come from the launch's
// workspace (grid_barrier.h). Only the header's own few statements ever named the variable, so each
// can be rewritten by itself. Lines keep their numbers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "abi/grid_barrier.h"

namespace anywarp::abi {

/// Empty if the text needs no change.
inline std::optional<std::string> migrated_ptx(std::string_view ptx) {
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
             std::to_string(offsetof(GridWorkspace, barrier)) + ";" +
             line.replace(name, kVariable.size(), "%barrier_at") + " }";
    }
    text.append(line).append("\n");
  }
  return text;
}

}  // namespace anywarp::abi
