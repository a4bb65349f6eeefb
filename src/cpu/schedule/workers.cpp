// The scheduler's threads: who runs work, who spins and who sleeps.
//
// Waking a thread takes longer than many kernels do. In the usual rhythm of a program,
//
//     for (...) { step<<<blocks, threads>>>(); cudaDeviceSynchronize(); }
//
// a plain pool of threads would spend its time waking the workers, and then waking the host.
//
// So a worker that runs out of work spins for a moment before it sleeps, and a host thread that
// waits runs the work itself. To run work, a thread of either kind occupies a multiprocessor, does
// one slice without the lock, and leaves again. There are as many workers as multiprocessors,
// unless limits forbid. In the loop above the host occupies one, one worker stays asleep, and
// nobody makes a system call.
//
// Whoever changes what is ready calls `recruit`, which compares the work's demand with the threads
// that are spinning or waking already, and wakes only the difference. Spinning is allowed only
// while it leaves a core for every thread that has something to do.
//
// Even a spinning thread costs about 2 us to bring in and out, under the one lock. Sixteen of them
// would make a kernel of 4 us take 30. So work may name a smaller *crew*, from what its like took
// before. In case that is wrong, a spare thread spins on and lifts the limit if the work lasts.
#include <algorithm>
#include <ranges>
#include <thread>

#include "cpu/observed.h"
#include "cpu/observer.h"
#include "cpu/schedule/scheduler.h"
#include "support/brief_lock.h"
#include "support/float_environment.h"
#include "support/internal_error.h"
#include "support/os.h"

