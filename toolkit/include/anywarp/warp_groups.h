// Tiles, and the cooperative groups inside a warp.
#pragma once

#include "block_groups.h"

namespace cooperative_groups {
namespace details {

/// The `count` lanes that hold the ranks from `first` on.
ANYWARP_DEVICE_INLINE unsigned int lane_range(unsigned int first, unsigned int count) {
  return (count >= 32 ? ~0U : (1U << count) - 1) << first;
}

/// Shuffles a value of any type, a word at a time.
template <class Value, class Shuffle>
ANYWARP_DEVICE_INLINE Value shuffle_words(Value value, Shuffle shuffle) {
  static_assert(__is_trivially_copyable(Value), "only trivially copyable values can be shuffled");
  unsigned int words[(sizeof(Value) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof value);
#pragma unroll
  for (unsigned int& word : words) word = shuffle(word);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof value);
  return value;
}

/// What tiles and coalesced groups share. `Group::ranks_of` turns a set of lanes into one of ranks.
template <class Group>
class warp_group : public thread_group {
 public:
  ANYWARP_DEVICE_INLINE void sync() const { __syncwarp(lanes_); }
  ANYWARP_DEVICE_INLINE unsigned int meta_group_rank() const { return meta_rank_; }
  ANYWARP_DEVICE_INLINE unsigned int meta_group_size() const { return meta_size_; }

  ANYWARP_DEVICE_INLINE int any(int predicate) const { return __any_sync(lanes_, predicate); }
  ANYWARP_DEVICE_INLINE int all(int predicate) const { return __all_sync(lanes_, predicate); }
  ANYWARP_DEVICE_INLINE unsigned int ballot(int predicate) const {
    return ranks(__ballot_sync(lanes_, predicate) & lanes_);
  }
  template <class Value>
  ANYWARP_DEVICE_INLINE unsigned int match_any(Value value) const {
    return ranks(__match_any_sync(lanes_, value));
  }
  template <class Value>
  ANYWARP_DEVICE_INLINE unsigned int match_all(Value value, int& all_equal) const {
    return ranks(__match_all_sync(lanes_, value, &all_equal));
  }

 protected:
  ANYWARP_DEVICE_INLINE warp_group(unsigned int lanes, unsigned int meta_rank,
                                   unsigned int meta_size)
      : thread_group(lanes), meta_rank_(meta_rank), meta_size_(meta_size) {}

 private:
  ANYWARP_DEVICE_INLINE unsigned int ranks(unsigned int lanes) const {
    return static_cast<const Group*>(this)->ranks_of(lanes);
  }

  unsigned int meta_rank_, meta_size_;
};

/// How partitions and collectives reach what users do not see.
struct access {
  template <class Group, class... Arguments>
  static ANYWARP_DEVICE_INLINE Group make(Arguments... arguments) {
    return Group(arguments...);
  }
  static ANYWARP_DEVICE_INLINE unsigned int lanes(const thread_group& group) {
    return group.lanes_;
  }
  static ANYWARP_DEVICE_INLINE bool is_in_warp(const thread_group& group) {
    return group.kind_ == thread_group::kLanes;
  }
};

template <unsigned int kSize>
class small_tile : public warp_group<small_tile<kSize>> {
 public:
  static ANYWARP_DEVICE_INLINE constexpr unsigned int num_threads() { return kSize; }
  static ANYWARP_DEVICE_INLINE constexpr unsigned int size() { return kSize; }
  static ANYWARP_DEVICE_INLINE unsigned int thread_rank() { return lane() % kSize; }

#define ANYWARP_TILE_SHUFFLE(name, Source)                             \
  template <class Value>                                               \
  ANYWARP_DEVICE_INLINE Value name(Value value, Source source) const { \
    return shuffle_words(value, [&](unsigned int word) {               \
      return __##name##_sync(this->lanes_, word, source, kSize);       \
    });                                                                \
  }
  ANYWARP_TILE_SHUFFLE(shfl, int)
  ANYWARP_TILE_SHUFFLE(shfl_up, unsigned int)
  ANYWARP_TILE_SHUFFLE(shfl_down, unsigned int)
  ANYWARP_TILE_SHUFFLE(shfl_xor, unsigned int)
#undef ANYWARP_TILE_SHUFFLE

