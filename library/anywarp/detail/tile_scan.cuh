// Scans each row's part of one tile, into shared memory. Both reduce and scan start with this.
#pragma once

#include "look_back.cuh"
#include "row_tiles.cuh"
#include "run.cuh"

namespace anywarp::detail {

template <class T>
class tile_scan {
  static_assert(sizeof(T) <= 256, "reduce and scan take types of at most 256 bytes");

 public:
  static constexpr int kBlockThreads = kThreadsFor<T>;
  /// Odd, so that threads meet in no bank of shared memory. Larger tiles hide more of the wait for
  /// earlier ones, and a thread's row starts must fit a word.
  static constexpr int kItems = std::clamp(124 / static_cast<int>(sizeof(T)) - 1, 1, 31) | 1;
  static constexpr int kSlots = kBlockThreads * kItems;

  template <class View, class Op>
  __device__ void scan(const View& rows, const row_tile& tile, Op op) {
    starts_.clear();
    __syncthreads();
    T items[kItems];
#pragma unroll
    for (int k = 0; k < kItems; ++k) {
      const int slot = k * kBlockThreads + thread_in_block();
      items[k] = T{};
      if (tile.owns(slot)) items[k] = element_at(rows.values(), tile.first_slot + slot);
    }
    visit_row_ends<kBlockThreads>(rows, tile, [&](int i, int begin, int end) {
      if (begin != end) starts_.set(end);
      if (i == tile.row_ends - 1) last_row_begin_ = end;
    });
    if (tile.row_ends == 0 && threadIdx.x == 0) last_row_begin_ = tile.begin;
#pragma unroll
    for (int k = 0; k < kItems; ++k) slots_[k * kBlockThreads + thread_in_block()] = items[k];
    __syncthreads();

    // The slots of other tiles count as rows of one, so the operator never sees them.
    const int first = thread_in_block() * kItems;
    const unsigned starts =
        (starts_.from(first) | low_bits(tile.begin + 1 - first) | ~low_bits(tile.end - first)) &
        low_bits(kItems);
#pragma unroll
    for (int k = 0; k < kItems; ++k) {
      items[k] = slots_[first + k];
      if (k > 0 && !has_bit(starts, k)) items[k] = op(items[k - 1], items[k]);
    }
    partial before;
    partial_scan(scan_storage_)
        .ExclusiveScan({items[kItems - 1], starts}, before, [&](partial left, partial right) {
          if (right.starts == 0) right = {static_cast<T>(op(left.value, right.value)), left.starts};
          return right;
        });
    const unsigned continued = (starts - 1) & ~starts;
#pragma unroll
    for (int k = 0; k < kItems; ++k) {
      if (has_bit(continued, k)) items[k] = op(before.value, items[k]);
      slots_[first + k] = items[k];
    }
    __syncthreads();
  }

  /// The fold of the slot's row up to and with it, as far as the tile has the row.
  __device__ const T& operator[](int slot) { return slots_[slot]; }
  /// Says nothing of the tile's first slot.
  [[nodiscard]] __device__ bool starts_row(int slot) const { return starts_.has(slot); }

  /// What the tile leaves to the next.
  __device__ run<T> last_run(const row_tile& tile) {
    run<T> last{T{}, tile.row_ends > 0 ? run<T>::kFresh : 0};
    if (last_row_begin_ < tile.end) {
      last = {slots_[tile.end - 1], last.state | run<T>::kFilled};
    }
    return last;
  }

 private:
  struct partial {
    T value;
    unsigned starts;
  };
  using partial_scan = block_scan<partial, kBlockThreads>;

  raw_array<T, kSlots> slots_;
  row_starts<kSlots> starts_;
  typename partial_scan::TempStorage scan_storage_;
  int last_row_begin_;
};

}  // namespace anywarp::detail
