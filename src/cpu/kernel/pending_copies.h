// A block's cp.async copies that have started and are not yet made. See abi/pending_copies.h.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "abi/block.h"

namespace anywarp::cpu {

/// The arrays that these take have an element for each lane up to the last in `lanes`.
class PendingCopies {
 public:
  using Lanes = std::uint32_t;

  static PendingCopies& of(const abi::BlockContext& block) {
    return *static_cast<PendingCopies*>(block.pending_copies);
  }

  void start(unsigned gang, Lanes lanes, unsigned size, std::byte* const* to,
             const std::byte* const* from, const std::uint64_t* given, const void* instruction);
  void commit(unsigned gang, Lanes lanes);
  void await(unsigned gang, Lanes lanes, unsigned groups_left);
  void tie(unsigned gang, Lanes lanes, const std::uint64_t* barriers);
  void pass(Lanes lanes, const std::uint64_t* barriers);

  /// After a fault: the instruction that started the copy which was being made, or null.
  [[nodiscard]] const void* start_of_copy_in_hand() const { return in_hand_; }
  /// Forgets what a block that failed has left.
  void clear();

 private:
  template <class T>
  using ByLane = std::array<T, abi::kWarpSize>;

  /// The copies that one instruction started in one gang.
  struct Batch {
    Lanes lanes;    ///< those that are still to be made
    Lanes partial;  ///< those that read less than the size
    unsigned size;
    std::uint64_t number;  ///< counts the block's batches
    const void* instruction;
    ByLane<std::byte*> to;
    ByLane<const std::byte*> from;
    ByLane<std::uint32_t> group;
    ByLane<std::uint8_t> given;  ///< of the partial lanes
  };
  struct Queue {
    std::vector<std::unique_ptr<Batch>> batches;  ///< oldest first
    ByLane<std::uint32_t> open_group{};
  };
  /// These lanes' batches before number `end` are due when a thread passes the barrier.
  struct Tie {
    std::uint64_t barrier;
    unsigned gang;
    Lanes lanes;
    std::uint64_t end;
  };

  Queue& queue_of(unsigned gang);
  void make(Batch& batch, Lanes lanes);
  void recycle(Queue& queue);

  std::vector<Queue> queues_;  ///< by gang
  std::vector<Tie> ties_;
  std::vector<std::unique_ptr<Batch>> spares_;
  std::uint64_t started_ = 0;
  std::uint64_t unfinished_ = 0;
  const void* in_hand_ = nullptr;
};

}  // namespace anywarp::cpu
