#include "cpu/tiers/duel.h"

#include <algorithm>
#include <bit>

namespace anywarp::cpu {

Duel::Side Duel::next_turn() {
  return std::popcount(turns_++) % 2 == 0 ? Side::kRival : Side::kHolder;
}

void Duel::record(Side side, double time_for_block) {
  std::vector<double>& times = times_[side == Side::kRival ? 1 : 0];
  times.insert(std::ranges::upper_bound(times, time_for_block), time_for_block);
}

std::optional<Duel::Side> Duel::winner() const {
  constexpr std::size_t kFewestTurns = 3;
  constexpr std::size_t kMostTurns = 9;
  constexpr double kClearLead = 1.5;
  constexpr double kLeastLead = 1.03;
  const auto& [holder, rival] = times_;
  const std::size_t turns = std::min(holder.size(), rival.size());
  if (turns < kFewestTurns) return std::nullopt;
  // Medians, since any turn may have been interrupted, or have found the caches cold.
  const double lead = holder[holder.size() / 2] / rival[rival.size() / 2];
  if (turns < kMostTurns && lead < kClearLead && 1 / lead < kClearLead) return std::nullopt;
  return lead > kLeastLead ? Side::kRival : Side::kHolder;
}

}  // namespace anywarp::cpu
