// Happens-before for the threads of one block, under the PTX memory model.
//
// Barriers and `__syncwarp` order whole sets of threads, so each leaves one tick: all that its
// members did before it is known to them after it. Fences and atomics pass Knowledge from thread to
// thread, through the address that one writes and the other reads.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "abi/events.h"
#include "check/timeline.h"

namespace anywarp::check {

template <class Visit>
void for_each_lane(std::uint32_t lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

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
  explicit BlockOrder(Timeline& timeline) : timeline_(timeline) {}

  /// For a new block, whose number is the current tick.
  void start(const Job& job);
  [[nodiscard]] std::uint64_t block() const { return block_; }
  /// All that the block did before this tick is ordered before all that it does now.
  [[nodiscard]] Tick last_barrier() const { return last_barrier_; }
  /// The same for one warp.
  [[nodiscard]] Tick last_sync(unsigned warp) const { return warps_[warp].accesses.all; }
  [[nodiscard]] std::uint32_t lanes_of(unsigned warp) const;

  [[nodiscard]] bool has_contacts() const {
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
  /// Of a thread, or of all the block's threads.
  struct Contacts {
    Knowledge known;
    std::array<Knowledge, 2> received;  ///< by the scope that a fence needs to make it known
    std::array<Knowledge, 2> fenced;    ///< by the scope in which a later write passes it on

    void operator|=(const Contacts& other);
  };

  Contacts& contacts(unsigned thread);
  [[nodiscard]] Knowledge common_past(unsigned warp) const;
  [[nodiscard]] Knowledge own_past(unsigned thread) const;

  Timeline& timeline_;
  const Job* job_ = nullptr;
  std::uint64_t block_ = 0;
  Tick last_barrier_ = 0;
  std::vector<Warp> warps_;
  Contacts common_;
  std::vector<Contacts> threads_;  ///< empty if none has any since the last barrier
  std::unordered_map<unsigned, Knowledge> barriers_;
};

}  // namespace anywarp::check
