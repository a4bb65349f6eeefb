// Which accesses by the threads of one block happen before which, under the PTX memory model.
//
// The problem. The textbook answer gives each thread a vector clock with an entry for every other
// thread. A block has up to 1,024 threads and passes barriers all the time, so joining their clocks
// would cost far more than running the kernel.
//
// An example. Thread 5 writes tile[5] at tick 10. The block passes __syncthreads(), which starts
// tick 11, and thread 70 then reads tile[5]. The write is ordered before the read simply because 10
// is less than the tick of the last barrier. No clock was needed.
//
// The method. A barrier or a `__syncwarp` orders a whole set of threads, so only its tick is kept:
// one for the block, and one for each warp. A warp gets a tick for each pair of lanes only when
// some of its lanes meet without the others.
//
// Fences and atomics order single threads, and those do get vector clocks (knowledge.h):
//  1. A fence in the writer notes all that the writer has done and knows.
//  2. Its next atomic or volatile write leaves that note at the address, in a Channel.
//  3. An atomic or volatile read of that address picks the note up.
//  4. A fence in the reader adds the note to what the reader knows.
// A releasing write does the first two steps at once, and an acquiring read the last two.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "abi/events.h"
#include "check/timeline.h"
#include "support/bits.h"

namespace anywarp::check {

using support::for_each_bit;

/// Whether `known` covers an access by that block.
inline bool knows_access(const Knowledge& known, std::uint64_t block, Record access) {
  return access.tick() < known.of(actor::block(block)) ||
         access.tick() < known.of(actor::warp(block, access.warp())) ||
         access.tick() < known.of(actor::thread(block, access.thread()));
}

/// What has been released through one address.
struct Channel {
  Knowledge to_device;
  Knowledge to_block;
  std::uint64_t block = 0;  ///< of the last writer
  Tick written = 0;
};

class BlockOrder {
 public:
  explicit BlockOrder(Ticks& ticks) : ticks_(ticks) {}

  /// For a new block, whose number is the current tick.
  void start(const Job& job);
  [[nodiscard]] std::uint64_t block() const { return block_; }
  /// All that the block did before this tick is ordered before all that it does now.
  [[nodiscard]] Tick last_barrier() const { return last_barrier_; }
  /// The same for one warp.
  [[nodiscard]] Tick last_sync(unsigned warp) const { return warps_[warp].accesses.all; }
  [[nodiscard]] std::uint32_t lanes_of(unsigned warp) const;

  /// Whether fences or atomics have given any thread something that a write might pass on.
  [[nodiscard]] bool has_clocks() const {
    return !threads_.empty() || !common_.fenced[kBlock].empty();
  }

  /// Whether an access happens before what `thread` does now.
  [[nodiscard]] bool orders(const Job& job, std::uint64_t block, Record access, bool is_read,
                            unsigned thread) const;

  void pass_barrier();
  /// For a barrier that not all threads wait at.
  void arrive(unsigned barrier, unsigned warp, std::uint32_t lanes);
  void depart(unsigned barrier, unsigned warp, std::uint32_t lanes);
  void sync_lanes(unsigned warp, std::uint32_t members);
  /// Other collectives order no memory, but each member has finished its reads.
  void meet_lanes(unsigned warp, std::uint32_t members);

  void fence(const abi::Site& fence, unsigned warp, std::uint32_t lanes);
  /// The two halves of an atomic or volatile access.
  void receive(const abi::Site& read, bool acquires, unsigned thread, const Channel& channel);
  /// What the write would pass on, as a channel that nothing else has written.
  Channel sent_by(const abi::Site& write, unsigned thread);
  /// All that happens before what the lanes do now.
  Knowledge snapshot(unsigned warp, std::uint32_t lanes);

 private:
  /// For each lane, the tick before which it knows what each other lane did.
  struct LaneOrder {
    using Row = std::array<Tick, abi::kWarpSize>;
    Tick all = 0;
    std::vector<Row> pairs;  ///< empty until only some lanes meet

    void meet(std::uint32_t members, bool everyone, Tick now);
    [[nodiscard]] Tick bound(unsigned from, unsigned to) const {
      return pairs.empty() ? all : std::max(all, pairs[to][from]);
    }
  };
  struct Warp {
    LaneOrder accesses, reads;
  };
  enum Scope : std::uint8_t { kBlock, kDevice };
  /// The vector clocks of a thread, or those that all the block's threads have in common.
  struct Clocks {
    Knowledge known;                    ///< what happens before the thread's next access
    std::array<Knowledge, 2> received;  ///< by the scope that a fence needs to make it known
    std::array<Knowledge, 2> fenced;    ///< by the scope in which a later write passes it on

    void operator|=(const Clocks& other);
  };

  Clocks& clocks_of(unsigned thread);
  [[nodiscard]] Knowledge common_past(unsigned warp) const;
  [[nodiscard]] Knowledge own_past(unsigned thread) const;

  Ticks& ticks_;
  const Job* job_ = nullptr;
  std::uint64_t block_ = 0;
  Tick last_barrier_ = 0;
  std::vector<Warp> warps_;
  Clocks common_;
  std::vector<Clocks> threads_;  ///< empty if none has any since the last barrier
  std::unordered_map<unsigned, Knowledge> barriers_;
};

}  // namespace anywarp::check
