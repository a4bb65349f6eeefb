#include "check/timeline.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "support/internal_error.h"
#include "support/os.h"

namespace anywarp::check {
namespace {

using StreamKind = cpu::Stream::Kind;

constexpr unsigned kTailBits = 24;
constexpr std::uint64_t kAllTails = (std::uint64_t{1} << kTailBits) - 1;
/// Queues of one job are numbered apart from streams.
constexpr std::uint64_t kLoneQueue = std::uint64_t{1} << 62;

constexpr std::size_t kRememberedTurns = 1 << 16;
constexpr std::size_t kRememberedJobs = 4096;

Past after(const cpu::Task* task) {
  return task != nullptr && task->observation != nullptr ? Timeline::job_of(*task)->after()
                                                         : Past{};
}

Job& attach(cpu::Task& task, Job job) {
  task.observation = std::make_shared<Job>(std::move(job));
  return *Timeline::job_of(task);
}

Job child_of(const std::shared_ptr<Job>& parent, std::uint64_t serial) {
  return {.queue = kLoneQueue | serial,
          .position = serial << kTailBits,
          .parent = parent,
          .before = parent->before,
          .stream = parent->stream,
          .submitted_at = parent->submitted_at};
}

}  // namespace

Past Job::after() const {
  return {before.knowledge | Knowledge(actor::queue(queue), position | kAllTails),
          before.complete_until, before.lessons};
}

bool Job::is_done_for(const Knowledge& knowledge) const {
  for (const Job* job = this; job != nullptr; job = job->parent.get()) {
    if (knowledge.of(actor::queue(job->queue)) >= job->position) return true;
  }
  return false;
}

/// The legacy stream of a device and its blocking streams wait for each other.
Past Timeline::past_of(const cpu::Stream& stream) const {
  Past past;
  const auto follow = [&](std::uint64_t id) {
    const auto queue = queues_.find(id);
    if (queue != queues_.end() && !queue->second.last->is_done_for(past.knowledge))
      past |= queue->second.last->after();
  };
  if (stream.kind == StreamKind::kBlocking && stream.legacy != nullptr) follow(stream.legacy->id);
  if (const auto ahead = ahead_of_legacy_.find(&stream); ahead != ahead_of_legacy_.end()) {
    for (const std::uint64_t id : ahead->second) follow(id);
  }
  follow(stream.id);
  return past;
}

void Timeline::submit(cpu::Task& task, const cpu::Stream& stream, const cpu::Task* event) {
  Job& job = attach(task, {.queue = stream.id,
                           .position = ++submitted_ << kTailBits,
                           .before = past_of(stream),
                           .stream = stream.id});
  // Once for the host, so that the jobs of many new streams do not each walk the same turns.
  if (!turns_.empty()) {
    const Turn* turn = first_turn_outside(host_);
    host_.complete_until =
        std::max(host_.complete_until, (turn != nullptr ? *turn : turns_.back()).start);
  }
  if (job.before.lessons < host_.lessons) job.before |= host_;
  job.before |= after(event);
  if (task.work != nullptr || !task.parts.empty())
    job.submitted_at = std::make_shared<findings::HostStack>(os::call_stack());
  queues_[stream.id] = {stream.legacy, job_of(task)};
  if (stream.kind == StreamKind::kLegacy) ahead_of_legacy_.erase(&stream);
  if (stream.kind == StreamKind::kBlocking && stream.legacy != nullptr)
    ahead_of_legacy_[stream.legacy].insert(stream.id);
  place_parts(task);
}

void Timeline::submit_child(cpu::Task& task, const cpu::Task& parent, const cpu::Stream* stream,
                            const cpu::Task* event, const Knowledge& launcher) {
  const std::shared_ptr<Job> whole = job_of(parent);
  support::ensure(whole != nullptr, "a kernel is announced before the work that it launches");
  Job& job = attach(task, child_of(whole, ++submitted_));
  job.before.knowledge |= launcher;
  job.before |= after(event);
  if (stream != nullptr) {
    job.queue = stream->id;
    Past& last = whole->after_children[stream->id];
    job.before |= last;
    last = job.after();
  }
  place_parts(task);
}

void Timeline::submit_tail(cpu::Task& task, const cpu::Task& parent) {
  support::ensure(job_of(parent) != nullptr, "a kernel is announced before its tail launches");
  Job& head = *job_of(parent);
  if (head.last_tail_position == nullptr)
    head.last_tail_position = std::make_shared<std::uint64_t>(head.position);
  const std::uint64_t follows = *head.last_tail_position;
  *head.last_tail_position = std::min(follows + 1, follows | kAllTails);
  Job& job = attach(task, {.queue = head.queue,
                           .position = *head.last_tail_position,
                           .parent = head.parent,
                           .last_tail_position = head.last_tail_position,
                           .before = head.before,
                           .stream = head.stream,
                           .submitted_at = head.submitted_at});
  job.before.knowledge |= Knowledge(actor::queue(head.queue), follows);
  place_parts(task);
}

/// The nodes of a graph, each after those that it depends on.
void Timeline::place_parts(const cpu::Task& whole) {
  std::unordered_map<const cpu::Task*, unsigned> blockers;
  std::vector<cpu::Task*> ready;
  for (const cpu::TaskPtr& part : whole.parts) {
    attach(*part, child_of(job_of(whole), ++submitted_));
    blockers[part.get()] = part->blockers;
    if (part->blockers == 0) ready.push_back(part.get());
  }
  while (!ready.empty()) {
    const cpu::Task& part = *ready.back();
    ready.pop_back();
    job_of(part)->before |= after(part.event.get());
    place_parts(part);
    for (const cpu::TaskPtr& later : part.dependents) {
      job_of(*later)->before |= after(&part);
      if (--blockers[later.get()] == 0) ready.push_back(later.get());
    }
  }
}

void Timeline::host_learns(const Past& past) {
  constexpr std::size_t kQueuesPerLesson = 8;
  host_ |= past;
  ++host_.lessons;
  if (++lessons_since_drop_ * kQueuesPerLesson >= queues_.size()) drop_idle_queues();
}

void Timeline::drop_idle_queues() {
  lessons_since_drop_ = 0;
  std::erase_if(queues_,
                [&](const auto& entry) { return entry.second.last->is_done_for(host_.knowledge); });
  for (auto& [legacy, ahead] : ahead_of_legacy_)
    std::erase_if(ahead, [&](std::uint64_t id) { return !queues_.contains(id); });
}

void Timeline::host_saw(const cpu::Task& task) { host_learns(after(&task)); }

void Timeline::host_saw(const cpu::Stream& stream) {
  host_learns(past_of(stream));
  ahead_of_legacy_.erase(&stream);
}

void Timeline::host_saw_all(const cpu::Stream* legacy) {
  // Newest first, since a job's past often holds the older ones.
  std::vector<const Job*> jobs;
  for (const auto& [id, queue] : queues_) {
    if (legacy == nullptr || queue.legacy == legacy) jobs.push_back(queue.last.get());
  }
  std::ranges::sort(jobs, std::greater(), &Job::position);
  Past past;
  for (const Job* job : jobs) {
    if (!job->is_done_for(past.knowledge)) past |= job->after();
  }
  host_learns(past);
  drop_idle_queues();
}

const Turn* Timeline::first_turn_outside(const Past& past) const {
  auto turn = std::ranges::lower_bound(turns_, past.complete_until, {}, &Turn::start);
  for (const Job* known = nullptr; turn != turns_.end(); known = turn++->job.get()) {
    if (turn->job.get() != known && !turn->job->is_done_for(past.knowledge)) return &*turn;
  }
  return nullptr;
}

void Timeline::complete_past(Job& job) {
  const Turn* turn = first_turn_outside(job.before);
  job.before.complete_until = turn != nullptr ? turn->start : tick();
}

void Timeline::start_turn(Turn turn, Tick oldest_block) {
  support::ensure(turn.job != nullptr, "each turn belongs to a job");
  const bool is_new_job = turns_.empty() || turns_.back().job != turn.job;
  // A job weighs more than a turn.
  weight_ += is_new_job ? kRememberedTurns / kRememberedJobs : 1;
  turn.start = now_;
  turns_.push_back(std::move(turn));
  if (weight_ > 2 * kRememberedTurns) forget(oldest_block);
}

Ticks Timeline::lease(Tick count) {
  const Tick start = std::exchange(now_, std::min(now_ + count, Record::kLastTick));
  return {start, now_};
}

void Timeline::insert_turns(std::span<Turn> turns, Tick oldest_block) {
  if (turns.empty()) return;
  turns_.insert(std::ranges::upper_bound(turns_, turns.front().start, {}, &Turn::start),
                std::move_iterator(turns.begin()), std::move_iterator(turns.end()));
  weight_ += turns.size();
  if (weight_ > 2 * kRememberedTurns) forget(oldest_block);
}

/// First which block an old turn belonged to, and then the oldest jobs altogether.
void Timeline::forget(Tick oldest_block) {
  const std::size_t old = turns_.size() - std::min(turns_.size(), kRememberedTurns);
  std::deque<Turn> kept;
  for (std::size_t index = 0; Turn& turn : turns_) {
    if (index++ < old && turn.block < oldest_block) turn.block = Turn::kUnknownBlock;
    if (kept.empty() || kept.back().job != turn.job || kept.back().block != turn.block)
      kept.push_back(std::move(turn));
  }
  std::size_t jobs = 0;
  auto first = kept.end();
  for (; first != kept.begin() && jobs < kRememberedJobs &&
         kept.end() - first < std::ptrdiff_t{4 * kRememberedTurns};
       --first)
    jobs += first == kept.end() || first->job != std::prev(first)->job ? 1 : 0;
  kept.erase(kept.begin(), first);
  turns_ = std::move(kept);
  weight_ = 0;
}

const Turn* Timeline::turn_at(Tick tick) const {
  const auto later = std::ranges::upper_bound(turns_, tick, {}, &Turn::start);
  return later == turns_.begin() ? nullptr : &*std::prev(later);
}

}  // namespace anywarp::check