 protected:
  template <class Parent>
  ANYWARP_DEVICE_INLINE explicit small_tile(const Parent* parent)
      : warp_group<small_tile>(lane_range(first_lane(), kSize), parent->thread_rank() / kSize,
                               (parent->size() + kSize - 1) / kSize) {}

 private:
  static ANYWARP_DEVICE_INLINE unsigned int first_lane() {
    return kSize == 32 ? 0 : lane() / kSize * kSize;
  }
  ANYWARP_DEVICE_INLINE unsigned int ranks_of(unsigned int lanes) const {
    return lanes >> first_lane();
  }

  friend warp_group<small_tile>;
};

template <unsigned int kSize>
class large_tile;

template <unsigned int kSize, bool kIsLarge = (kSize > 32)>
struct tile_base {
  using type = small_tile<kSize>;
};
template <unsigned int kSize>
struct tile_base<kSize, true> {
  using type = large_tile<kSize>;
};

/// The parent of this_thread().
struct lone_thread {
  static ANYWARP_DEVICE_INLINE unsigned int thread_rank() { return 0; }
  static ANYWARP_DEVICE_INLINE unsigned int size() { return 1; }
};

}  // namespace details

template <unsigned int kSize, class Parent = void>
class thread_block_tile;

template <unsigned int kSize>
class thread_block_tile<kSize, void> : public details::tile_base<kSize>::type {
  static_assert(kSize != 0 && (kSize & (kSize - 1)) == 0, "a tile's size is a power of two");

 protected:
  template <class Parent>
  ANYWARP_DEVICE_INLINE explicit thread_block_tile(const Parent* parent)
      : details::tile_base<kSize>::type(parent) {}
};

template <unsigned int kSize, class Parent>
class thread_block_tile : public thread_block_tile<kSize, void> {
  ANYWARP_DEVICE_INLINE explicit thread_block_tile(const Parent* parent)
      : thread_block_tile<kSize, void>(parent) {}

  friend details::access;
};

class coalesced_group : public details::warp_group<coalesced_group> {
 public:
  template <unsigned int kSize>
  ANYWARP_DEVICE_INLINE coalesced_group(const details::small_tile<kSize>& tile)
      : warp_group(details::access::lanes(tile), tile.meta_group_rank(), tile.meta_group_size()) {}

  ANYWARP_DEVICE_INLINE unsigned int num_threads() const { return __popc(lanes_); }
  ANYWARP_DEVICE_INLINE unsigned int size() const { return num_threads(); }
  ANYWARP_DEVICE_INLINE unsigned int thread_rank() const { return details::rank_among(lanes_); }

  template <class Value>
  ANYWARP_DEVICE_INLINE Value shfl(Value value, unsigned int rank) const {
    const unsigned int source = rank == 0 ? __ffs(lanes_) - 1 : __fns(lanes_, 0, rank % size() + 1);
    return details::shuffle_words(
        value, [&](unsigned int word) { return __shfl_sync(lanes_, word, source); });
  }
  template <class Value>
  ANYWARP_DEVICE_INLINE Value shfl_up(Value value, unsigned int delta) const {
    return shfl(value, delta <= thread_rank() ? thread_rank() - delta : thread_rank());
  }
  template <class Value>
  ANYWARP_DEVICE_INLINE Value shfl_down(Value value, unsigned int delta) const {
    return shfl(value, delta < size() - thread_rank() ? thread_rank() + delta : thread_rank());
  }

