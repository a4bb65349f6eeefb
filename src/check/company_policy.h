// Decides when the blocks of a launch are checked on all cores.
//
// A launch starts on one, so a small one is always checked in the same order. Company may then turn
// out to be slower: the blocks may keep going alone, or fight over the pages of a small table. So
// the events that are heard in a second are measured both ways. After each loss the launch runs on
// one core for four times as long as before, and then tries again.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>

namespace anywarp::check {

/// Safe to use from several threads.
class CompanyPolicy {
 public:
  using Duration = std::chrono::duration<double>;

  [[nodiscard]] bool wants_company() const {
    return wants_company_.load(std::memory_order_relaxed);
  }
  /// For the rest of the launch.
  void forbid();
  /// Each tells of one thread's slice.
  void note_alone(std::uint64_t events, Duration time);
  void note_in_company(std::uint64_t events, Duration time, unsigned threads);

 private:
  std::mutex mutex_;
  std::atomic<bool> wants_company_ = false;
  bool is_forbidden_ = false;
  std::uint64_t events_alone_ = 0;  ///< in the last stretch on one core
  Duration time_alone_{};
  Duration penalty_{};  ///< how long that stretch must last
  double rate_alone_ = 0;
};

}  // namespace anywarp::check
