// Runs tasks in stream order on the workers, and on host threads that would otherwise wait.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <list>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <vector>

#include "cpu/schedule/task.h"

namespace anywarp::cpu {

/// Its threads never end, so it must never be destroyed. Safe to use from several threads.
class Scheduler {
 public:
  Scheduler(unsigned multiprocessors, unsigned cores);
  ~Scheduler() = delete;

  [[nodiscard]] unsigned multiprocessors() const {
    return static_cast<unsigned>(multiprocessors_.size());
  }

  /// The task starts after the stream's earlier ones, and after `event` if there is one.
  void submit(const StreamPtr& stream, const TaskPtr& task, const TaskPtr& event = nullptr);
  /// From a running grid. With no stream the child is independent of its siblings.
  void submit_child(const TaskPtr& parent, const StreamPtr& stream, const TaskPtr& task,
                    const TaskPtr& event = nullptr);
  /// The task starts when the parent's blocks, children and earlier tail launches are done.
  void submit_tail(const TaskPtr& parent, const TaskPtr& task);

  /// From running work, whose demand has just grown.
  void notice_demand();

  /// Whether a task submitted now would start at once.
  bool is_clear(const Stream& stream);
  /// Whether `wait` would return at once.
  bool is_idle(const Stream& stream);
  /// For a question that the program has asked.
  static bool is_done(const Task& task);
  /// Returns when all the work that is left polls, or waits for a host function.
  void catch_up();
  void wait(const TaskPtr& task);
  void wait(const Stream& stream);
  /// For the streams of the device that has this legacy stream; with null, for every stream.
  void wait_for_all(const Stream* legacy = nullptr);

  /// Calls `body` while no work runs, and no thread holds `prevent_pause`.
  void while_paused(const std::function<void()>& body);
  [[nodiscard]] std::shared_lock<std::shared_mutex> prevent_pause() {
    return std::shared_lock(pause_mutex_);
  }

  static bool in_host_function();

 private:
  using Lock = std::unique_lock<std::mutex>;
  using Ready = std::list<TaskPtr>;
  /// Which work a waiting thread takes on: none that could keep it after its wait is over.
  struct Interest {
    const Stream* stream;  ///< null for any
    std::uint64_t last_sequence;
    const Stream* legacy = nullptr;  ///< null for any device
  };

  // The order of tasks (scheduler.cpp)
  [[nodiscard]] std::vector<TaskPtr> frontier(const Stream& stream) const;
  void append(const StreamPtr& stream, const TaskPtr& task, const TaskPtr& event);
  void start(const TaskPtr& task);
  void make_ready(const TaskPtr& task);
  void release_parts(const TaskPtr& task);
  void close_part(TaskPtr task);
  void finish(const TaskPtr& task);
  void settle();
  void start_threads_for(const Task& task);
  void start_workers();

  // The threads (workers.cpp)
  Lock lock();
  void work_forever();
  void call_host_functions_forever();
  void wait_locked(Lock& lock, const TaskPtr& task, Interest interest);
  /// How many multiprocessors may be occupied now.
  [[nodiscard]] unsigned capacity() const;
  Ready::iterator find_work(const Interest* interest);
  void run_slice(Lock& lock, Ready::iterator place, bool on_host);
  Multiprocessor& occupy_multiprocessor();
  void recruit(unsigned held_back = 0);
  [[nodiscard]] unsigned shortage(unsigned held_back) const;
  bool watch_small_crews();
  bool spin_for_news(Lock& lock, Clock::time_point deadline);
  bool spin_for_call(Lock& lock);
  void announce() { news_.fetch_add(1, std::memory_order_relaxed); }

  const unsigned cores_;

  std::shared_mutex pause_mutex_;
  std::mutex mutex_;
  bool is_paused_ = false;
  std::list<StreamPtr> busy_streams_;
  std::uint64_t next_sequence_ = 0;
  Ready ready_;  ///< started work, in the order in which threads look at it
  /// Under the checker: the running task if it takes company. No other may start meanwhile.
  std::optional<Ready::iterator> in_company_;
  std::deque<TaskPtr> host_functions_;
  std::vector<TaskPtr> closing_;  ///< these each have a part that has just ended

  std::vector<Multiprocessor> multiprocessors_;
  unsigned workers_ = 0;
  bool has_host_function_thread_ = false;
  unsigned occupied_ = 0;  ///< multiprocessors
  unsigned starting_ = 0;  ///< threads that occupy one, but have yet to claim their share
  unsigned spinning_ = 0;  ///< workers, and threads of the program that could take work
  unsigned uncalled_ = 0;  ///< spinning workers that no call has been made for
  unsigned called_ = 0;    ///< and the others
  unsigned sleeping_ = 0;
  unsigned waking_ = 0;
  Clock::time_point last_submission_;
  std::condition_variable work_arrived_;
  std::condition_variable host_function_arrived_;
  std::condition_variable task_done_;
  /// Changes when a thread that waits for a task, or for the host, should look again.
  alignas(128) std::atomic<std::uint64_t> news_ = 0;
  /// So many of the spinning workers should look for work. Each takes one call away.
  alignas(128) std::atomic<unsigned> calls_ = 0;
};

}  // namespace anywarp::cpu
