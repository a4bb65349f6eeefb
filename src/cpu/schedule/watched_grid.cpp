// Runs a grid that a tool watches, and whose blocks never wait for anything outside them.
//
// A thread claims a run of consecutive blocks, since neighbours use the same pages of memory, and
// the checker locks its records by the page.
#include <algorithm>

#include "cpu/observer.h"
#include "cpu/schedule/grid.h"

namespace anywarp::cpu {
namespace {

using namespace std::chrono_literals;

constexpr auto kTimeOfRun = 100us;
constexpr auto kTimeInCompany = 2ms;
/// The observer decides on company between slices, so those without are short.
constexpr auto kTimeAlone = 100us;

class WatchedGrid final : public Grid {
 public:
  using Grid::Grid;

  [[nodiscard]] std::uint64_t demand() const override {
    if (device_.has_failed()) return 0;
    return blocks_ - std::min(blocks_, next_.load(std::memory_order_relaxed));
  }

  [[nodiscard]] bool takes_company() const override { return observer_->takes_company(); }

 private:
  Slice run_blocks(Multiprocessor& multiprocessor) override {
    const Tiers::Turn turn = tiers_.next_turn(place_in_tiers_);
    const unsigned threads = takes_company() ? device_.machine().scheduler.multiprocessors() : 1;
    // This is what may throw, so it comes before the observer's slice.
    prepare(multiprocessor, *turn.code);
    const Clock::time_point start = Clock::now();
    const Clock::time_point end = start + (threads > 1 ? kTimeInCompany : kTimeAlone);
    observer_->start_slice(multiprocessor.index, threads);
    std::uint64_t finished = 0;
    std::uint64_t length = last_length_.load(std::memory_order_relaxed);
    for (Clock::time_point now = start; now < end && demand() > 0;) {
      length = std::min(length, (demand() / (std::uint64_t{2} * threads)) + 1);
      finished += claim_and_call(*multiprocessor.storage, length);
      const Clock::time_point run_start = std::exchange(now, Clock::now());
      length = now - run_start < kTimeOfRun ? 2 * length : (length + 1) / 2;
    }
    observer_->end_slice();
    last_length_.store(length, std::memory_order_relaxed);
    tiers_.report(place_in_tiers_, turn, Clock::now() - start, finished);
    return Slice::kProgressed;
  }

  /// Gives the number of blocks that it has run.
  std::uint64_t claim_and_call(BlockStorage& storage, std::uint64_t length) {
    const std::uint64_t first = next_.fetch_add(length, std::memory_order_relaxed);
    std::uint64_t position = first;
    for (; position < std::min(blocks_, first + length) && !device_.has_failed(); ++position) {
      set_index(storage.context(), observer_->block_at(position));
      call_block(storage);
    }
    return position - first;
  }

  alignas(128) std::atomic<std::uint64_t> next_ = 0;
  std::atomic<std::uint64_t> last_length_ = 1;
};

}  // namespace

std::shared_ptr<Grid> make_watched_grid(Function& function, const LaunchShape& shape,
                                        Tiers& tiers) {
  return std::make_shared<WatchedGrid>(function, shape, tiers);
}

}  // namespace anywarp::cpu
