// Taking a lock that its holders keep for a microsecond or so.
#pragma once

#include <mutex>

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

}  // namespace anywarp::support
