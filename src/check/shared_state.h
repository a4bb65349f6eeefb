// What the checks of all blocks and copies share. One lock guards it, which a block holds while it
// runs, alone or in company.
#pragma once

#include <atomic>
#include <chrono>
#include <set>
#include <unordered_map>

#include "check/block_order.h"
#include "check/regions.h"
#include "check/reports.h"
#include "check/state_lock.h"
#include "check/timeline.h"

namespace anywarp::check {

class BlockChecker;

/// On both sides of each __shared__, __constant__ and __device__ variable.
constexpr std::size_t kVariableGap = 64 << 10;

using Channels = std::unordered_map<std::uint64_t, Channel>;

struct SharedState {
  explicit SharedState(const std::string& folder) : reports(folder, sites) {}

  StateLock mutex;
  Regions regions;
  Timeline timeline;
  SiteTable sites;
  Reports reports;

  Channels channels;  ///< by address, outside shared memory
  Tick last_release = 0;

  std::set<Tick> live_blocks;  ///< their starts, and those of leases
  /// The block that this thread is running.
  static inline thread_local BlockChecker* running = nullptr;
  bool has_failed = false;

  /// Whether anything has happened that a polling thread might be waiting for.
  std::atomic<bool> has_progressed = false;
  std::chrono::steady_clock::duration stalled_for{};
  std::atomic<unsigned> calls = 0;  ///< of the API, now

  /// Many threads may call it, so it writes only what is news.
  void note_progress() {
    if (!has_progressed.load(std::memory_order_relaxed))
      has_progressed.store(true, std::memory_order_relaxed);
  }
  [[nodiscard]] Tick oldest_live_block() const {
    return live_blocks.empty() ? timeline.now() : *live_blocks.begin();
  }
  void start_turn(Turn turn) { timeline.start_turn(std::move(turn), oldest_live_block()); }
};

}  // namespace anywarp::check
