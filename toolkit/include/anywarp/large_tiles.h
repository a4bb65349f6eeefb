// Tiles of several warps. They meet in 256 bytes of static shared memory.
#pragma once

#include "warp_groups.h"

namespace cooperative_groups {

/// Programs for older GPUs lend this to this_thread_block. Tiles here bring their own memory.
template <unsigned int kMaxBlockSize = 1024>
struct block_tile_memory {};

template <unsigned int kMaxBlockSize>
ANYWARP_DEVICE_INLINE thread_block this_thread_block(block_tile_memory<kMaxBlockSize>&) {
  return {};
}

namespace details {

struct tile_memory {
  unsigned int arrivals[32];  ///< the tiles of each size have a range of their own
  unsigned int words[32];     ///< by warp
};

__device__ inline tile_memory& shared_by_tiles() {
  __shared__ tile_memory memory;
  return memory;
}

template <unsigned int kSize>
class large_tile : public thread_group {
  static_assert(kSize <= 1024, "a tile is no larger than a block");

 public:
  static constexpr unsigned int kWarps = kSize / 32;

  static ANYWARP_DEVICE_INLINE constexpr unsigned int num_threads() { return kSize; }
  static ANYWARP_DEVICE_INLINE constexpr unsigned int size() { return kSize; }
  static ANYWARP_DEVICE_INLINE unsigned int thread_rank() {
    return thread_block::thread_rank() % kSize;
  }
  ANYWARP_DEVICE_INLINE unsigned int meta_group_rank() const { return meta_rank_; }
  ANYWARP_DEVICE_INLINE unsigned int meta_group_size() const { return meta_size_; }
  ANYWARP_DEVICE_INLINE void sync() const { sync_warps(arrivals(), kWarps); }

  /// All threads name the same rank.
  template <class Value>
  ANYWARP_DEVICE_INLINE Value shfl(Value value, unsigned int rank) const {
    return exchange(value, rank % 32, rank / 32);
  }
  ANYWARP_DEVICE_INLINE int any(int predicate) const {
    return __any_sync(~0U, exchange(__any_sync(~0U, predicate), 0, lane()));
  }
  ANYWARP_DEVICE_INLINE int all(int predicate) const { return !any(!predicate); }

  /// The value in lane `from_lane` of the warp `from_warp`, which each thread chooses for itself.
  template <class Value>
  ANYWARP_DEVICE_INLINE Value exchange(Value value, unsigned int from_lane,
                                       unsigned int from_warp) const {
    const unsigned int warp = thread_block::thread_rank() / 32;
    unsigned int* const words = shared_by_tiles().words;
    return shuffle_words(value, [&](unsigned int word) {
      if (lane() == from_lane) words[warp] = word;
      sync();
      word = words[warp / kWarps * kWarps + from_warp % kWarps];
      sync();
      return word;
    });
  }

 protected:
  template <class Parent>
  ANYWARP_DEVICE_INLINE explicit large_tile(const Parent* parent)
      : thread_group(kSize, arrivals()),
        meta_rank_(parent->thread_rank() / kSize),
        meta_size_((parent->size() + kSize - 1) / kSize) {
    // A parent tile of this size has the same counter, and is using it.
    if (__is_base_of(large_tile, Parent)) return;
    parent->sync();
    if (thread_rank() == 0) *arrivals() = 0;
    parent->sync();
  }

 private:
  static ANYWARP_DEVICE_INLINE unsigned int* arrivals() {
    return &shared_by_tiles().arrivals[(1024 + thread_block::thread_rank()) / kSize];
  }

  unsigned int meta_rank_, meta_size_;
};

}  // namespace details
}  // namespace cooperative_groups