namespace anywarp::cpu {
namespace {

using namespace std::chrono_literals;

constexpr auto kSpinTime = 200us;
constexpr auto kSpinTimeBetweenYields = 20us;
/// How long after a launch the last multiprocessor is kept for the thread that made it.
constexpr auto kHostGrace = 4us;
/// How long work may last with a limited crew.
constexpr auto kTimeForSmallCrew = 100us;
constexpr std::size_t kHelperStackBytes = std::size_t{4} << 20;
/// How far a waiting thread looks for its own stream's work.
constexpr int kSearchLimit = 64;

thread_local bool calling_host_functions = false;

/// How many more threads a ready task could use. Work can lose its demand while it waits, as when
/// another kernel makes its device fail. It then still needs one thread, to end it.
std::uint64_t threads_wanted(const Task& task) {
  const unsigned room = task.crew - std::min(task.crew, task.threads_inside);
  return std::max<std::uint64_t>(room == 0 ? 0 : std::min<std::uint64_t>(task.work->demand(), room),
                                 task.threads_inside == 0 ? 1 : 0);
}

bool is_short_of_crew(const TaskPtr& task) {
  return task->crew != Work::kAnyCrew && task->work->demand() > 0;
}

/// Lets go of the lock until `is_over` holds or the deadline has passed.
template <class Test>
void spin(std::unique_lock<std::mutex>& lock, Clock::time_point deadline, Test is_over) {
  lock.unlock();
  Clock::time_point next_yield = Clock::now() + kSpinTimeBetweenYields;
  while (!is_over()) {
    os::relax();
    const Clock::time_point now = Clock::now();
    if (now >= deadline) break;
    if (now < next_yield) continue;
    std::this_thread::yield();  // the thread that we wait for may need this very core
    next_yield = now + kSpinTimeBetweenYields;
  }
  support::acquire(lock);
}

const Stream* root_stream(const Task& task) {
  constexpr int kMaxDepth = 32;
  const Task* root = &task;
  for (int depth = 0; root->parent != nullptr && depth < kMaxDepth; ++depth) {
    root = root->parent.get();
  }
  return root->stream.get();
}

}  // namespace

bool Scheduler::in_host_function() { return calling_host_functions; }

Scheduler::Lock Scheduler::lock() { return support::lock_briefly(mutex_); }

unsigned Scheduler::capacity() const {
  return is_in_step_with_host() && !in_company_ ? 1 : multiprocessors();
}

Scheduler::Ready::iterator Scheduler::find_work(const Interest* interest) {
  if (occupied_ >= capacity() || is_paused_) return ready_.end();
  int refused = 0;
  for (auto place = ready_.begin(); place != ready_.end() && refused < kSearchLimit; ++place) {
    const Task& task = **place;
    if (threads_wanted(task) == 0 || place != in_company_.value_or(place)) continue;
    if (interest == nullptr) return place;
    const Stream* stream = root_stream(task);
    if (task.sequence <= interest->last_sequence && !task.work->needs_large_stack() &&
        (interest->stream == nullptr || interest->stream == stream) &&
        (interest->legacy == nullptr || stream == nullptr || interest->legacy == stream->legacy)) {
      return place;
    }
    ++refused;
  }
  return ready_.end();
}

/// A thread prefers the multiprocessor that it had last, whose storage is still in its cache.
Multiprocessor& Scheduler::occupy_multiprocessor() {
  support::ensure(occupied_ < multiprocessors(),
                  "a thread takes work only while a multiprocessor is free");
  thread_local unsigned usual = 0;
  if (usual >= multiprocessors() || multiprocessors_[usual].taken) {
    usual = std::ranges::find(multiprocessors_, false, &Multiprocessor::taken)->index;
  }
  multiprocessors_[usual].taken = true;
  ++occupied_;
  return multiprocessors_[usual];
}

/// How many more threads could be working.
unsigned Scheduler::shortage(unsigned held_back) const {
  const unsigned vacant = capacity() - std::min(capacity(), occupied_ + held_back);
  const std::uint64_t enough = vacant + starting_;
  std::uint64_t demand = 0;
  for (auto task = ready_.begin(); task != ready_.end() && demand < enough; ++task) {
    if (in_company_ && task != *in_company_) continue;
    demand += std::min(threads_wanted(**task), enough);
  }
  return std::clamp<std::uint64_t>(demand, starting_, enough) - starting_;
}

void Scheduler::recruit(unsigned held_back) {
  const unsigned wanted = shortage(held_back);
  if (wanted > 0) announce();
  if (const unsigned calls = std::min(uncalled_, wanted - std::min(wanted, called_ + waking_))) {
    uncalled_ -= calls;
    called_ += calls;
    calls_.fetch_add(calls, std::memory_order_relaxed);
  }
  const bool needs_watcher =
      spinning_ + waking_ <= wanted && sleeping_ > 0 &&
      occupied_ + held_back + wanted < multiprocessors() &&
      std::ranges::any_of(ready_ | std::views::take(kSearchLimit), is_short_of_crew);
  while (spinning_ + waking_ < wanted + (needs_watcher ? 1 : 0) && sleeping_ > 0) {
    --sleeping_;
    ++waking_;
    work_arrived_.notify_one();
  }
}

void Scheduler::notice_demand() {
  const Lock held = lock();
  recruit();
}

/// Lifts the limits that have proved wrong. True if any work had one.
bool Scheduler::watch_small_crews() {
  const Clock::time_point now = Clock::now();
  bool found = false;
  for (const TaskPtr& task :
       ready_ | std::views::take(kSearchLimit) | std::views::filter(is_short_of_crew)) {
    found = true;
    if (now - task->started_at > kTimeForSmallCrew) task->crew = Work::kAnyCrew;
  }
  return found;
}

/// False if none came by the deadline.
bool Scheduler::spin_for_news(Lock& lock, Clock::time_point deadline) {
  const std::uint64_t seen = news_.load(std::memory_order_relaxed);
  const auto has_news = [&] { return news_.load(std::memory_order_relaxed) != seen; };
  spin(lock, deadline, has_news);
  return has_news();
}

/// False if none came in time.
bool Scheduler::spin_for_call(Lock& lock) {
  bool is_called = false;
  const auto take_call = [&] {
    unsigned calls = calls_.load(std::memory_order_relaxed);
    while (!is_called && calls > 0)
      is_called = calls_.compare_exchange_weak(calls, calls - 1, std::memory_order_relaxed);
    return is_called;
  };
  ++spinning_;
  ++uncalled_;
  spin(lock, Clock::now() + kSpinTime, take_call);
  --(take_call() ? called_ : uncalled_);
  --spinning_;
  return is_called;
}

void Scheduler::run_slice(Lock& lock, Ready::iterator place, bool on_host) {
  TaskPtr task = *place;
  support::ensure(task->work != nullptr && !task->done, "a ready task has work left");
  Work& work = *task->work;
  const bool has_demand = work.demand() > 0;
  Multiprocessor& multiprocessor = occupy_multiprocessor();
  ++task->threads_inside;
  if (is_in_step_with_host() && work.takes_company()) in_company_ = place;

  ++starting_;
  if (on_host) {
    if (starting_ > 1) announce();  // ends the grace below
  } else if (occupied_ + spinning_ + waking_ + 1 == capacity() &&
             shortage(0) > spinning_ + waking_) {
    const Clock::time_point deadline = last_submission_ + kHostGrace;
    if (Clock::now() < deadline) spin_for_news(lock, deadline);
  }
  recruit();
  --starting_;

  lock.unlock();
  const os::OpenKeys observers_memory(observer != nullptr ? observer->keys() : 0);
  Work::Slice slice{};
  if (has_demand && on_host) {
    const support::DefaultFloatEnvironment environment;
    slice = work.run(multiprocessor, task);
  } else if (has_demand) {
    slice = work.run(multiprocessor, task);
  }
  support::acquire(lock);

  if (work.demand() > 0) task->crew = Work::kAnyCrew;  // it has outlasted a whole slice
  task->is_polling = slice == Work::Slice::kPolling;
  if (--task->threads_inside == 0 || !work.takes_company()) in_company_.reset();
  if (task->threads_inside == 0 && work.demand() == 0) {
    ready_.erase(place);
    // A grid's destructor may free memory, which takes the checker's lock. The multiprocessor stays
    // occupied meanwhile, so that the device does not pass for idle.
    lock.unlock();
    task->work = nullptr;
    support::acquire(lock);
    close_part(std::move(task));
    settle();
  } else if (slice == Work::Slice::kPolling) {
    ready_.splice(ready_.end(), ready_, place);  // it may be waiting for any of the others
  }
  multiprocessor.taken = false;
  --occupied_;
}

void Scheduler::work_forever() {
  const support::DefaultFloatEnvironment environment;
  os::use_signal_stack();
  Lock held = lock();
  bool may_spin = true;
  for (;;) {
    if (const auto place = find_work(nullptr); place != ready_.end()) {
      run_slice(held, place, false);
      may_spin = true;
      continue;
    }
    // With the device idle, the host is running.
    const unsigned running = occupied_ + spinning_ + (busy_streams_.empty() ? 1 : 0);
    if (may_spin && running < cores_ && occupied_ + spinning_ < capacity()) {
      may_spin = spin_for_call(held) || watch_small_crews();
      continue;
    }
    ++sleeping_;
    work_arrived_.wait(held, [&] { return waking_ > 0; });
    --waking_;
    may_spin = true;
  }
}

void Scheduler::wait_locked(Lock& lock, const TaskPtr& task, Interest interest) {
  if (task->done) return;
  support::ensure(lock.owns_lock(), "a wait begins under the scheduler's lock");
  bool can_help = os::stack_room() >= kHelperStackBytes && os::thread_receives_faults();
  task->awaited = true;
  bool may_spin = true;
  while (!task->done) {
    if (const auto place = can_help ? find_work(&interest) : ready_.end(); place != ready_.end()) {
      run_slice(lock, place, true);
      // When other work is next in turn, ours may be polling for it: leave that to a worker.
      can_help = find_work(nullptr) == find_work(&interest);
      may_spin = true;
      continue;
    }
    recruit();
    if (may_spin && occupied_ + waking_ < cores_) {
      // While it could take the next task, no worker need be woken for that.
      spinning_ += can_help ? 1 : 0;
      may_spin = spin_for_news(lock, Clock::now() + kSpinTime) || watch_small_crews();
      spinning_ -= can_help ? 1 : 0;
      continue;
    }
    task_done_.wait(lock, [&] { return task->done.load(); });
  }
  recruit();
}

void Scheduler::catch_up() {
  const bool can_help = os::stack_room() >= kHelperStackBytes && os::thread_receives_faults();
  Lock held = lock();
  const Interest all{nullptr, next_sequence_};
  while (!std::ranges::all_of(ready_, [](const TaskPtr& task) {
    return task->is_polling || threads_wanted(*task) == 0;
  }) || (occupied_ > 0 && std::ranges::none_of(ready_, &Task::is_polling))) {
    // Work that polls must not keep other work that is next in turn from a worker.
    const auto place = can_help ? find_work(&all) : ready_.end();
    if (place != ready_.end() && place == find_work(nullptr)) {
      run_slice(held, place, true);
    } else {
      recruit();
      task_done_.wait_for(held, kSpinTimeBetweenYields);
    }
  }
  recruit();
}

void Scheduler::while_paused(const std::function<void()>& body) {
  const std::scoped_lock alone(pause_mutex_);
  Lock held = lock();
  is_paused_ = true;
  while (occupied_ > 0) {
    held.unlock();
    std::this_thread::sleep_for(kSpinTime);
    held.lock();
  }
  // From here on the lock keeps the workers out.
  is_paused_ = false;
  recruit();
  body();
}

void Scheduler::call_host_functions_forever() {
  calling_host_functions = true;
  Lock held = lock();
  for (;;) {
    host_function_arrived_.wait(held, [&] { return !host_functions_.empty(); });
    const TaskPtr task = std::move(host_functions_.front());
    host_functions_.pop_front();
    held.unlock();
    if (observer != nullptr) observer->host_saw(*task);
    task->host_function();
    support::acquire(held);
    close_part(task);
    settle();
    recruit();
  }
}

}  // namespace anywarp::cpu
