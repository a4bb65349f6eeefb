// The order of tasks: streams, events, graphs, and grids that launch grids.
//
// CUDA orders work in many ways, and here they all become one: a task counts the unfinished tasks
// that it must follow, its blockers, and starts when the count is 0. Take three calls:
//
//     a<<<1, 1, 0, s>>>();  b<<<1, 1, 0, t>>>();  c<<<1, 1>>>();
//
// The streams s and t are idle, so a and b start at once. The legacy stream follows all blocking
// streams, so c gets two blockers, and is listed among the dependents of both a and b. Only a
// stream's last task is looked at, since that one already follows the others.
//
// To start, a task with work joins the ready list, from which threads take it (workers.cpp). One
// with a host function goes to the thread that calls those, and one with neither is over at once.
//
// A task is done when all its open parts have closed. Those are its own work, the grids that it has
// launched, and the nodes of a graph. Its tail launches then run, one by one, as further parts.
// Being done lowers the counts of its dependents, and closes one part of its parent.
#include "cpu/schedule/scheduler.h"

#include <algorithm>
#include <cstdio>
#include <limits>
#include <ranges>
#include <system_error>
#include <utility>

#include "cpu/observed.h"
#include "cpu/observer.h"
#include "support/internal_error.h"
#include "support/os.h"

