// A list of the accesses to one page, which stands in for its cells while plainly nothing races.
//
// The problem. A cell takes 24 bytes for each word, so a warp that reads 128 bytes rewrites 768. In
// a kernel that streams through large arrays, that traffic is most of the checker's time. Yet the
// cells of such a kernel are never needed, since no word that one thread writes is touched by
// another.
//
// An example. In `y[i] += x[i]`, a warp reads 32 words of x, and reads and writes 32 words of y.
// Nothing in this launch has written those of x, and only the same threads have read those of y.
// Three Runs of 32 bytes record all that.
//
// The method. Time is cut into periods, each of which follows all that came before it: a launch for
// global memory, and the stretch between two barriers for shared memory. The journal has a bit for
// each word that the period has touched, and one for each that it has written. It takes a run that
// these bits show to be harmless, and refuses any other. The Shadow then replays the journal into
// the cells, which end up as if they had seen each access, and the usual checks take over. So the
// journal never decides that something is a bug.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "check/bounds.h"

namespace anywarp::check {

/// Plain accesses by consecutive lanes, at equal distances within one page.
struct Run {
  Record record;  ///< of the first lane
  /// The low halves of the ticks in the warp's Bounds.
  std::array<std::uint32_t, 4> bounds{};
  std::uint16_t offset = 0;  ///< in the page; this and the next two count bytes
  std::uint16_t stride = 0;
  std::uint16_t size = 0;
  std::uint8_t lanes = 1;
  bool is_resumed : 1 = false;  ///< its turn is not its block's first
  bool writes : 1 = false;      ///< whole words, and each lane its own

  static std::array<std::uint32_t, 4> shorten(Tick everyone, Tick own, Tick block, Tick warp) {
    const auto low = [](Tick tick) { return static_cast<std::uint32_t>(tick); };
    return {low(everyone), low(own), low(block), low(warp)};
  }
  /// The same access by `count` of the warp's lanes, if this is its first lane's.
  [[nodiscard]] Run part(unsigned first, unsigned count, std::uint64_t start,
                         std::uint64_t step) const {
    Run run = *this;
    run.record.bits |= std::uint64_t{first} << Record::kThreadShift;
    run.offset = static_cast<std::uint16_t>(start);
    run.stride = static_cast<std::uint16_t>(step);
    // A third reader in a warp would not be remembered.
    run.lanes = static_cast<std::uint8_t>(step == 0 ? std::min(count, 2U) : count);
    return run;
  }
};

struct Period {
  Tick name = 0;             ///< any tick that no other period has
  Tick past = 0;             ///< all that ran before this tick is ordered before it
  bool is_in_block = false;  ///< nobody can race with an earlier period
};

class alignas(64) Journal {
 public:
  static constexpr std::size_t kWords = 1024;

  /// Starts afresh, for a page of `words` that has these cells, or one for all. False if they are
  /// not all in the period's past.
  bool open(std::span<const Cell> cells, std::size_t words, const Period& period);
  /// Goes on to another period. False if that does not follow the last.
  bool renew(const Period& period);
  /// False if the run may race, or reads a word that has no value, or if there is no room.
  [[gnu::always_inline]] bool add(const Run& run) {
    if (!run.writes && is_all_known_) return true;
    if (run.writes || runs_.size() >= quiet_until_) return add_with_care(run);
    append(run);
    return true;
  }
  /// For a caller that has kept the journal from an earlier `add`: whether reads in this period can
  /// still be taken without a test, by `add_read`.
  [[nodiscard]] bool is_quiet(Tick period) const {
    return period_ == period && (is_all_known_ || runs_.size() < quiet_until_);
  }
  [[gnu::always_inline]] void add_read(const Run& run) {
    if (!is_all_known_) append(run);
  }
  /// Whether `add` would take the read and record nothing. Unlike the rest, this needs no lock.
  [[nodiscard]] bool knows(const Run& read, Tick period) const;
  [[nodiscard]] bool is_all_valued() const;
  /// Leaves the journal empty.
  void replay(std::span<Cell> cells);

 private:
  using Words = std::array<std::uint64_t, kWords / 64>;
  /// Of 64 words. These lie together, since a run needs them all and few are in the cache.
  struct alignas(32) Sets {
    std::uint64_t valued = 0;
    std::uint64_t touched = 0;
    std::uint64_t written = 0;
    std::uint64_t contested = 0;  ///< perhaps touched by more than one thread
  };

  /// Field by field, since a copy of the whole would wait for the stores that have just made it.
  [[gnu::always_inline]] void append(const Run& run) {
    Run& last = runs_.emplace_back();
    last.record = run.record;
    last.bounds = run.bounds;
    last.offset = run.offset;
    last.stride = run.stride;
    last.size = run.size;
    last.lanes = run.lanes;
    last.is_resumed = run.is_resumed;
    last.writes = run.writes;
  }
  bool add_with_care(Run run);
  /// Whether the run has a word that is in the set, and one that is not.
  [[nodiscard]] bool meets(const Run& run, std::uint64_t Sets::* set) const;
  [[nodiscard]] bool leaves(const Run& run, std::uint64_t Sets::* set) const;
  /// Whether the same threads have just touched the same words, and nobody else has.
  [[nodiscard]] bool is_repeat(const Run& run) const;
  void mark_reads();
  bool make_room();
  void drop_known_reads();
  void start(const Period& period);

  std::vector<Run> runs_;
  /// Up to this many runs, a read needs no test. It is 0 once the period has written.
  std::uint32_t quiet_until_ = 0;
  std::uint32_t most_runs_ = 0;
  std::uint32_t older_runs_ = 0;  ///< those of earlier periods, which come first
  /// The runs from here on are reads that the sets do not show yet. Most never need to be.
  std::uint32_t marked_runs_ = 0;
  std::uint32_t words_ = 0;
  bool has_writes_ = false;     ///< in this period
  bool is_all_valued_ = false;  ///< when this period began
  bool is_all_known_ = false;   ///< `known_` holds every word, of which none was written
  bool is_in_block_ = false;
  Tick period_ = 0;  ///< its name; 0 once the journal has been replayed
  std::uint64_t newest_cell_ = 0;
  std::array<Sets, kWords / 64> sets_;
  /// Read by two blocks, so that any write races with one of them. Further reads need no record.
  alignas(64) std::array<std::atomic<std::uint64_t>, kWords / 64> known_{};
  std::atomic<Tick> known_in_ = 0;  ///< the period for which that holds, or 0
};

}  // namespace anywarp::check
