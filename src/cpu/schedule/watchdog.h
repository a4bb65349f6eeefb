// Ends a kernel that outlasts ANYWARP_KERNEL_TIMEOUT. With none set, tells a terminal of a long
// one.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cpu/schedule/task.h"
#include "support/os_interrupts.h"

namespace anywarp::cpu {

class Grid;

/// How far one launch has come. Nothing is recorded in a process that has no watchdog.
class Progress {
 public:
  void add_blocks(std::uint64_t count);
  /// The block has just yielded, so its tables say where its threads wait.
  void note_yield(const abi::BlockContext& block);
  /// Null, or the message with which the launch must now fail.
  [[nodiscard]] const std::string* timeout() const { return has_timed_out_ ? &timeout_ : nullptr; }

 private:
  friend class Watchdog;

  std::atomic<Clock::time_point> started_at_;
  std::atomic<std::uint64_t> blocks_done_ = 0;
  std::atomic<bool> is_overdue_ = false;
  std::atomic<bool> is_noting_waiters_ = false;
  std::atomic<bool> has_waiters_ = false;
  std::string waiters_;  ///< written once, between the two flags above
  std::atomic<bool> has_timed_out_ = false;
  std::string timeout_;  ///< written once, before the flag above

  // The rest is the watchdog thread's own.
  Clock::duration noticed_after_{};
  std::optional<Clock::time_point> overdue_since_;
  unsigned looks_ = 0;
  unsigned sightings_ = 0;                 ///< looks that found a thread in the kernel's own code
  std::map<std::string, unsigned> lines_;  ///< the sightings at each "file:line"
};

/// Never destroyed.
class Watchdog {
 public:
  /// Starts one if it has something to do. Throws Error for a bad ANYWARP_KERNEL_TIMEOUT.
  static void start(unsigned multiprocessors);

  /// While this lives, the calling thread runs the grid on that multiprocessor.
  class Slice {
   public:
    Slice(Grid& grid, unsigned multiprocessor);
    Slice(const Slice&) = delete;
    Slice& operator=(const Slice&) = delete;
    ~Slice();

   private:
    unsigned multiprocessor_;
  };

 private:
  /// Its thread cannot leave the grid while the watchdog holds the mutex.
  struct alignas(128) Post {
    std::mutex mutex;
    Grid* grid = nullptr;
    os::ThreadId thread = 0;
  };

  Watchdog(unsigned multiprocessors, std::optional<double> limit)
      : posts_(multiprocessors), limit_(limit) {}

  [[noreturn]] void watch_forever();
  static void show_progress(Grid& grid);
  /// True if the post needs another look soon.
  static bool enforce_limit(const Post& post, double limit);
  static void report_timeout(Grid& grid, double limit);

  std::vector<Post> posts_;
  const std::optional<double> limit_;  ///< in seconds
};

}  // namespace anywarp::cpu
