// Runs cases in a child process, so that a crash or a hang is one failure with a name.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "device.h"

namespace anywarp::random {

struct Trial {
  std::string name;
  std::string ptx;
  std::vector<Build> builds;                ///< all must give the same result
  std::optional<std::uint64_t> expected{};  ///< and this one, if it is known
};

/// Prints `NAME TEXT_HASH RESULT_HASH` for each trial that passes, and the cause on stderr for each
/// that does not. Gives the number of those.
std::size_t run_trials(std::size_t count, const std::function<Trial(std::size_t)>& make);

/// Drops statements for as long as the trial keeps failing in the same way; gives what is left.
std::string shrink(Trial trial);

}  // namespace anywarp::random
