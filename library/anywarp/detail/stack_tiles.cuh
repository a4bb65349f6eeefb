// The first half of bracket matching: what each tile of a sequence does to a stack.
//
// Any run of brackets reduces to "pop a, then push b", and joining two such effects is associative
// (the stack monoid: Raph Levien, arXiv 2205.11659). So a scan gives the height of the stack at
// each tile. The entry at some height was pushed by the last earlier tile that got down to that
// height, which a pyramid of minimums finds, and each tile keeps a list of the entries that it
// leaves.
//
// A height counts pushes less pops, so it goes below zero after a closer with nothing to close.
#pragma once

#include <cuda/functional>

#include "pyramid.cuh"

namespace anywarp::detail {

/// A thread takes a word of 32 elements.
constexpr int kStackTile = kThreads * kWarp;

template <class Count>
struct stack_effect {
  [[nodiscard]] __device__ Count height() const { return pushes - pops; }

  Count pops = 0;
  Count pushes = 0;
};

struct join_effects {
  template <class Count>
  __device__ stack_effect<Count> operator()(stack_effect<Count> a, stack_effect<Count> b) const {
    const Count met = a.pushes < b.pops ? a.pushes : b.pops;
    return {a.pops + b.pops - met, a.pushes + b.pushes - met};
  }
};

struct bracket_word {
  [[nodiscard]] __device__ stack_effect<int> effect() const {
    return {__popc(closers) - __popc(openers ^ left_open), __popc(left_open)};
  }

  unsigned openers;
  unsigned closers;
  unsigned left_open;
};

struct stack_tiles {
  /// Finds entries of the stack as it was before some tile, for heights that never rise.
  class cursor {
   public:
    __device__ explicit cursor(int64_t tile) : tile_(tile) {}

    /// The position of the opener that took the stack from `height` to one more.
    __device__ int64_t opener_at(const stack_tiles& tiles, int64_t height) {
      if (height < lowest_) {
        tile_ = tiles.lowest.last_at_most(tile_, height);
        lowest_ = tiles.lowest.at(0, tile_);
        top_ = tiles.before[tile_ + 1].height() - 1;
      }
      return tile_ * kStackTile + tiles.left_open[tile_ * kStackTile + top_ - height];
    }

   private:
    int64_t tile_;
    int64_t lowest_ = INT64_MAX;
    int64_t top_ = 0;
  };

  int64_t count;
  bracket_word* words;
  unsigned short* left_open;      // for each tile, from the top of the stack down
  stack_effect<int64_t>* before;  // one more than tiles
  pyramid<int64_t> lowest;
};

template <class Step, class LeftOpen>
__global__ void __launch_bounds__(kThreads)
    summarize_stack_tiles(int64_t size, Step step, LeftOpen on_left_open, stack_tiles tiles,
                          stack_effect<int>* effects) {
  __shared__ block_scan<stack_effect<int>>::TempStorage scan_storage;
  // Threads take the words from right to left, so that the scan tells each what follows it.
  const int lane = lane_in_warp();
  const int last_word = kThreads - 1 - warp_in_block() * kWarp;
  const int64_t first = int64_t{blockIdx.x} * kStackTile;
  const int in_tile = static_cast<int>(min(size - first, int64_t{kStackTile}));
  bracket_word word{};
  constexpr int kInFlight = 8;
  for (int owners = 0; owners < kWarp; owners += kInFlight) {
    int steps[kInFlight];
#pragma unroll
    for (int k = 0; k < kInFlight; ++k) {
      const int slot = (last_word - owners - k) * kWarp + lane;
      steps[k] = slot < in_tile ? step(first + slot) : 0;
    }
#pragma unroll
    for (int k = 0; k < kInFlight; ++k) {
      const unsigned openers = __ballot_sync(kAllLanes, steps[k] > 0);
      const unsigned closers = __ballot_sync(kAllLanes, steps[k] < 0);
      if (lane == owners + k) word = {openers, closers, openers};
    }
  }
  for (unsigned rest = word.closers; rest != 0 && word.left_open != 0; rest &= rest - 1) {
    const unsigned open = word.left_open & (rest - 1) & ~rest;
    if (open != 0) word.left_open ^= 1U << highest_bit(open);
  }
  tiles.words[int64_t{blockIdx.x} * kThreads + last_word - lane] = word;

  stack_effect<int> after;
  stack_effect<int> total;
  block_scan<stack_effect<int>>(scan_storage)
      .ExclusiveScan(
          word.effect(), after, stack_effect<int>{},
          [](stack_effect<int> later, stack_effect<int> earlier) {
            return join_effects{}(earlier, later);
          },
          total);
  if (threadIdx.x == 0) effects[blockIdx.x] = total;

  unsigned owners = __ballot_sync(kAllLanes, __popc(word.left_open) > after.pops);
  for (; owners != 0; owners &= owners - 1) {
    const int owner = lowest_bit(owners);
    const unsigned from_lane = __shfl_sync(kAllLanes, word.left_open, owner) >> lane;
    const int above = __popc(from_lane) - 1 - __shfl_sync(kAllLanes, after.pops, owner);
    const int place = above + __shfl_sync(kAllLanes, after.pushes, owner);
    if ((from_lane & 1) != 0 && above >= 0) {
      const int slot = (last_word - owner) * kWarp + lane;
      tiles.left_open[first + place] = slot;
      on_left_open(first + slot);
    }
  }
}

/// `step(i)` is above 0 for an opener and below 0 for a closer. `on_left_open(i)` is called for
/// some of the openers, among them all that are never closed. The size may not be 0.
template <class Step, class LeftOpen>
stack_tiles summarize_stack(int64_t size, Step step, LeftOpen on_left_open, scratch& memory) {
  const int64_t count = divide_up(size, kStackTile);
  const stack_tiles tiles{count, memory.take<bracket_word>(count * kThreads),
                          memory.take<unsigned short>(count * kStackTile),
                          memory.take<stack_effect<int64_t>>(count + 1),
                          pyramid<int64_t>::make(count, memory)};
  auto* effects = memory.take<stack_effect<int>>(count);
  launch(summarize_stack_tiles<Step, LeftOpen>, count, kThreads, memory.stream(), size, step,
         on_left_open, tiles, effects);
  using effect = stack_effect<int64_t>;
  scan_items<effect>(
      count, join_effects{},
      [=] __device__(int64_t tile) { return effect{effects[tile].pops, effects[tile].pushes}; },
      [=] __device__(int64_t tile, effect before, effect own) {
        tiles.before[tile] = before;
        tiles.lowest.at(0, tile) = before.height() - own.pops;
        if (tile == count - 1) tiles.before[count] = join_effects{}(before, own);
      },
      memory.work());
  raise(tiles.lowest, cuda::minimum<>{}, memory.stream());
  return tiles;
}

}  // namespace anywarp::detail
