// Runs a grid whose blocks may poll memory that another block, another kernel or the host writes.
//
// A worker that ran such a block to its end might never get there. With one worker, this kernel
// would hang in block 0, because block 1 would never start:
//
//     if (blockIdx.x == 0) while (*flag == 0) {}  else *flag = 1;
//
// Instead the compiled block returns kYielded when all that it does is poll, and can be called
// again to go on. The residency is how many blocks may have started and not finished.
//
// Blocks start one at a time, in strictly ascending order, so that none lies claimed behind one
// that waits for it. A block that yields is parked with its storage. Threads then take turns
// between starting a block and continuing the one parked longest, and start none while the grid's
// residency is full.
//
// The residency begins at what the occupancy API reports. Many programs never ask, and count on the
// far larger one of a real GPU, so it grows towards that while no block finishes.
#include <algorithm>
#include <deque>
#include <thread>

#include "cpu/schedule/grid.h"
#include "support/internal_error.h"

namespace anywarp::cpu {
namespace {

using namespace std::chrono_literals;

constexpr int kStepsPerSlice = 64;
constexpr std::uint64_t kRealGpuMultiprocessors = 144;
/// How long no block may finish before the residency doubles.
constexpr auto kStallTime = 2ms;
/// How often a thread that only polls lets others have its core.
constexpr auto kYieldInterval = 250us;

class YieldingGrid final : public Grid {
 public:
  YieldingGrid(Function& function, const LaunchShape& shape, Tiers& tiers)
      : Grid(function, shape, tiers) {
    // At least one: the kernel's attributes may have changed since the shape was checked.
    const std::uint64_t per_multiprocessor =
        std::max(1U, function.resident_blocks(shape.block.threads(), shape.dynamic_shared_bytes));
    residency_ = per_multiprocessor * device_.multiprocessors();
    max_residency_ = std::max(residency_.load(), per_multiprocessor * kRealGpuMultiprocessors);
  }

  [[nodiscard]] std::uint64_t demand() const override {
    if (device_.has_failed()) return 0;
    return parked_count_ + (blocks_ - std::min(blocks_, next_.load()));
  }

 private:
  using Storage = std::unique_ptr<BlockStorage>;

  Slice run_blocks(Multiprocessor& multiprocessor) override {
    const Tiers::Turn turn = tiers_.next_turn(place_in_tiers_);
    const Clock::time_point start = Clock::now();
    bool yielded = false;
    unsigned finished = 0;
    bool prefer_parked = true;
    for (int step = 0; step < kStepsPerSlice && !device_.has_failed(); ++step) {
      Storage parked = prefer_parked ? unpark() : nullptr;
      std::optional<abi::BlockStatus> status;
      if (parked == nullptr) status = start_block(multiprocessor, *turn.code);
      if (parked == nullptr && !status) parked = unpark();
      prefer_parked = parked == nullptr;
      if (parked != nullptr) status = continue_block(std::move(parked));
      if (!status) break;
      yielded |= status == abi::BlockStatus::kYielded;
      finished += status != abi::BlockStatus::kYielded ? 1 : 0;
      // One parked block that could finish may have freed the next.
      prefer_parked |= status == abi::BlockStatus::kDone;
    }
    tiers_.report(place_in_tiers_, turn, Clock::now() - start, finished);
    note_progress(finished != 0);
    return yielded ? Slice::kPolling : Slice::kProgressed;
  }

  /// Nothing if no block may start now.
  std::optional<abi::BlockStatus> start_block(Multiprocessor& multiprocessor,
                                              const jit::KernelCode& code) {
    if (suspended_ >= residency_ || next_.load(std::memory_order_relaxed) >= blocks_) {
      return std::nullopt;
    }
    abi::BlockContext& block = prepare(multiprocessor, code);
    const std::uint64_t index = next_++;
    if (index >= blocks_) return std::nullopt;
    set_index(block, index);
    const abi::BlockStatus status = call_block(*multiprocessor.storage);
    if (status == abi::BlockStatus::kYielded) {
      block.resuming = 1;
      ++suspended_;
      park(std::move(multiprocessor.storage));
    }
    return status;
  }

  abi::BlockStatus continue_block(Storage storage) {
    support::ensure(storage->context().resuming != 0 && suspended_ > 0,
                    "only a block that has yielded is continued");
    const abi::BlockStatus status = call_block(*storage);
    if (status == abi::BlockStatus::kYielded) {
      park(std::move(storage));
    } else {
      --suspended_;
      device_.spare_storage().give(std::move(storage));
    }
    return status;
  }

  void park(Storage storage) {
    const std::scoped_lock lock(mutex_);
    parked_.push_back(std::move(storage));
    parked_count_ = parked_.size();
  }

  Storage unpark() {
    if (parked_count_ == 0) return nullptr;
    const std::scoped_lock lock(mutex_);
    if (parked_.empty()) return nullptr;
    Storage storage = std::move(parked_.front());
    parked_.pop_front();
    parked_count_ = parked_.size();
    return storage;
  }

  void note_progress(bool finished) {
    const Clock::time_point now = Clock::now();
    if (finished || stalled_since_.load() == Clock::time_point{}) {
      stalled_since_ = now;
      return;
    }
    const Clock::duration stalled = now - stalled_since_.load();
    if (stalled > kStallTime && suspended_ >= residency_ && residency_ < max_residency_) {
      residency_ = std::min(2 * residency_, max_residency_);
      stalled_since_ = now;
    }
    thread_local Clock::time_point last_yield;
    if (stalled > kYieldInterval && now - last_yield > kYieldInterval) {
      std::this_thread::yield();
      last_yield = Clock::now();
    }
  }

  std::atomic<std::uint64_t> next_ = 0;
  /// Blocks that have yielded and not finished, whether parked or being continued.
  std::atomic<std::uint64_t> suspended_ = 0;
  std::atomic<std::uint64_t> residency_;
  std::uint64_t max_residency_;
  std::atomic<Clock::time_point> stalled_since_;

  std::mutex mutex_;
  std::deque<Storage> parked_;
  std::atomic<std::uint64_t> parked_count_ = 0;
};

}  // namespace

std::shared_ptr<Grid> make_yielding_grid(Function& function, const LaunchShape& shape,
                                         Tiers& tiers) {
  return std::make_shared<YieldingGrid>(function, shape, tiers);
}

}  // namespace anywarp::cpu
