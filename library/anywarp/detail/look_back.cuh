// Gives each block the fold of what all earlier blocks found, within one kernel.
//
// CUB's look-back folds whichever partial results happen to be ready, so its rounding differs
// from run to run. Here the shape is fixed. Level 0 has a slot for each block, and each further
// level one for 32 slots below, which the last block of that group fills. A block's prefix is then
// at most 31 slots of each level, named by the digits of its index in base 32. A warp reads each
// level, so no block waits for a chain of others.
//
// As in CUB, blocks are taken to start in ascending order.
#pragma once

#include <cstring>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_scan.cuh>

#include "basics.cuh"

namespace anywarp::detail {

template <class T, int kBlockThreads = kThreads>
using block_scan = cub::BlockScan<T, kBlockThreads, cub::BLOCK_SCAN_WARP_SCANS>;

/// `T{}` must be the operator's identity.
template <class T>
class look_back {
  static constexpr int kDigitBits = 5;
  static constexpr int kMostLevels = 7;
  static constexpr int kPieces = divide_up(sizeof(T), sizeof(unsigned));

 public:
  struct storage {
    raw_array<T, kMostLevels> parts;
  };

  look_back(int64_t blocks, scratch& memory) : blocks_(blocks) {
    while ((blocks - 1) >> (kDigitBits * levels_) > 0) ++levels_;
    slots_ = memory.take_filled<unsigned long long>(first_slot(levels_) * kPieces, 0);
  }

  /// For all threads of the block, each with the same `own`. Blocks before `from` may be left
  /// out: the caller knows that the operator ignores them.
  template <class Op>
  __device__ T prefix(const T& own, Op op, storage& shared, int64_t from = 0) const {
    const int64_t block = blockIdx.x;
    const int lane = lane_in_warp();
    if (threadIdx.x == 0) publish(0, block, own);
    for (int level = warp_in_block(); level < levels_; level += blockDim.x / kWarp) {
      const int64_t index = block >> (kDigitBits * level);
      const int digit = index % kWarp;
      const int64_t slot = index - digit + lane;
      const bool needed = lane < digit && (slot + 1) << (kDigitBits * level) > from;
      T part{};
      if (needed) part = await(level, slot);
      if (__any_sync(kAllLanes, needed)) {
        typename cub::WarpScan<T>::TempStorage unused;
        cub::WarpScan<T>(unused).InclusiveScan(part, part, op);
      }
      if (lane == kWarp - 1) {
        shared.parts[level] = part;
        // Before the barrier, or each group would wait for the one before it.
        if (level == 0 && digit == kWarp - 1) publish(1, block >> kDigitBits, op(part, own));
      }
    }
    __syncthreads();
    T before = shared.parts[0];
    for (int level = 1; level < levels_; ++level) {
      before = op(shared.parts[level], before);
      const int group_bits = kDigitBits * (level + 1);
      if (threadIdx.x == 0 && ((block + 1) & ((int64_t{1} << group_bits) - 1)) == 0) {
        publish(level + 1, block >> group_bits, op(before, own));
      }
    }
    return before;
  }

 private:
  [[nodiscard]] __host__ __device__ int64_t first_slot(int level) const {
    int64_t slots = 0;
    for (int below = 0; below < level; ++below) slots += (blocks_ >> (kDigitBits * below)) + 1;
    return slots;
  }

  // Each 32-bit piece travels with a flag of its own, so no fence is needed at any size.
  __device__ void publish(int level, int64_t slot, const T& value) const {
    if (level >= levels_) return;
    unsigned pieces[kPieces] = {};
    memcpy(pieces, &value, sizeof(T));
    volatile unsigned long long* to = slots_ + (first_slot(level) + slot) * kPieces;
#pragma unroll
    for (int i = 0; i < kPieces; ++i) to[i] = 1ULL << 32 | pieces[i];
  }

  [[nodiscard]] __device__ T await(int level, int64_t slot) const {
    const volatile unsigned long long* from = slots_ + (first_slot(level) + slot) * kPieces;
    unsigned pieces[kPieces];
    for (unsigned ready = 0; ready == 0;) {
      ready = 1;
#pragma unroll
      for (int i = 0; i < kPieces; ++i) {
        const unsigned long long word = from[i];
        pieces[i] = static_cast<unsigned>(word);
        ready &= word >> 32;
      }
    }
    T value;
    memcpy(static_cast<void*>(&value), pieces, sizeof(T));
    return value;
  }

  unsigned long long* slots_ = nullptr;
  int64_t blocks_;
  int levels_ = 1;
};

/// Fewer threads for large types, whose scans need more registers and shared memory.
template <class T>
constexpr int kThreadsFor = sizeof(T) <= 64 ? kThreads : kThreads / 2;

template <class T, class Op, class Load, class Store>
__global__ void __launch_bounds__(kThreadsFor<T>)
    scan_items_kernel(int64_t count, look_back<T> earlier, Op op, Load load, Store store) {
  using scan = block_scan<T, kThreadsFor<T>>;
  __shared__ typename scan::TempStorage scan_storage;
  __shared__ typename look_back<T>::storage look_back_storage;
  const int64_t index = int64_t{blockIdx.x} * kThreadsFor<T> + threadIdx.x;
  T own{};
  if (index < count) own = load(index);
  T before;
  T total;
  scan(scan_storage).ExclusiveScan(own, before, T{}, op, total);
  before = op(earlier.prefix(total, op, look_back_storage), before);
  if (index < count) store(index, before, own);
}

/// A flat scan that rounds the same way each time: calls `store(i, before, load(i))`.
template <class T, class Op, class Load, class Store>
void scan_items(int64_t count, Op op, Load load, Store store, const workspace& work) {
  if (count == 0) return;
  scratch memory(work);
  const int64_t blocks = divide_up(count, kThreadsFor<T>);
  launch(scan_items_kernel<T, Op, Load, Store>, blocks, kThreadsFor<T>, work.stream(), count,
         look_back<T>(blocks, memory), op, load, store);
}

}  // namespace anywarp::detail
