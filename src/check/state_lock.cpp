#include "check/state_lock.h"

#include <cstdint>

#include "support/brief_lock.h"
#include "support/internal_error.h"

namespace anywarp::check {
namespace {

enum class Part : std::uint8_t { kNone, kSharing, kAlone };
/// A process has one StateLock.
thread_local Part own_part = Part::kNone;

}  // namespace

void StateLock::lock() {
  if (own_part != Part::kNone) return go_alone();
  mutex_.lock();
  for (unsigned sharers = 0; (sharers = sharers_) != 0;) sharers_.wait(sharers);
}

bool StateLock::try_lock() {
  if (own_part != Part::kNone || !mutex_.try_lock()) return false;
  if (sharers_ == 0) return true;
  mutex_.unlock();
  return false;
}

void StateLock::unlock() {
  if (own_part == Part::kNone) mutex_.unlock();
}

void StateLock::share() {
  support::ensure(own_part == Part::kNone, "a thread runs one slice at a time");
  {
    const std::scoped_lock lock(mutex_);
    ++sharers_;
  }
  own_part = Part::kSharing;
  run_when_allowed();
}

void StateLock::stop_sharing() {
  rejoin();
  own_part = Part::kNone;
  --running_sharers_;
  if (--sharers_ == 0) sharers_.notify_all();
}

/// This thread counts itself before it looks, and one that goes alone asks before it counts. So at
/// least one of them sees the other.
void StateLock::run_when_allowed() {
  for (++running_sharers_; is_wanted_; ++running_sharers_) {
    --running_sharers_;
    support::wait_until([&] { return !is_wanted(); });
  }
}

void StateLock::give_way() {
  if (own_part != Part::kSharing) return;
  --running_sharers_;
  run_when_allowed();
}

void StateLock::go_alone() {
  if (own_part != Part::kSharing) return;
  own_part = Part::kAlone;
  --running_sharers_;
  support::wait_until([&] { return !is_wanted() && !is_wanted_.exchange(true); });
  support::wait_until([&] { return running_sharers_ == 0; });
}

void StateLock::rejoin() {
  if (own_part != Part::kAlone) return;
  own_part = Part::kSharing;
  is_wanted_ = false;
  run_when_allowed();
}

}  // namespace anywarp::check