namespace anywarp::cpu {
namespace {

constexpr std::size_t kWorkerStackBytes = std::size_t{64} << 20;
/// A worker's stack and its guard, and the arena that the C library's malloc reserves for it.
constexpr std::size_t kWorkerAddressBytes = kWorkerStackBytes * 5 / 4 + (std::size_t{64} << 20);
/// Workers take at most one part in this many of the addresses left. The rest is the program's.
constexpr std::size_t kWorkersPartOfAddresses = 4;
constexpr std::size_t kHostFunctionStackBytes = std::size_t{8} << 20;
/// The host gets at most twice this far ahead of a stream, which bounds the queue's memory.
constexpr std::uint64_t kQueueDepth = 16384;

void depend(const TaskPtr& task, const TaskPtr& earlier) {
  if (earlier == nullptr || earlier->done) return;
  earlier->dependents.push_back(task);
  ++task->blockers;
}

}  // namespace

Scheduler::Scheduler(unsigned multiprocessors, unsigned cores)
    : cores_(cores), multiprocessors_(multiprocessors) {
  support::ensure(multiprocessors > 0, "a scheduler has somewhere to run work");
  for (unsigned i = 0; i < multiprocessors; ++i) multiprocessors_[i].index = i;
}

void Scheduler::start_threads_for(const Task& task) {
  const bool has_parts = !task.parts.empty();
  if ((task.host_function || has_parts) && !has_host_function_thread_) {
    os::start_thread("anywarp calls", kHostFunctionStackBytes,
                     [this] { call_host_functions_forever(); });
    has_host_function_thread_ = true;
  }
  if ((task.work != nullptr || has_parts) && workers_ == 0) start_workers();
}

/// One for each multiprocessor, if the process's limits allow. Fewer still get all work done.
void Scheduler::start_workers() {
  const std::size_t affordable = os::address_room() / kWorkersPartOfAddresses / kWorkerAddressBytes;
  const std::size_t wanted = std::clamp<std::size_t>(affordable, 1, multiprocessors());
  try {
    for (; workers_ < wanted; ++workers_) {
      os::start_thread("anywarp worker", kWorkerStackBytes, [this] { work_forever(); });
    }
  } catch (const std::system_error&) {
    if (workers_ == 0) throw;
  }
  if (workers_ == multiprocessors()) return;
  std::fprintf(stderr, "anywarp: using %u of %u workers, because the process's %s limited\n",
               workers_, multiprocessors(),
               workers_ == wanted ? "address space is" : "threads are");
}

/// The unfinished tasks that a new task in `stream` would follow directly.
std::vector<TaskPtr> Scheduler::frontier(const Stream& stream) const {
  std::vector<TaskPtr> tasks;
  if (stream.kind == Stream::Kind::kLegacy) {
    for (const StreamPtr& other : busy_streams_) {
      if (other->kind != Stream::Kind::kNonBlocking && other->legacy == &stream)
        tasks.push_back(other->last);
    }
    return tasks;
  }
  if (stream.last != nullptr) tasks.push_back(stream.last);
  if (stream.kind == Stream::Kind::kBlocking && stream.legacy != nullptr &&
      stream.legacy->last != nullptr) {
    tasks.push_back(stream.legacy->last);
  }
  return tasks;
}

void Scheduler::append(const StreamPtr& stream, const TaskPtr& task, const TaskPtr& event) {
  support::ensure(task->stream == nullptr && !task->done, "a task is submitted once");
  if (stream != nullptr) {
    for (const TaskPtr& earlier : frontier(*stream)) depend(task, earlier);
    if (stream->last == nullptr && task->parent == nullptr) {
      stream->place = busy_streams_.insert(busy_streams_.end(), stream);
    }
    stream->last = task;
    task->stream = stream;
  }
  depend(task, event);
  if (task->blockers == 0) start(task);
  settle();
}

void Scheduler::submit(const StreamPtr& stream, const TaskPtr& task, const TaskPtr& event) {
  if (observer != nullptr) observer->submit(*task, *stream, event.get());
  Lock held = lock();
  start_threads_for(*task);
  task->priority = stream->priority;
  task->sequence = next_sequence_++;
  const bool has_work = task->work != nullptr || !task->parts.empty();
  append(stream, task, event);
  if (has_work && task->blockers == 0) {
    // This thread is likely to wait next, and then occupies the last multiprocessor itself.
    last_submission_ = Clock::now();
    recruit((multiprocessors() > 1 || is_in_step_with_host()) && occupied_ == 0 ? 1 : 0);
  }
  if (++stream->submitted % kQueueDepth == 0) {
    const TaskPtr previous = std::exchange(stream->checkpoint, task);
    if (previous != nullptr) wait_locked(held, previous, {stream.get(), previous->sequence});
  }
}

void Scheduler::submit_child(const TaskPtr& parent, const StreamPtr& stream, const TaskPtr& task,
                             const TaskPtr& event) {
  if (observer != nullptr) observer->submit_child(*task, *parent, stream.get(), event.get());
  const Lock held = lock();
  support::ensure(!parent->done, "only a task that is running adds tasks to itself");
  task->parent = parent;
  task->priority = parent->priority;
  task->sequence = parent->sequence;
  ++parent->open_parts;
  append(stream, task, event);
  recruit();
}

void Scheduler::submit_tail(const TaskPtr& parent, const TaskPtr& task) {
  if (observer != nullptr) observer->submit_tail(*task, *parent);
  const Lock held = lock();
  support::ensure(!parent->done, "only a task that is running adds tasks to itself");
  task->priority = parent->priority;
  task->sequence = parent->sequence;
  parent->tail_launches.push_back(task);
}

void Scheduler::start(const TaskPtr& task) {
  support::ensure(task->blockers == 0, "a task starts after all that it depends on");
  if (task->host_function) {
    host_functions_.push_back(task);
    host_function_arrived_.notify_one();
  } else if (task->work == nullptr) {
    task->done_at = Clock::now();
    release_parts(task);
    close_part(task);
  } else {
    make_ready(task);
  }
}

void Scheduler::make_ready(const TaskPtr& task) {
  if (const unsigned crew = task->work->plan_crew(); crew < multiprocessors()) {
    task->crew = crew;
    task->started_at = Clock::now();
  }
  if (task->parent != nullptr) {
    ready_.push_front(task);  // depth first, so that few children wait at a time
  } else {
    const auto before = std::find_if(ready_.rbegin(), ready_.rend(), [&](const TaskPtr& other) {
      return other->priority <= task->priority;
    });
    ready_.insert(before.base(), task);
  }
}

void Scheduler::release_parts(const TaskPtr& task) {
  const std::vector<TaskPtr> parts = std::move(task->parts);
  task->open_parts += parts.size();
  // Backwards, since children go to the front of the queue. None finishes before `settle`.
  for (const TaskPtr& part : parts | std::views::reverse) {
    part->parent = task;
    part->priority = task->priority;
    part->sequence = task->sequence;
    depend(part, std::exchange(part->event, nullptr));
    if (part->blockers == 0) start(part);
  }
}

void Scheduler::close_part(TaskPtr task) { closing_.push_back(std::move(task)); }

/// Follows the consequences of close_part in a loop, since chains of tasks can be very long.
void Scheduler::settle() {
  while (!closing_.empty()) {
    const TaskPtr task = std::move(closing_.back());
    closing_.pop_back();
    support::ensure(task->open_parts > 0, "each part of a task closes once");
    if (--task->open_parts > 0) continue;
    if (task->tail_launches.empty()) {
      finish(task);
      continue;
    }
    const TaskPtr tail = std::move(task->tail_launches.front());
    task->tail_launches.pop_front();
    tail->parent = task;
    ++task->open_parts;
    start(tail);
  }
}

void Scheduler::finish(const TaskPtr& task) {
  support::ensure(task->threads_inside == 0, "a task is done only when no thread works on it");
  const StreamPtr stream = std::move(task->stream);
  const TaskPtr parent = std::move(task->parent);
  if (stream != nullptr && stream->last == task) {
    stream->last = nullptr;
    if (parent == nullptr) busy_streams_.erase(stream->place);
  }
  task->done = true;
  for (const TaskPtr& dependent : std::exchange(task->dependents, {})) {
    support::ensure(dependent->blockers > 0, "a task counts all that it depends on");
    if (--dependent->blockers == 0) start(dependent);
  }
  if (parent != nullptr) close_part(parent);
  if (task->awaited) {
    announce();
    task_done_.notify_all();
  }
}

bool Scheduler::is_clear(const Stream& stream) {
  const Lock held = lock();
  return frontier(stream).empty();
}

bool Scheduler::is_idle(const Stream& stream) {
  Lock held = lock();
  const bool idle =
      stream.kind == Stream::Kind::kLegacy ? frontier(stream).empty() : stream.last == nullptr;
  held.unlock();
  if (idle && observer != nullptr) observer->host_saw(stream);
  return idle;
}

bool Scheduler::is_done(const Task& task) {
  if (!task.done) return false;
  if (observer != nullptr) observer->host_saw(task);
  return true;
}

void Scheduler::wait(const TaskPtr& task) {
  if (observer != nullptr) observer->host_saw(*task);
  if (task->done) return;
  Lock held = lock();
  const Task* root = task.get();
  while (root->parent != nullptr) root = root->parent.get();
  const StreamPtr stream = root->stream;
  wait_locked(held, task, {stream.get(), task->sequence});
}

void Scheduler::wait(const Stream& stream) {
  if (observer != nullptr) observer->host_saw(stream);
  Lock held = lock();
  const std::vector<TaskPtr> tasks =
      stream.kind == Stream::Kind::kLegacy ? frontier(stream) : std::vector{stream.last};
  for (const TaskPtr& task : tasks) {
    if (task != nullptr) wait_locked(held, task, {task->stream.get(), task->sequence});
  }
}

void Scheduler::wait_for_all(const Stream* legacy) {
  if (observer != nullptr) observer->host_saw_all(legacy);
  Lock held = lock();
  const Interest everything_so_far{nullptr, next_sequence_ - 1, legacy};
  std::vector<TaskPtr> tasks;
  for (const StreamPtr& stream : busy_streams_) {
    if (legacy == nullptr || stream->legacy == legacy) tasks.push_back(stream->last);
  }
  for (const TaskPtr& task : tasks) wait_locked(held, task, everything_so_far);
}

}  // namespace anywarp::cpu
