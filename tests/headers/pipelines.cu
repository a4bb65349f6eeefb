// Asynchronous copies and split barriers, by the primitives, cooperative groups and CCCL; and the
// collectives of tiles that span warps.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_pipeline.h>

#include <cuda/pipeline>

#include "../harness/expect_in_kernels.h"

namespace cg = cooperative_groups;

constexpr int kThreads = 128, kBatches = 5;
__device__ __align__(16) int numbers[kBatches * kThreads];

__global__ void count_up() {
  numbers[blockIdx.x * kThreads + threadIdx.x] = blockIdx.x * kThreads + threadIdx.x;
}

/// Threads drop out as they go, and those left see each other's copies.
__global__ void primitives() {
  __shared__ __mbarrier_t barrier;
  __shared__ int staged[kBatches][kThreads];
  const int rank = threadIdx.x;
  if (rank == 0) __mbarrier_init(&barrier, kThreads);
  __syncthreads();
  for (int batch = 0; batch < kBatches; ++batch) {
    __pipeline_memcpy_async(&staged[batch][rank], &numbers[batch * kThreads + rank], 4,
                            rank % 2 * 3);
    __pipeline_arrive_on(&barrier);
    if (rank >= kThreads - 20 * (batch + 1)) {
      __mbarrier_arrive_and_drop(&barrier);
      break;
    }
    const __mbarrier_token_t token = __mbarrier_arrive(&barrier);
    while (!__mbarrier_test_wait(&barrier, token)) {
    }
    const int other = rank + 20, number = batch * kThreads + other;
    EXPECT(staged[batch][other] == (other % 2 != 0 ? number % 256 : number));
  }
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

__global__ void group_copies() {
  __shared__ __align__(16) char bytes[1024];
  const cg::thread_block block = cg::this_thread_block();
  const char* const source = reinterpret_cast<const char*>(numbers);
  for (const int offset : {16, 4, 1}) {
    for (int i = threadIdx.x; i < 1024; i += kThreads) bytes[i] = -1;
    block.sync();
    cg::memcpy_async(block, bytes, source + offset, 999);
    cg::wait(block);
    for (int i = threadIdx.x; i < 1024; i += kThreads)
      EXPECT(bytes[i] == (i < 999 ? source[offset + i] : -1));
    block.sync();
  }
}

/// Copies of 16 bytes: whole, by some lanes, scattered, and with a write between load and store.
__global__ void vector_copies() {
  __shared__ __align__(16) int staged[4 * kThreads];
  int4* const quads = reinterpret_cast<int4*>(staged);
  const int4* const source = reinterpret_cast<const int4*>(numbers);
  const int rank = threadIdx.x;
  quads[rank] = source[rank];
  __syncthreads();
  if (rank % 3 == 0) quads[rank] = source[rank + 1];
  __syncthreads();
  if (rank % 3 == 1) quads[rank] = source[rank * rank % 7];
  __syncthreads();
  const int wanted = rank % 3 == 0 ? rank + 1 : rank % 3 == 1 ? rank * rank % 7 : rank;
  EXPECT(staged[4 * rank] == 4 * wanted && staged[4 * rank + 3] == 4 * wanted + 3);
  const int4 kept = quads[rank];
  __syncthreads();
  quads[rank ^ 32] = kept;
  __syncthreads();
  EXPECT(staged[4 * (rank ^ 32) + 2] == 4 * wanted + 2);
}

/// The first warp produces, and the others consume.
__global__ void producer_and_consumers() {
  constexpr int kStages = 2;
  __shared__ __align__(16) int staged[kStages][kThreads];
#ifdef __clang_analyzer__  // which lacks the plugin, and refuses the constructor
  cuda::pipeline_shared_state<cuda::thread_scope_block, kStages> state;
#else
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, kStages> state;
#endif
  const cg::thread_block block = cg::this_thread_block();
  const auto warp = cg::tiled_partition<32>(block);
  auto pipeline = cuda::make_pipeline(block, &state, 32);
  for (int batch = 0; batch < kBatches; ++batch) {
    if (threadIdx.x < 32) {
      pipeline.producer_acquire();
      cuda::memcpy_async(warp, staged[batch % kStages], numbers + batch * kThreads,
                         cuda::aligned_size_t<16>(sizeof staged[0]), pipeline);
      pipeline.producer_commit();
    } else {
      pipeline.consumer_wait();
      EXPECT(staged[batch % kStages][threadIdx.x ^ 37] == batch * kThreads + (threadIdx.x ^ 37));
      pipeline.consumer_release();
    }
  }
}

__global__ void large_tiles() {
  __shared__ cg::block_tile_memory<kThreads> scratch;
  __shared__ int total, stored[2];
  total = 0;
  const auto whole = cg::tiled_partition<kThreads>(cg::this_thread_block(scratch));
  const cg::thread_block_tile<64> tile = cg::tiled_partition<64>(whole);
  const int rank = tile.thread_rank(), side = tile.meta_group_rank();
  EXPECT(rank == threadIdx.x % 64 && side == threadIdx.x / 64 && tile.meta_group_size() == 2);
  EXPECT(cg::reduce(whole, rank + 0.5, cg::plus<double>()) == 64 * 64);
  EXPECT(cg::exclusive_scan(whole, 2) == 2 * threadIdx.x);
  // The two tiles go their own ways.
  if (side == 0) {
    EXPECT(tile.shfl(rank, 40) == 40 && tile.any(rank == 63) && !tile.all(rank != 63));
  } else {
    EXPECT(cg::invoke_one_broadcast(tile, [](int x) { return x + threadIdx.x; }, 1) == 65);
  }
  cg::reduce_store_async(tile, &stored[side], int(threadIdx.x), cg::greater<int>());
  cg::thread_group(tile).sync();
  EXPECT(stored[side] == side * 64 + 63);

  const cuda::atomic_ref<int, cuda::thread_scope_block> shared_total(total);
  const int place = cg::exclusive_scan_update(tile, shared_total, 1);
  EXPECT(place % 64 == rank);
  whole.sync();
  cg::reduce_update_async(cg::tiled_partition<8>(tile), shared_total, place + 2,
                          cg::greater<int>());
  whole.sync();
  EXPECT(total == kThreads + 1);
}

int main() {
  count_up<<<kBatches, kThreads>>>();
  primitives<<<2, kThreads>>>();
  vector_copies<<<1, kThreads>>>();
  group_copies<<<1, kThreads>>>();
  producer_and_consumers<<<2, kThreads>>>();
  large_tiles<<<2, kThreads>>>();
  return verdict();
}
