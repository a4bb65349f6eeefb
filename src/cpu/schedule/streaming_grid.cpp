// Runs a grid whose blocks never wait for anything outside them.
//
// A thread claims a run of consecutive blocks and calls them back to back in the same storage, so a
// block costs one call and one store. Runs grow until they last long enough to hide the claim and
// to let the prefetcher stream, and shrink towards the end so that all threads finish together.
#include <algorithm>
#include <cmath>

#include "cpu/schedule/grid.h"

namespace anywarp::cpu {
namespace {

using namespace std::chrono_literals;

constexpr auto kRunTime = 100us;
/// Claims pass a cache line from core to core, one at a time, so they must be rare however short
/// the grid is. This is the least time that a run should take, for each thread that there is.
constexpr auto kTimeOfClaim = 300ns;
/// What one more thread adds to a grid's time, by coming and going.
constexpr auto kTimeToJoin = 2us;
constexpr auto kSliceTime = 2ms;
constexpr auto kSliceTimeInDuel = 200us;
/// Cheap blocks may be followed by dear ones, so a run is at most this fraction of a thread's
/// share. Where that would be shorter than kTimeOfClaim asks, it may be up to four times as long.
constexpr std::uint64_t kMinRunsPerThread = 16;

class StreamingGrid final : public Grid {
 public:
  using Grid::Grid;

  [[nodiscard]] std::uint64_t demand() const override {
    if (device_.has_failed()) return 0;
    return blocks_ - std::min(blocks_, next_.load(std::memory_order_relaxed));
  }

  /// With n threads, the grid takes its work / n, and kTimeToJoin * n besides.
  unsigned plan_crew() override {
    const auto work = tiers_.time_of_block() * static_cast<double>(blocks_);
    if (work.count() == 0) return kAnyCrew;
    const double best = std::round(std::sqrt(work / kTimeToJoin));
    crew_ = static_cast<unsigned>(std::clamp<double>(best, 1, crew_));
    first_length_ = std::max(1.0, crew_ * kTimeOfClaim / tiers_.time_of_block());
    return crew_ < blocks_ ? crew_ : kAnyCrew;
  }

 private:
  struct Done {
    Clock::duration time{};
    std::uint64_t blocks = 0;
    bool has_first_block = false;
  };

  Slice run_blocks(Multiprocessor& multiprocessor) override {
    const Tiers::Turn turn = tiers_.next_turn(place_in_tiers_);
    abi::BlockContext& block = prepare(multiprocessor, *turn.code);
    Done done;
    bool deadlocked = false;
    if (const auto fault = os::guarded([&] { deadlocked = !claim_and_call(block, turn, done); })) {
      report_fault(block, *fault);
    } else if (deadlocked) {
      report_deadlock(block);
    } else {
      check_shared_margin(*multiprocessor.storage);
      progress.add_blocks(done.blocks);
      tiers_.report(place_in_tiers_, turn, done.time, done.blocks);
      // One thread's word is enough, and more would fight over the cache line.
      if (done.has_first_block) tiers_.note_time_of_block(done.time, done.blocks);
    }
    return Slice::kProgressed;
  }

  /// False if a block deadlocked.
  bool claim_and_call(abi::BlockContext& block, const Tiers::Turn& turn, Done& done) {
    const std::uint64_t threads = device_.multiprocessors();
    const std::uint64_t longest = blocks_ / (threads * kMinRunsPerThread) + 1;
    const Clock::time_point slice_start = Clock::now();
    Clock::time_point run_start = slice_start;
    std::uint64_t length = last_length_.load(std::memory_order_relaxed);
    std::uint64_t shortest = std::min(first_length_, 4 * longest);
    while (const std::uint64_t remaining = demand()) {
      const std::uint64_t fair = std::min(longest, remaining / (2 * threads) + 1);
      length = std::max(shortest, std::clamp<std::uint64_t>(length, 1, fair));
      const std::uint64_t first = next_.fetch_add(length, std::memory_order_relaxed);
      if (first >= blocks_) break;
      const std::uint64_t count = std::min(length, blocks_ - first);
      if (!call(turn.code->run, block, first, count)) return false;

      const Clock::time_point now = Clock::now();
      const Clock::duration took = now - run_start;
      done = {now - slice_start, done.blocks + count, done.has_first_block || first == 0};
      shortest = std::min<std::uint64_t>(4 * longest, count * crew_ * kTimeOfClaim / (took + 1ns));
      if (took < kRunTime / 8) {
        length *= 8;
      } else if (took < kRunTime) {
        length *= 2;
      } else if (took > 4 * kRunTime) {
        length /= 2;
      }
      if (done.time > (turn.side ? kSliceTimeInDuel : kSliceTime)) {
        last_length_.store(length, std::memory_order_relaxed);
        break;
      }
      run_start = now;
    }
    return true;
  }

  bool call(abi::BlockFunction kernel, abi::BlockContext& block, std::uint64_t first,
            std::uint64_t count) const {
    auto& [x, y, z] = block.block_index;
    set_index(block, first);
    for (;;) {
      const auto row_end =
          static_cast<std::uint32_t>(std::min<std::uint64_t>(block.grid_size[0], x + count));
      count -= row_end - x;
      for (std::uint32_t column = x; column < row_end; ++column) {
        x = column;
        if (kernel(&block) != abi::BlockStatus::kDone) [[unlikely]]
          return false;
      }
      if (count == 0) return true;
      x = 0;
      if (++y == block.grid_size[1]) {
        y = 0;
        ++z;
      }
    }
  }

  unsigned crew_ = device_.multiprocessors();
  std::uint64_t first_length_ = 1;
  /// The threads write these, and only read all the rest.
  alignas(128) std::atomic<std::uint64_t> next_ = 0;
  std::atomic<std::uint64_t> last_length_ = 1;
};

}  // namespace

std::shared_ptr<Grid> make_streaming_grid(Function& function, const LaunchShape& shape,
                                          Tiers& tiers) {
  return std::make_shared<StreamingGrid>(function, shape, tiers);
}

}  // namespace anywarp::cpu
