// Decides which launches of a kernel get tuned code of their own, and which share some.
//
// A network's layers call a kernel with a few sizes over and over, and each size deserves exact
// code. A simulation passes the number of its step, which never comes again, so its launches need
// code for a range of values. The two can be told apart only by waiting. So the first few launches
// are taken on trust, later ones are merged into ranges, and any that comes back is made exact.
// Proposing code costs nothing, since it is compiled only once it has earned its price.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "abi/launch_facts.h"

namespace anywarp::cpu {

class LaunchHistory {
 public:
  /// Notes time that a launch has spent without exact code. `is_new` is true once for a launch.
  /// Gives the facts for which code should now be proposed, if any.
  std::optional<abi::LaunchFacts> note(const abi::LaunchFacts& facts, std::chrono::nanoseconds time,
                                       bool is_new);

 private:
  struct Group {
    abi::LaunchFacts facts;
    std::chrono::nanoseconds time{};
    unsigned launches = 0;
  };

  abi::LaunchFacts propose(abi::LaunchFacts facts);
  [[nodiscard]] abi::LaunchFacts facts_for_uncovered(abi::LaunchFacts facts) const;

  std::vector<abi::LaunchFacts> proposed_;
  std::vector<Group> recent_;       ///< each of launches with the same facts
  std::optional<Group> uncovered_;  ///< all those that nothing proposed would run, merged
};

}  // namespace anywarp::cpu