 private:
  ANYWARP_DEVICE_INLINE coalesced_group(unsigned int lanes, unsigned int meta_rank,
                                        unsigned int meta_size)
      : warp_group(lanes, meta_rank, meta_size) {}

  ANYWARP_DEVICE_INLINE unsigned int ranks_of(unsigned int lanes) const {
    unsigned int ranks = 0;
    for (; lanes != 0; lanes &= lanes - 1) ranks |= 1U << __popc(lanes_ & ((lanes & -lanes) - 1));
    return ranks;
  }

  friend details::warp_group<coalesced_group>;
  friend details::access;
};

ANYWARP_DEVICE_INLINE coalesced_group coalesced_threads() {
  return details::access::make<coalesced_group>(__activemask(), 0, 1);
}

template <unsigned int kSize>
ANYWARP_DEVICE_INLINE thread_block_tile<kSize, thread_block> tiled_partition(
    const thread_block& block) {
  return details::access::make<thread_block_tile<kSize, thread_block>>(&block);
}

template <unsigned int kSize, unsigned int kParentSize, class Grandparent>
ANYWARP_DEVICE_INLINE thread_block_tile<kSize, thread_block_tile<kParentSize, Grandparent>>
tiled_partition(const thread_block_tile<kParentSize, Grandparent>& parent) {
  static_assert(kSize <= kParentSize, "a tile is no larger than its parent");
  return details::access::make<
      thread_block_tile<kSize, thread_block_tile<kParentSize, Grandparent>>>(&parent);
}

ANYWARP_DEVICE_INLINE thread_block_tile<1> this_thread() {
  const details::lone_thread parent{};
  return details::access::make<thread_block_tile<1, details::lone_thread>>(&parent);
}

/// `size` is a power of two, up to 32.
ANYWARP_DEVICE_INLINE coalesced_group tiled_partition(const thread_group& parent,
                                                      unsigned int size) {
  if (size == 0 || size > 32 || (size & (size - 1)) != 0) {
    __assert_fail("a tile's size is a power of two, up to 32", __FILE__, __LINE__,
                  "tiled_partition");
  }
  const auto tile = static_cast<unsigned int>(parent.thread_rank() / size);
  unsigned int lanes = details::access::lanes(parent);
  unsigned int earlier = tile * size;
  if (!details::access::is_in_warp(parent)) {
    lanes = details::lane_range(0, thread_block::size() - thread_block::thread_rank() / 32 * 32);
    earlier = details::lane() / size * size;
  }
  for (; earlier != 0; --earlier) lanes &= lanes - 1;
  unsigned int later = lanes;
  for (unsigned int rank = 0; rank < size; ++rank) later &= later - 1;
  return details::access::make<coalesced_group>(
      lanes & ~later, tile, static_cast<unsigned int>((parent.size() + size - 1) / size));
}

ANYWARP_DEVICE_INLINE coalesced_group binary_partition(const coalesced_group& parent,
                                                       bool predicate) {
  const unsigned int lanes = details::access::lanes(parent);
  const unsigned int chosen = __ballot_sync(lanes, predicate) & lanes;
  if (chosen == 0 || chosen == lanes) return details::access::make<coalesced_group>(lanes, 0, 1);
  return details::access::make<coalesced_group>(predicate ? chosen : lanes & ~chosen, predicate, 2);
}

#if !defined(__CUDA_ARCH__) || ANYWARP_ARCH >= 700
template <class Label>
ANYWARP_DEVICE_INLINE coalesced_group labeled_partition(const coalesced_group& parent,
                                                        Label label) {
  const unsigned int all = details::access::lanes(parent);
  const unsigned int lanes = __match_any_sync(all, (unsigned long long)label);
  const unsigned int leaders = __ballot_sync(all, details::rank_among(lanes) == 0) & all;
  return details::access::make<coalesced_group>(lanes, __popc(leaders & ((lanes & -lanes) - 1)),
                                                __popc(leaders));
}
#endif

}  // namespace cooperative_groups
