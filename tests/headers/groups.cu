// Cooperative groups, in a block whose shape is not that of its warps.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "../harness/expect_in_kernels.h"

namespace cg = cooperative_groups;

constexpr int kThreads = 64, kBlocks = 2;

struct Odd {
  short parts[3];
};

template <class Group>
__device__ void collectives(const Group& group) {
  const int rank = group.thread_rank(), size = group.size();
  EXPECT(group.shfl(rank + 0.5, size - 1) == size - 0.5);
  EXPECT(group.shfl_up(Odd{{0, 0, short(rank)}}, 1).parts[2] == max(rank - 1, 0));
  EXPECT(group.shfl_down(rank, 1) == min(rank + 1, size - 1));
  EXPECT(group.ballot(rank == size - 1) == 1U << (size - 1));
  EXPECT(group.any(rank == 0));
  EXPECT(group.all(rank == 0) == (size == 1));
  EXPECT(group.match_any(rank) == 1U << rank);
  EXPECT(cg::reduce(group, rank, cg::plus<int>()) == size * (size - 1) / 2);
  EXPECT(cg::reduce(group, rank - 2.0F, cg::less<float>()) == -2);
  EXPECT(cg::inclusive_scan(group, rank) == rank * (rank + 1) / 2);
  EXPECT(cg::exclusive_scan(group, 2) == 2 * rank);
}

/// Takes any group, as textbook reductions do.
__device__ int rotate(cg::thread_group group, int* slots) {
  slots[group.thread_rank()] = int(group.thread_rank());
  group.sync();
  const int next = slots[(group.thread_rank() + 1) % group.size()];
  cg::sync(group);
  return next;
}

__global__ void inside_a_block() {
  __shared__ int slots[kThreads];
  const cg::thread_block block = cg::this_thread_block();
  const unsigned rank = block.thread_rank(), lane = rank % 32;
  EXPECT(block.size() == kThreads && rank == threadIdx.x + 4 * threadIdx.y + 8 * threadIdx.z);
  EXPECT(rotate(block, slots) == (rank + 1) % kThreads);

  const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  const auto four = cg::tiled_partition<4>(warp);
  EXPECT(warp.meta_group_rank() == rank / 32 && warp.meta_group_size() == 2);
  EXPECT(four.meta_group_rank() == lane / 4 && four.meta_group_size() == 8);
  EXPECT(four.shfl_xor(rank, 1) == (rank ^ 1));
  collectives(warp);
  collectives(four);
  EXPECT(rotate(cg::tiled_partition(block, 8), slots + rank / 8 * 8) == (rank + 1) % 8);
  EXPECT(cg::this_thread().size() == 1);

  const cg::coalesced_group third = cg::labeled_partition(warp, lane % 3);
  EXPECT(third.thread_rank() == lane / 3 && third.size() == (lane % 3 == 2 ? 10 : 11));
  collectives(third);
  EXPECT(cg::tiled_partition(third, 4).thread_rank() == lane / 3 % 4);
  const cg::coalesced_group side = cg::binary_partition(warp, lane < 5);
  EXPECT(side.size() == (lane < 5 ? 5 : 27));
  if (lane % 5 == 1) collectives(cg::coalesced_threads());
}

__device__ int tokens[kBlocks * kThreads];

__global__ void across_blocks(bool cooperative) {
  const cg::grid_group grid = cg::this_grid();
  EXPECT(grid.is_valid() == cooperative && grid.num_blocks() == gridDim.x);
  if (!cooperative) return;
  const int rank = grid.thread_rank(), opposite = grid.size() - 1 - rank;
  for (int round = 0; round < 5; ++round) {
    tokens[rank] = round + rank;
    grid.sync();
    EXPECT(tokens[opposite] == round + opposite);
    grid.sync();
  }
}

int main() {
  inside_a_block<<<1, dim3(4, 2, 8)>>>();
  across_blocks<<<kBlocks, kThreads>>>(false);
  bool cooperative = true;
  void* arguments[] = {&cooperative};
  for (int blocks = kBlocks; blocks > 0; --blocks) {
    cudaLaunchCooperativeKernel(reinterpret_cast<void*>(across_blocks), blocks, kThreads,
                                arguments);
  }
  return verdict();
}
