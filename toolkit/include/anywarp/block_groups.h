// The cooperative groups that span warps, and thread_group, which can stand for any group.
#pragma once

#include "../cuda_runtime.h"

namespace cooperative_groups {

class thread_block {
 public:
  struct arrival_token {};

  static ANYWARP_DEVICE_INLINE void sync() { __barrier_sync(0); }
  ANYWARP_DEVICE_INLINE arrival_token barrier_arrive() const { return {}; }
  ANYWARP_DEVICE_INLINE void barrier_wait(arrival_token&&) const { sync(); }

  static ANYWARP_DEVICE_INLINE unsigned int thread_rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
  static ANYWARP_DEVICE_INLINE unsigned int num_threads() {
    return blockDim.x * blockDim.y * blockDim.z;
  }
  static ANYWARP_DEVICE_INLINE unsigned int size() { return num_threads(); }
  static ANYWARP_DEVICE_INLINE dim3 group_index() { return blockIdx; }
  static ANYWARP_DEVICE_INLINE dim3 thread_index() { return threadIdx; }
  static ANYWARP_DEVICE_INLINE dim3 dim_threads() { return blockDim; }
  static ANYWARP_DEVICE_INLINE dim3 group_dim() { return blockDim; }
};

ANYWARP_DEVICE_INLINE thread_block this_thread_block() { return {}; }

class grid_group {
 public:
  /// The phase in which the block arrived. Only its first thread knows.
  using arrival_token = unsigned int;

  static ANYWARP_DEVICE_INLINE bool is_valid() { return workspace() != nullptr; }

  // The barrier's word counts the blocks that have arrived, below a phase bit that the last flips.
  ANYWARP_DEVICE_INLINE arrival_token barrier_arrive() const {
    thread_block::sync();
    if (thread_block::thread_rank() != 0) return 0;
    if (!is_valid()) {
      __assert_fail(
          "grid.sync() needs a cooperative launch, such as by cudaLaunchCooperativeKernel",
          __FILE__, __LINE__, "sync");
    }
    const auto blocks = static_cast<unsigned int>(num_blocks());
    __threadfence();
    const unsigned int before = atomicAdd(&workspace()->barrier, 1);
    if ((before & ~kPhase) == blocks - 1) atomicAdd(&workspace()->barrier, kPhase - blocks);
    return before & kPhase;
  }
  ANYWARP_DEVICE_INLINE void barrier_wait(arrival_token&& phase) const {
    if (thread_block::thread_rank() == 0) {
      const volatile unsigned int* barrier = &workspace()->barrier;
      while ((*barrier & kPhase) == phase) {
      }
      __threadfence();
    }
    thread_block::sync();
  }
  ANYWARP_DEVICE_INLINE void sync() const { barrier_wait(barrier_arrive()); }

  static ANYWARP_DEVICE_INLINE unsigned long long block_rank() {
    return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static ANYWARP_DEVICE_INLINE unsigned long long num_blocks() {
    return 1ULL * gridDim.x * gridDim.y * gridDim.z;
  }
  static ANYWARP_DEVICE_INLINE unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  static ANYWARP_DEVICE_INLINE unsigned long long num_threads() {
    return num_blocks() * thread_block::size();
  }
  static ANYWARP_DEVICE_INLINE unsigned long long size() { return num_threads(); }
  static ANYWARP_DEVICE_INLINE dim3 block_index() { return blockIdx; }
  static ANYWARP_DEVICE_INLINE dim3 dim_blocks() { return gridDim; }
  static ANYWARP_DEVICE_INLINE dim3 group_dim() { return gridDim; }
  static ANYWARP_DEVICE_INLINE dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  static ANYWARP_DEVICE_INLINE dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }

 private:
  static constexpr unsigned int kPhase = 0x80000000;

  struct Workspace {
    unsigned int bytes, barrier;
  };

  /// Both drivers give each cooperative launch one. It is null where there has been no such launch.
  static ANYWARP_DEVICE_INLINE Workspace* workspace() {
    unsigned int high, low;
    asm("mov.u32 %0, %%envreg1;" : "=r"(high));
    asm("mov.u32 %0, %%envreg2;" : "=r"(low));
    return reinterpret_cast<Workspace*>(static_cast<unsigned long long>(high) << 32 | low);
  }
};

ANYWARP_DEVICE_INLINE grid_group this_grid() { return {}; }

namespace details {

ANYWARP_DEVICE_INLINE unsigned int lane() { return __nvvm_read_ptx_sreg_laneid(); }
ANYWARP_DEVICE_INLINE unsigned int rank_among(unsigned int lanes) {
  return __popc(lanes & ((1U << lane()) - 1));
}

/// `arrivals` counts on for ever, and is a multiple of `warps` between uses.
ANYWARP_DEVICE_INLINE void sync_warps(unsigned int* arrivals, unsigned int warps) {
  __syncwarp();
  if (lane() == 0) {
    __threadfence_block();
    const unsigned int round = atomicAdd(arrivals, 1) / warps;
    while (*static_cast<volatile unsigned int*>(arrivals) / warps == round) {
    }
    __threadfence_block();
  }
  __syncwarp();
}

struct access;

}  // namespace details

class thread_group {
 public:
  ANYWARP_DEVICE_INLINE thread_group(const thread_block&) : kind_(kBlock), lanes_(0) {}
  ANYWARP_DEVICE_INLINE thread_group(const grid_group&) : kind_(kGrid), lanes_(0) {}

  ANYWARP_DEVICE_INLINE void sync() const {
    if (kind_ == kLanes) __syncwarp(lanes_);
    if (kind_ == kWarps) details::sync_warps(arrivals_, threads_ / 32);
    if (kind_ == kBlock) thread_block::sync();
    if (kind_ == kGrid) grid_group().sync();
  }
  ANYWARP_DEVICE_INLINE unsigned long long thread_rank() const {
    if (kind_ == kLanes) return details::rank_among(lanes_);
    if (kind_ == kWarps) return thread_block::thread_rank() % threads_;
    return kind_ == kBlock ? thread_block::thread_rank() : grid_group::thread_rank();
  }
  ANYWARP_DEVICE_INLINE unsigned long long num_threads() const {
    if (kind_ == kLanes) return __popc(lanes_);
    if (kind_ == kWarps) return threads_;
    return kind_ == kBlock ? thread_block::size() : grid_group::size();
  }
  ANYWARP_DEVICE_INLINE unsigned long long size() const { return num_threads(); }

 protected:
  ANYWARP_DEVICE_INLINE explicit thread_group(unsigned int lanes) : kind_(kLanes), lanes_(lanes) {}
  ANYWARP_DEVICE_INLINE thread_group(unsigned int threads, unsigned int* arrivals)
      : kind_(kWarps), lanes_(0), threads_(threads), arrivals_(arrivals) {}

  enum { kLanes, kWarps, kBlock, kGrid } kind_;
  unsigned int lanes_;
  unsigned int threads_ = 0;
  unsigned int* arrivals_ = nullptr;

  friend details::access;
};

}  // namespace cooperative_groups
