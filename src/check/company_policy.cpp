#include "check/company_policy.h"

#include <algorithm>
#include <utility>

namespace anywarp::check {
namespace {

using namespace std::chrono_literals;

/// A launch is small until it has raised so many events, or taken so long.
constexpr std::uint64_t kEventsOfSmallLaunch = 4096;
constexpr auto kTimeOfSmallLaunch = 50ms;
/// A shorter slice is the end of a grid, and proves nothing.
constexpr auto kLeastTimeToJudge = 500us;
constexpr CompanyPolicy::Duration kFirstPenalty = 1ms;
constexpr CompanyPolicy::Duration kLongestPenalty = 1s;

}  // namespace

void CompanyPolicy::forbid() {
  const std::scoped_lock lock(mutex_);
  is_forbidden_ = true;
  wants_company_ = false;
}

void CompanyPolicy::note_alone(std::uint64_t events, Duration time) {
  const std::scoped_lock lock(mutex_);
  events_alone_ += events;
  time_alone_ += time;
  if (is_forbidden_ || time_alone_ <= penalty_ ||
      (events_alone_ < kEventsOfSmallLaunch && time_alone_ < kTimeOfSmallLaunch))
    return;
  rate_alone_ =
      static_cast<double>(std::exchange(events_alone_, 0)) / std::exchange(time_alone_, {}).count();
  wants_company_ = true;
}

void CompanyPolicy::note_in_company(std::uint64_t events, Duration time, unsigned threads) {
  const std::scoped_lock lock(mutex_);
  if (!wants_company_ || time < kLeastTimeToJudge) return;
  if (static_cast<double>(events * threads) >= rate_alone_ * time.count()) {
    penalty_ /= 2;
    return;
  }
  penalty_ = std::clamp(4 * penalty_, kFirstPenalty, kLongestPenalty);
  wants_company_ = false;
}

}  // namespace anywarp::check
