// Whether code has earned its compile.
//
// Compiling costs time too, and nobody knows how long a program will go on. So the code is compiled
// once the launches that it is for have taken a fair part of what that will cost. Their time is
// kept on disk, and so a short program that is run again and again also earns its code.
#pragma once

#include <chrono>

namespace anywarp::cpu {

using Duration = std::chrono::nanoseconds;

struct CompilePolicy {
  struct Verdict {
    Duration left_to_earn{};  ///< if this is zero, it is time to compile
    Duration patience{};      ///< how long the process's exit then waits for the compile
  };

  Duration price;         ///< how long launches must have taken without the code
  Duration compile_time;  ///< an estimate

  /// The arguments are the times that launches have taken without it.
  [[nodiscard]] Verdict judge(Duration in_this_run, Duration in_earlier_runs) const;
};

}  // namespace anywarp::cpu
