#include "check/journal.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "abi/block.h"

namespace anywarp::check {
namespace {

/// Whether `test(index, bits)` holds for any of the parts of a set of words that the run touches.
template <class Test>
[[gnu::always_inline]] inline bool any_part(const Run& run, Test test) {
  constexpr std::uint64_t kAll = ~std::uint64_t{0};
  if (run.stride > std::max<unsigned>(run.size, 4)) {
    const std::uint64_t bits = (1U << (run.size + 3) / 4) - 1;
    for (unsigned lane = 0; lane < run.lanes; ++lane) {
      const unsigned word = (run.offset + (lane * run.stride)) / 4;
      if (test(word / 64, bits << word % 64)) return true;
    }
    return false;
  }
  const unsigned first = run.offset / 4;
  const unsigned last = (run.offset + ((run.lanes - 1) * run.stride) + run.size - 1) / 4;
  std::uint64_t bits = kAll << first % 64;
  for (unsigned index = first / 64; index < last / 64; ++index, bits = kAll) {
    if (test(index, bits)) return true;
  }
  return test(last / 64, bits & kAll >> (63 - (last % 64)));
}

template <class Words>
bool is_within(const Run& run, const Words& words) {
  return !any_part(run,
                   [&](unsigned index, std::uint64_t bits) { return (~words[index] & bits) != 0; });
}

bool is_full(std::uint64_t bits) { return ~bits == 0; }

Bounds bounds_of(const Run& run) {
  const auto bits = [&](std::uint32_t low) {
    const Tick now = run.record.tick();
    return (now - std::min<Tick>(now, static_cast<std::uint32_t>(now - low))) << Record::kTickShift;
  };
  return {bits(run.bounds[0]), bits(run.bounds[1]), bits(run.bounds[2]), bits(run.bounds[3])};
}

}  // namespace

[[gnu::always_inline]] inline bool Journal::meets(const Run& run, std::uint64_t Sets::* set) const {
  return any_part(
      run, [&](unsigned index, std::uint64_t bits) { return (sets_[index].*set & bits) != 0; });
}

[[gnu::always_inline]] inline bool Journal::leaves(const Run& run,
                                                   std::uint64_t Sets::* set) const {
  return any_part(
      run, [&](unsigned index, std::uint64_t bits) { return (~(sets_[index].*set) & bits) != 0; });
}

bool Journal::open(std::span<const Cell> cells, std::size_t words, const Period& period) {
  newest_cell_ = 0;
  words_ = words;
  is_all_valued_ = false;
  for (Sets& sets : sets_) sets.valued = ~std::uint64_t{0};
  for (std::size_t word = 0; const Cell& cell : cells) {
    // A split cell looks newer than any period.
    newest_cell_ =
        std::max({newest_cell_, cell.write.bits, cell.others[0].bits, cell.others[1].bits});
    if (Record{newest_cell_}.tick() >= period.past) return false;
    if (cell.write.bytes() != Record::kAllBytes)
      sets_[word / 64].valued &= ~(std::uint64_t{1} << word % 64);
    ++word;
  }
  if (cells.size() == 1 && (sets_[0].valued & 1) == 0) {
    for (Sets& sets : std::span(sets_).first(words / 64)) sets.valued = 0;
    if (words % 64 != 0) sets_[words / 64].valued = ~std::uint64_t{0} << words % 64;
  }
  runs_.clear();
  runs_.reserve(2 * words / abi::kWarpSize);
  start(period);
  return true;
}

bool Journal::renew(const Period& period) {
  if ((runs_.empty() ? Record{newest_cell_} : runs_.back().record).tick() >= period.past)
    return false;
  if (period.is_in_block) {
    runs_.clear();
  } else if (older_runs_ > 0) {
    // As in a cell, a write takes the place of what it follows, and a read that of a read.
    mark_reads();
    const auto end = runs_.begin() + static_cast<std::ptrdiff_t>(older_runs_);
    const auto is_replaced = [&](const Run& run) {
      return !leaves(run, run.writes ? &Sets::written : &Sets::touched);
    };
    runs_.erase(std::remove_if(runs_.begin(), end, is_replaced), end);
  }
  start(period);
  return true;
}

void Journal::start(const Period& period) {
  // A block has few pages, and forgets their runs at each barrier.
  constexpr std::size_t kMostRunsInBlock = 1 << 15;
  constexpr std::size_t kRunsAtFirst = 256;
  most_runs_ = period.is_in_block ? kMostRunsInBlock : runs_.size() + kRunsAtFirst;
  older_runs_ = marked_runs_ = runs_.size();
  period_ = period.name;
  is_in_block_ = period.is_in_block;
  has_writes_ = is_all_known_ = false;
  known_in_.store(0, std::memory_order_relaxed);
  is_all_valued_ = is_all_valued_ || is_all_valued();
  quiet_until_ = is_all_valued_ ? most_runs_ : 0;
  for (Sets& sets : sets_) sets.touched = sets.written = sets.contested = 0;
}

bool Journal::is_all_valued() const { return std::ranges::all_of(sets_, is_full, &Sets::valued); }

void Journal::mark_reads() {
  for (; marked_runs_ < runs_.size(); ++marked_runs_) {
    const Run& read = runs_[marked_runs_];
    const bool lanes_share_words = read.lanes > 1 && read.stride < 4;
    any_part(read, [&](unsigned index, std::uint64_t bits) {
      sets_[index].contested |= lanes_share_words ? bits : sets_[index].touched & bits;
      sets_[index].touched |= bits;
      return false;
    });
  }
}

bool Journal::is_repeat(const Run& run) const {
  constexpr std::size_t kMaxDistance = 32;
  const auto is_twin = [&](const Run& earlier) {
    return earlier.offset == run.offset && earlier.stride == run.stride &&
           earlier.size == run.size && earlier.lanes == run.lanes &&
           earlier.record.thread() == run.record.thread() && earlier.bounds[1] == run.bounds[1];
  };
  return !meets(run, &Sets::contested) &&
         std::ranges::any_of(runs_ | std::views::drop(older_runs_) | std::views::reverse |
                                 std::views::take(kMaxDistance),
                             is_twin);
}

bool Journal::knows(const Run& read, Tick period) const {
  return known_in_ == period && is_within(read, known_);
}

/// Those of words that two other blocks have read.
void Journal::drop_known_reads() {
  mark_reads();
  const auto turn_of = [](const Run& run) { return run.bounds[1]; };
  const std::span newer = std::span(runs_).subspan(older_runs_);
  // Blocks that run side by side have mixed their runs, which have only reads in common.
  if (!std::ranges::is_sorted(newer, {}, turn_of)) std::ranges::stable_sort(newer, {}, turn_of);
  Words once{};
  Words now{};
  Words known{};
  for (std::size_t word = words_; word < kWords; ++word)
    known[word / 64] |= std::uint64_t{1} << word % 64;
  std::uint32_t turn = 0;
  std::size_t kept = older_runs_;
  for (const Run& run : newer) {
    if (std::exchange(turn, turn_of(run)) != turn_of(run)) {
      for (std::size_t index = 0; index < now.size(); ++index) {
        known[index] |= once[index] & now[index];
        once[index] |= std::exchange(now[index], 0);
      }
    }
    if (!run.writes && is_within(run, known)) continue;
    runs_[kept++] = run;
    if (run.is_resumed) continue;  // or one block would count twice
    any_part(run, [&](unsigned index, std::uint64_t bits) {
      now[index] |= bits;
      return false;
    });
  }
  if (kept != runs_.size()) {
    std::ranges::copy(known, known_.begin());
    known_in_ = period_;
  }
  runs_.resize(kept);
  marked_runs_ = kept;
  is_all_known_ = !has_writes_ && is_all_valued_ && std::ranges::all_of(known, is_full);
}

bool Journal::make_room() {
  constexpr std::size_t kMostRuns = 2048;
  if (most_runs_ >= kMostRuns) return false;
  if (!is_in_block_) drop_known_reads();
  most_runs_ = std::max<std::size_t>(most_runs_, 2 * runs_.size());
  quiet_until_ = is_all_valued_ && !has_writes_ && known_in_ == 0 ? most_runs_ : 0;
  return true;
}

bool Journal::add_with_care(Run run) {
  if (runs_.size() >= most_runs_ && !make_room()) return false;
  if (!run.writes) {
    if (!is_all_valued_ && leaves(run, &Sets::valued)) return false;
    if (!has_writes_ || !meets(run, &Sets::written)) {
      if (!knows(run, period_)) append(run);
      return true;
    }
  }
  mark_reads();
  if (meets(run, &Sets::touched) && !is_repeat(run)) return false;
  if (run.writes) {
    has_writes_ = true;
    quiet_until_ = 0;
    any_part(run, [&](unsigned index, std::uint64_t bits) {
      sets_[index].touched |= bits;
      sets_[index].written |= bits;
      sets_[index].valued |= bits;
      return false;
    });
  }
  append(run);
  ++marked_runs_;
  return true;
}

void Journal::replay(std::span<Cell> cells) {
  // The writes that gave these values may have been forgotten.
  for (std::size_t word = 0; word < cells.size(); ++word) {
    if ((sets_[word / 64].valued >> word % 64 & 1) != 0)
      cells[word].write.bits |= Record::kAllBytes;
  }
  for (const Run& run : runs_) {
    const Bounds bounds = bounds_of(run);
    Record record = run.record;
    for (unsigned lane = 0; lane < run.lanes; ++lane, record.bits += 1U << Record::kThreadShift) {
      const unsigned offset = run.offset + (lane * run.stride);
      const Record access = record.with_bytes(run.size >= 4 ? Record::kAllBytes
                                                            : ((1U << run.size) - 1) << offset % 4);
      for (Cell& cell : cells.subspan(offset / 4, (run.size + 3) / 4)) {
        if (run.writes) {
          cell = {.write = access};
        } else {
          bounds.note_read(cell, access);
        }
      }
    }
  }
  runs_ = std::vector<Run>();
  period_ = 0;
  known_in_ = 0;
}

}  // namespace anywarp::check
