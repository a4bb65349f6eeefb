// The order in which a pseudorandom generator's many states give their numbers.
//
// The states take turns, round and round: with 4096 of them, turn 5000 is the second of state 904.
// The states are kept in groups. Neighbours in a group step together in a vector, and groups are
// independent of each other, so a thread takes some groups through all their turns.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "libraries/rand/sequence.h"

namespace anywarp::rand {

/// Turns that follow each other in one group.
struct Stint {
  std::size_t group;
  std::size_t first;  // within the group
  std::size_t count;
  std::size_t turns_before;  // since the call's first
};

struct Rota {
  std::size_t groups;
  std::size_t turns_per_group;

  [[nodiscard]] std::size_t round() const { return groups * turns_per_group; }

  /// A group's stints come in order, and on one thread.
  void take_turns(std::uint64_t position, std::size_t turns, const Crew& crew, std::size_t cost,
                  const std::function<void(const Stint&)>& take) const {
    if (turns == 0) return;
    const std::size_t first_group = position % round() / turns_per_group;
    // These count from the start of that group.
    const std::size_t begin = position % turns_per_group;
    const std::size_t end = begin + turns;
    const auto take_groups = [&](std::size_t from, std::size_t to) {
      for (std::size_t lap = 0; lap < end; lap += round()) {
        for (std::size_t i = from; i < to && lap + i * turns_per_group < end; ++i) {
          const std::size_t base = lap + i * turns_per_group;
          const std::size_t first = std::max(base, begin);
          take({.group = (first_group + i) % groups,
                .first = first - base,
                .count = std::min(base + turns_per_group, end) - first,
                .turns_before = first - begin});
        }
      }
    };
    crew.share(std::min(groups, (end - 1) / turns_per_group + 1), std::ref(take_groups), cost);
  }
};

}  // namespace anywarp::rand
