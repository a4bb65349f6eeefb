// What streams are made of.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <vector>

#include "cpu/kernel/deferred_atomics.h"
#include "cpu/memory/block_storage.h"

namespace anywarp::cpu {

using Clock = std::chrono::steady_clock;

/// A thread must occupy one of these to run work, so their number bounds what runs at once. It may
/// be a worker, or a thread of the program that waits.
struct Multiprocessor {
  unsigned index = 0;  ///< a kernel reads it as %smid
  bool taken = false;
  std::unique_ptr<BlockStorage> storage;
  DeferredAtomics deferred_atomics;  ///< empty between slices
};

struct Task;
using TaskPtr = std::shared_ptr<Task>;

/// A job that several threads can do together.
class Work {
 public:
  enum class Slice : bool { kProgressed, kPolling };

  static constexpr unsigned kAnyCrew = ~0U;

  virtual ~Work() = default;

  /// How many more threads it could use now. It is over when this is 0 with no thread in `run`,
  /// which may be before it has run at all. The scheduler then lets go of it without its lock, and
  /// before the task is done.
  [[nodiscard]] virtual std::uint64_t demand() const = 0;
  /// The most threads that are likely to pay for their coming and going. If the work turns out to
  /// last, it gets all that it demands. Asked once, when it starts.
  virtual unsigned plan_crew() { return kAnyCrew; }
  /// Under the checker one task runs at a time, and on one thread unless this holds.
  [[nodiscard]] virtual bool takes_company() const { return false; }
  /// Does a part, of about a millisecond if it can be divided so.
  virtual Slice run(Multiprocessor& multiprocessor, const TaskPtr& task) noexcept = 0;
  /// Whether it might need more stack than a thread of the program has.
  [[nodiscard]] virtual bool needs_large_stack() const { return false; }
};

struct Stream {
  enum class Kind : std::uint8_t {
    kLegacy,  ///< waits for the blocking streams, and they for it
    kBlocking,
    kNonBlocking,
  };

  explicit Stream(Kind kind = Kind::kNonBlocking, int priority = 0, const Stream* legacy = nullptr)
      : kind(kind), legacy(kind == Kind::kLegacy ? this : legacy), priority(priority) {}

  const Kind kind;
  const Stream* const legacy;  ///< of its device; null if it belongs to none
  std::atomic<int> priority;   ///< lower runs first
  const std::uint64_t id = next_id++;

  // The rest is the scheduler's.
  TaskPtr last;  ///< null when idle
  std::list<std::shared_ptr<Stream>>::iterator place;
  std::uint64_t submitted = 0;
  TaskPtr checkpoint;

 private:
  static inline std::atomic<std::uint64_t> next_id = 1;
};
using StreamPtr = std::shared_ptr<Stream>;

/// Has work, a host function, parts, or none; then it only marks a point in its stream.
struct Task {
  std::shared_ptr<Work> work;
  std::function<void()> host_function;
  /// Tasks in no stream, which may start once this has. It is done when they are. See `order`.
  std::vector<TaskPtr> parts;
  TaskPtr event;  ///< of a part: one more task to wait for, from anywhere

  std::shared_ptr<void> observation;  ///< an Observer's own

  std::atomic<bool> done = false;
  Clock::time_point done_at;  ///< of a marker

  // The rest is the scheduler's.
  StreamPtr stream;
  int priority = 0;
  std::uint64_t sequence = 0;
  unsigned blockers = 0;
  std::vector<TaskPtr> dependents;
  unsigned threads_inside = 0;
  unsigned crew = Work::kAnyCrew;  ///< the most threads inside
  Clock::time_point started_at;    ///< if its crew is limited
  bool awaited = false;
  bool is_polling = false;

  // A grid is done only when the grids that it launched are.
  TaskPtr parent;
  std::uint64_t open_parts = 1;  ///< its own body and its children
  std::list<TaskPtr> tail_launches;
};

inline TaskPtr make_task(std::shared_ptr<Work> work = nullptr) {
  auto task = std::make_shared<Task>();
  task->work = std::move(work);
  return task;
}

/// For two parts of a task that is not yet submitted.
inline void order(Task& earlier, const TaskPtr& later) {
  earlier.dependents.push_back(later);
  ++later->blockers;
}

/// A task that calls `step` once, as work. The step gets the task, and must not throw.
template <class Step>
TaskPtr make_step(Step step) {
  struct Once final : Work {
    explicit Once(Step step) : step(std::move(step)) {}
    [[nodiscard]] std::uint64_t demand() const override { return claimed ? 0 : 1; }
    Slice run(Multiprocessor& /*multiprocessor*/, const TaskPtr& task) noexcept override {
      if (!claimed.exchange(true)) step(task);
      return Slice::kProgressed;
    }
    Step step;
    std::atomic<bool> claimed = false;
  };
  return make_task(std::make_shared<Once>(std::move(step)));
}

}  // namespace anywarp::cpu
