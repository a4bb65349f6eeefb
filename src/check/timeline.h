// The order of launches and copies, and which of them was running at each tick.
//
// The problem. Under the checker, jobs run one after another. A GPU orders them only by streams,
// events and the host's waiting, so the order in which they ran here proves nothing.
//
// An example. Kernel A writes an array in stream 1, and kernel B reads it in stream 2. Here A has
// finished before B starts, yet the two race. If stream 2 first waits for an event that was
// recorded after A, they do not.
//
// The method. A job has a position in a queue, which is usually its stream. When it is submitted it
// gets a Past, which says up to which position each queue is certain to be done before it starts.
// That is the union of the pasts that it waits for and of what the host has waited for. The host's
// threads count as one, since their own locks are not seen.
//
// A record of an access holds a tick, and not a job. The list of turns leads from the tick to the
// job and the block that were running, and the Past says whether that job is done. To save this
// search, a Past also has the first tick that it does not cover. In a program with one stream, all
// earlier jobs lie below that tick, and one comparison settles the matter.
//
// A program may have thousands of streams, so no step visits them all. The legacy stream joins only
// the blocking streams that have had work since its own last job, and a past that is already
// contained in another is not joined to it again.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "abi/block.h"
#include "check/knowledge.h"
#include "check/shadow.h"
#include "cpu/schedule/task.h"
#include "findings/finding.h"

namespace anywarp::check {

/// What a job follows, or leaves for those that follow it.
struct Past {
  Knowledge knowledge;
  Tick complete_until = 0;    ///< all that ran before this tick is in that past
  std::uint64_t lessons = 0;  ///< it holds the first so many things that the host has learnt

  Past& operator|=(const Past& other) {
    knowledge |= other.knowledge;
    complete_until = std::max(complete_until, other.complete_until);
    lessons = std::max(lessons, other.lessons);
    return *this;
  }
};

/// A task of the device.
struct Job {
  // Its place. A job's tail launches take the positions after its own.
  std::uint64_t queue = 0;
  std::uint64_t position = 0;
  std::shared_ptr<Job> parent;  ///< is done only when this job is
  std::shared_ptr<std::uint64_t> last_tail_position;
  Past before;
  std::unordered_map<std::uint64_t, Past> after_children;  ///< by their stream

  std::uint64_t stream = 0;
  std::shared_ptr<const findings::HostStack> submitted_at;
  std::shared_ptr<const std::string> kernel;  ///< null for a copy or a library's work
  const char* function = nullptr;             ///< of the library, once its work has used memory
  std::array<unsigned, 3> grid{};
  abi::BlockShape block;

  [[nodiscard]] Past after() const;
  [[nodiscard]] bool is_done_for(const Knowledge& knowledge) const;
};

/// A stretch of ticks in which one block, or one copy, ran.
struct Turn {
  static constexpr std::uint64_t kUnknownBlock = 0;

  Tick start = 0;
  std::shared_ptr<Job> job;
  std::uint64_t block = kUnknownBlock;  ///< unique in the process: the tick at which it started
  std::array<unsigned, 3> block_index{};
};

/// The clock of a running block: a range of ticks that nothing else uses.
class Ticks {
 public:
  /// One for each lane, and some to spare.
  static constexpr Tick kMostForEvent = Tick{2} * abi::kWarpSize;

  Ticks() = default;
  Ticks(Tick now, Tick end) : now_(now), end_(end) {}

  [[nodiscard]] Tick now() const { return now_; }
  [[nodiscard]] Tick end() const { return end_; }
  Tick tick() { return now_ += now_ == end_ ? 0 : 1; }
  [[nodiscard]] bool has_run_out() const { return now_ == Record::kLastTick; }

 private:
  Tick now_ = 0;
  Tick end_ = 0;
};

class Timeline {
 public:
  static std::shared_ptr<Job> job_of(const cpu::Task& task) {
    return std::static_pointer_cast<Job>(task.observation);
  }

  // As in cpu::Observer. `launcher` is what the launching thread knows.
  void submit(cpu::Task& task, const cpu::Stream& stream, const cpu::Task* event);
  void submit_child(cpu::Task& task, const cpu::Task& parent, const cpu::Stream* stream,
                    const cpu::Task* event, const Knowledge& launcher);
  void submit_tail(cpu::Task& task, const cpu::Task& parent);
  void host_saw(const cpu::Task& task);
  void host_saw(const cpu::Stream& stream);
  void host_saw_all(const cpu::Stream* legacy);

  void host_learns(const Past& past);
  /// What the host has waited for.
  [[nodiscard]] const Past& host() const { return host_; }
  /// False only if the host has waited for every job.
  [[nodiscard]] bool may_have_work_in_flight() const { return !queues_.empty(); }

  [[nodiscard]] Tick now() const { return now_; }
  /// Stands still once records could not hold it; see `has_run_out`.
  Tick tick() { return now_ += has_run_out() ? 0 : 1; }
  [[nodiscard]] bool has_run_out() const { return now_ == Record::kLastTick; }
  /// The next ticks, which the timeline itself skips.
  Ticks lease(Tick count);
  /// All the rest, for a block that runs alone. Nothing else ticks until they are given back.
  [[nodiscard]] Ticks borrow_rest() const { return {now_, Record::kLastTick}; }
  void give_back(const Ticks& rest) { now_ = rest.now(); }

  /// The first turn from `past.complete_until` on that is not in the past. Null if there is none.
  [[nodiscard]] const Turn* first_turn_outside(const Past& past) const;
  /// Before the job first runs: moves `complete_until` of its past up to the first turn that the
  /// job does not follow.
  void complete_past(Job& job);
  /// The turn's start is the current tick. No block that started before `oldest_block` still runs.
  void start_turn(Turn turn, Tick oldest_block);
  /// Moves in the turns that were taken under a lease, which have their starts.
  void insert_turns(std::span<Turn> turns, Tick oldest_block);
  /// Null if that is too long ago.
  [[nodiscard]] const Turn* turn_at(Tick tick) const;

 private:
  struct Queue {
    const cpu::Stream* legacy;
    std::shared_ptr<Job> last;
  };

  void place_parts(const cpu::Task& whole);
  [[nodiscard]] Past past_of(const cpu::Stream& stream) const;
  void drop_idle_queues();
  void forget(Tick oldest_block);

  Tick now_ = 1;
  std::uint64_t submitted_ = 0;
  Past host_;
  /// By stream, until some time after the host knows that it is idle.
  std::unordered_map<std::uint64_t, Queue> queues_;
  std::size_t lessons_since_drop_ = 0;
  /// For each legacy stream, its blocking streams that have had a job since its own last one.
  std::unordered_map<const cpu::Stream*, std::unordered_set<std::uint64_t>> ahead_of_legacy_;
  std::deque<Turn> turns_;
  std::size_t weight_ = 0;  ///< of the turns since some were last forgotten
};

}  // namespace anywarp::check
