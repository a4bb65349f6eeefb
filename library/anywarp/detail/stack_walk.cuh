// The second half of bracket matching: the top of the stack at every element.
//
// Within a tile, the stack is a chain of words, each with a mask of the openers that it still has
// on the stack. A thread finds where its word's chain starts, and follows it down as its closers
// pop. Then warps go through the elements in order, so that their results are written together.
#pragma once

#include "stack_tiles.cuh"

namespace anywarp::detail {

/// What the visitor learns of an element. A position is -1 where the stack is empty.
struct stack_state {
  [[nodiscard]] __device__ int64_t parent() const { return opens ? top_before : top_after; }

  bool opens;
  bool closes;
  int64_t top_before;
  int64_t top_after;
  int64_t depth;  // of the stack below the element, which for a closer is that of its opener
};

/// The lowest `count` of a mask's bits.
__device__ inline unsigned keep_lowest(unsigned mask, int count) {
  int width = 0;
#pragma unroll
  for (int step = kWarp / 2; step > 0; step /= 2) {
    if (__popc(mask & low_bits(width + step)) < count) width += step;
  }
  return mask & low_bits(width + 1);
}

/// Lives in shared memory. A top is a slot of the tile, or if it is negative, the height of an
/// entry from before the tile, counted from the height at which the tile starts.
class tile_stack {
 public:
  struct alignas(16) word_start {
    unsigned openers;
    unsigned closers;
    unsigned popping;  // the closers that found something to close
    short top;
    short depth;  // less the depth at the start of the tile
  };

  /// For the whole block. `inherited` is the stack's depth at the start, or enough of it.
  __device__ void build(const bracket_word& word, int inherited) {
    const int self = thread_in_block();
    const stack_effect<int> own = word.effect();
    stack_effect<int> before;
    block_scan<stack_effect<int>>(scan_storage_)
        .ExclusiveScan(own, before, stack_effect<int>{}, join_effects{});
    const int lowest = before.height() - own.pops;
    left_open_[self] = word.left_open;
    find_minimums(lowest);
    link below = find_top(before.height());
    links_[self] = find_top(lowest);
    __syncthreads();

    int height = before.height();
    const auto top_below = [&] {
      return below.openers != 0 ? below.word * kWarp + highest_bit(below.openers) : height - 1;
    };
    word_start start{word.openers, word.closers, word.closers, static_cast<short>(top_below()),
                     static_cast<short>(before.pushes - min(before.pops, inherited))};
    unsigned unclosed = word.openers;
    for (unsigned rest = word.closers; rest != 0; rest &= rest - 1) {
      const int bit = lowest_bit(rest);
      unsigned open = unclosed & (rest - 1) & ~rest;
      if (open != 0) {
        const unsigned closed = 1U << highest_bit(open);
        unclosed ^= closed;
        open ^= closed;
      } else if (--height; below.openers != 0) {
        below.openers ^= 1U << highest_bit(below.openers);
        if (below.openers == 0) below = links_[below.word];
      } else if (height < -inherited) {
        start.popping ^= 1U << bit;
      }
      after_closer_[self][bit] =
          static_cast<short>(open != 0 ? self * kWarp + highest_bit(open) : top_below());
    }
    starts_[self] = start;
    __syncwarp();
  }

  /// These two are for the warp whose thread took the word.
  [[nodiscard]] __device__ word_start start(int word) const { return starts_[word]; }
  [[nodiscard]] __device__ int top_after(int word, const word_start& start, int bit) const {
    const unsigned brackets = (start.openers | start.closers) & low_bits(bit + 1);
    if (brackets == 0) return start.top;
    const int last = highest_bit(brackets);
    return has_bit(start.openers, last) ? word * kWarp + last : after_closer_[word][last];
  }

 private:
  static constexpr int kLevels = 8;
  static_assert(1 << kLevels == kThreads);

  /// With no openers, the chain leaves the tile.
  struct alignas(8) link {
    int word;
    unsigned openers;
  };

  __device__ void find_minimums(int lowest) {
    const int self = thread_in_block();
#pragma unroll
    for (int level = 0; level < kLevels; ++level) {
      minimums_[level][self] = static_cast<short>(lowest);
      __syncthreads();
      if (self >= 1 << level) lowest = min(lowest, int{minimums_[level][self - (1 << level)]});
    }
  }

  /// The stack before this thread's word, cut down to a height.
  [[nodiscard]] __device__ link find_top(int height) const {
    int word = thread_in_block() - 1;
#pragma unroll
    for (int level = kLevels - 1; level >= 0; --level) {
      if (word >= 0 && minimums_[level][word] >= height) word -= 1 << level;
    }
    if (word < 0) return {0, 0};
    return {word, keep_lowest(left_open_[word], height - minimums_[0][word])};
  }

  word_start starts_[kThreads];
  link links_[kThreads];
  unsigned left_open_[kThreads];
  short minimums_[kLevels][kThreads];        // over the 2^level words that end here
  short after_closer_[kThreads][kWarp + 2];  // padded against bank conflicts
  block_scan<stack_effect<int>>::TempStorage scan_storage_;
};

template <class Visit>
__global__ void __launch_bounds__(kThreads)
    walk_stack_tiles(int64_t size, stack_tiles tiles, Visit visit) {
  __shared__ tile_stack stack;
  const stack_effect<int64_t> before = tiles.before[blockIdx.x];
  const int inherited = static_cast<int>(min(before.pushes, int64_t{kStackTile + 1}));
  stack.build(tiles.words[int64_t{blockIdx.x} * kThreads + threadIdx.x], inherited);

  const int64_t first = int64_t{blockIdx.x} * kStackTile;
  const int in_tile = static_cast<int>(min(size - first, int64_t{kStackTile}));
  stack_tiles::cursor earlier(blockIdx.x);
  const auto position_of = [&](int top) -> int64_t {
    if (top >= 0) return first + top;
    return top < -inherited ? -1 : earlier.opener_at(tiles, before.height() + top);
  };
  const int lane = lane_in_warp();
  const int first_word = warp_in_block() * kWarp;
  const int last_word = min(first_word + kWarp, (in_tile + kWarp - 1) / kWarp);
  int64_t top_after = position_of(stack.start(first_word).top);
  for (int word = first_word; word < last_word; ++word) {
    const tile_stack::word_start start = stack.start(word);
    const int64_t last_top = top_after;
    top_after = position_of(stack.top_after(word, start, lane));
    const int64_t top_before =
        __shfl_sync(kAllLanes, lane == kWarp - 1 ? last_top : top_after, lane + kWarp - 1);
    const int depth = start.depth + __popc(start.openers & low_bits(lane)) -
                      __popc(start.popping & low_bits(lane + 1));
    if (const int slot = word * kWarp + lane; slot < in_tile) {
      visit(first + slot, stack_state{has_bit(start.openers, lane), has_bit(start.closers, lane),
                                      top_before, top_after, before.pushes + depth});
    }
  }
}

/// Calls `visit(position, stack_state)` for each element.
template <class Visit>
void walk_stack(int64_t size, const stack_tiles& tiles, Visit visit, cudaStream_t stream) {
  launch(walk_stack_tiles<Visit>, tiles.count, kThreads, stream, size, tiles, visit);
}

}  // namespace anywarp::detail
