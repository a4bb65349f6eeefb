// Where kernels note what is wrong.
#pragma once

#include "../error.cuh"
#include "text.cuh"

namespace anywarp::json::detail {

/// Keeps the first fault of each line. A single document counts as one line.
struct fault_log {
  static constexpr unsigned long long kClean = ~0ULL;

  __device__ void report(int64_t line, int64_t position, cause why,
                         remedy cure = remedy::none) const {
    first_position{by_line + line}.report(position << 16 | static_cast<int>(why) << 8 |
                                          static_cast<int>(cure));
    any.report(0);
  }
  static int64_t position_of(unsigned long long fault) { return static_cast<int64_t>(fault >> 16); }
  static cause cause_of(unsigned long long fault) { return static_cast<cause>(fault >> 8 & 0xff); }
  static remedy remedy_of(unsigned long long fault) { return static_cast<remedy>(fault & 0xff); }

  first_position any;
  unsigned long long* by_line;
};

}  // namespace anywarp::json::detail
