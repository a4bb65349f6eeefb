// The one lock of the checker, which the threads that run a launch's blocks can share.
//
// Most of its users take it alone, as they would a recursive mutex. The threads of a company
// (company.h) share it for a whole slice of a grid, and others wait for the end of that.
//
// A sharer that needs everything to itself *goes alone*: it waits until each other sharer has given
// way, which they do between two events. A sharer that takes the lock as a mutex goes alone too.
#pragma once

#include <atomic>
#include <mutex>

namespace anywarp::check {

class StateLock {
 public:
  void lock();
  bool try_lock();
  void unlock();

  void share();
  void stop_sharing();
  /// Whether another sharer may be waiting for `give_way`.
  [[nodiscard]] bool is_wanted() const { return is_wanted_.load(std::memory_order_relaxed); }
  void give_way();
  /// Until `rejoin`. Neither does anything the second time, or in a thread that is no sharer.
  void go_alone();
  void rejoin();

 private:
  void run_when_allowed();

  std::recursive_mutex mutex_;
  std::atomic<unsigned> sharers_ = 0;
  std::atomic<unsigned> running_sharers_ = 0;  ///< not giving way, and not alone
  /// Every event reads it, so it has a cache line of its own.
  alignas(128) std::atomic<bool> is_wanted_ = false;
};

}  // namespace anywarp::check
