// Each name maps to its innermost binding, which remembers the one that it shadows.
#include "ptx/scopes.h"

#include "support/internal_error.h"

namespace anywarp::ptx {

void Scopes::close() {
  support::ensure(!starts_.empty(), "only an open scope is closed");
  while (bindings_.size() > starts_.back()) {
    *bindings_.back().slot = bindings_.back().shadowed;
    bindings_.pop_back();
  }
  starts_.pop_back();
}

bool Scopes::declare(std::string_view name, std::uint32_t range, Operand meaning) {
  Position& slot = (range != 0 ? range_prefixes_ : names_)[name];
  if (slot > starts_.back()) return false;
  bindings_.push_back({meaning, range, &slot, slot});
  slot = bindings_.size();
  return true;
}

std::optional<Operand> Scopes::find(std::string_view name) const {
  Position best = 0;
  std::uint32_t best_number = 0;
  if (const auto found = names_.find(name); found != names_.end()) best = found->second;

  // A range's prefix may itself end in digits, so try each split.
  constexpr std::uint32_t kMaxScale = 100'000'000;
  std::uint32_t number = 0;
  std::uint32_t scale = 1;
  for (std::size_t split = name.size(); split-- > 1 && scale <= kMaxScale; scale *= 10) {
    if (name[split] < '0' || name[split] > '9') break;
    number += (name[split] - '0') * scale;
    if (name[split] == '0' && scale > 1) continue;
    const auto found = range_prefixes_.find(name.substr(0, split));
    if (found == range_prefixes_.end()) continue;
    for (Position at = found->second; at > best; at = bindings_[at - 1].shadowed) {
      if (number < bindings_[at - 1].range) {
        best = at;
        best_number = number;
      }
    }
  }
  if (best == 0) return std::nullopt;
  Operand meaning = bindings_[best - 1].meaning;
  meaning.count = best_number;
  return meaning;
}

}  // namespace anywarp::ptx
