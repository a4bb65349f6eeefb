// Taking a lock that its holders keep for a microsecond or so.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "support/os.h"

namespace anywarp::support {

/// Trying again is far cheaper than sleeping on such a lock.
inline void acquire(std::unique_lock<std::mutex>& lock) {
  constexpr int kAttempts = 256;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    if (lock.try_lock()) return;
    os::relax();
    os::relax();
  }
  lock.lock();
}

inline std::unique_lock<std::mutex> lock_briefly(std::mutex& mutex) {
  std::unique_lock lock(mutex, std::defer_lock);
  acquire(lock);
  return lock;
}

/// For what mostly holds within microseconds, and that nobody announces.
template <class Test>
void wait_until(Test holds) {
  constexpr int kSpins = 512;
  constexpr int kYields = 256;
  for (int attempt = 0; !holds();) {
    if (attempt == kSpins + kYields) {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    } else if (attempt++ < kSpins) {
      os::relax();
    } else {
      std::this_thread::yield();
    }
  }
}

/// One byte, for where there are millions and they are seldom contested.
class SpinLock {
 public:
  void lock() {
    if (!is_held_.test_and_set(std::memory_order_acquire)) [[likely]]
      return;
    wait_until([&] { return !is_held_.test() && !is_held_.test_and_set(); });
  }
  void unlock() { is_held_.clear(std::memory_order_release); }

 private:
  std::atomic_flag is_held_;
};

}  // namespace anywarp::support
