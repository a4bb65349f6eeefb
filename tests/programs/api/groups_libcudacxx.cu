// Cooperative groups (tiles, reduce, scan, coalesced_threads) and libcu++ (cuda::atomic_ref and a
// cuda::barrier with separate arrive and wait).
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_runtime.h>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cuda/atomic>
#include <cuda/barrier>
#include <numeric>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;
using Counter = cuda::atomic_ref<int, cuda::thread_scope_device>;
constexpr int kBlock = 96, kCount = 5 * kBlock, kSteps = 6;

__global__ void tiles(const int* in, int* out) {
  cg::thread_block block = cg::this_thread_block();
  auto warp = cg::tiled_partition<32>(block);
  auto eight = cg::tiled_partition<8>(warp);
  int i = block.group_index().x * block.size() + block.thread_rank(), v = in[i];
  out[4 * i] = cg::reduce(warp, v, cg::plus<int>());
  out[4 * i + 1] = cg::reduce(eight, v, cg::greater<int>());
  out[4 * i + 2] = cg::inclusive_scan(eight, v);
  out[4 * i + 3] = eight.shfl(v, eight.meta_group_rank());
}

// Keeps the multiples of three, with one atomic for each group of threads that arrive together.
__global__ void filter(const int* in, int* kept, int* count) {
  int v = in[blockIdx.x * kBlock + threadIdx.x];
  if (v % 3 == 0) {
    cg::coalesced_group active = cg::coalesced_threads();
    int base = 0;
    if (active.thread_rank() == 0)
      base = Counter(*count).fetch_add(active.size(), cuda::memory_order_relaxed);
    kept[active.shfl(base, 0) + active.thread_rank()] = v;
  }
}

__global__ void relay(int* data) {
  __shared__ int slots[2][kBlock];
  __shared__ alignas(Barrier) char storage[sizeof(Barrier)];
  Barrier* barrier = reinterpret_cast<Barrier*>(storage);
  int t = threadIdx.x, v = data[blockIdx.x * kBlock + t];
  if (t == 0) init(barrier, kBlock);
  __syncthreads();
  for (int step = 0; step < kSteps; step++) {
    slots[step % 2][t] = v;
    Barrier::arrival_token token = barrier->arrive();
    v = 2 * v + step;
    barrier->wait(cuda::std::move(token));
    v += slots[step % 2][(t + 37) % kBlock];
  }
  data[blockIdx.x * kBlock + t] = v;
}

int main() {
  std::mt19937 rng(37);
  std::vector<int> in(kCount), want, multiples;
  for (int& v : in) v = rng() % 10000;
  int *dIn = upload(in), *dOut = upload(std::vector<int>(4 * kCount));
  int* dCount = upload(std::vector<int>(1));

  tiles<<<kCount / kBlock, kBlock>>>(dIn, dOut);
  for (int i = 0; i < kCount; i++) {
    const int *warp = &in[i / 32 * 32], *eight = &in[i / 8 * 8];
    want.insert(want.end(),
                {std::accumulate(warp, warp + 32, 0), *std::max_element(eight, eight + 8),
                 std::accumulate(eight, eight + i % 8 + 1, 0), eight[i % 32 / 8]});
    if (in[i] % 3 == 0) multiples.push_back(in[i]);
  }
  same("tiles", download(dOut, want.size()), want);

  filter<<<kCount / kBlock, kBlock>>>(dIn, dOut, dCount);
  auto kept = download(dOut, download(dCount, 1)[0]);
  std::sort(kept.begin(), kept.end());
  std::sort(multiples.begin(), multiples.end());
  same("kept", kept, multiples);

  relay<<<kCount / kBlock, kBlock>>>(dIn);
  for (int step = 0; step < kSteps; step++) {
    const std::vector<int> old = in;
    for (int i = 0; i < kCount; i++)
      in[i] = 2 * old[i] + step + old[i / kBlock * kBlock + (i + 37) % kBlock];
  }
  same("relay", download(dIn, kCount), in);
  release(dIn, dOut, dCount);
  puts("PASS");
}
