#include "cpu/tiers/compile_policy.h"

#include <algorithm>

namespace anywarp::cpu {
namespace {

using namespace std::chrono_literals;

constexpr Duration kShortCompile = 500ms;
constexpr Duration kLongestCompileToAwait = 5s;

}  // namespace

// A program that has been run before will be run again, so its exit waits for the compile, which
// would otherwise be begun and lost in every run. A long compile must first have been earned: the
// runs must have taken about as long as it will, which is often a fifth of the estimate.
CompilePolicy::Verdict CompilePolicy::judge(Duration in_this_run, Duration in_earlier_runs) const {
  const Duration left = std::max(price - in_this_run, 0ns);
  if (in_earlier_runs == 0ns || compile_time > kLongestCompileToAwait)
    return {.left_to_earn = left};
  const Duration price_of_waiting =
      compile_time <= kShortCompile ? price : std::max(price, compile_time / 5);
  const Duration left_to_wait = price_of_waiting - in_earlier_runs - in_this_run;
  if (left_to_wait > 0ns) return {.left_to_earn = std::min(left, left_to_wait)};
  // A wait that is cut short gains nothing, and would come again in every run.
  return {.patience = 4 * std::max(compile_time, kShortCompile)};
}

}  // namespace anywarp::cpu
