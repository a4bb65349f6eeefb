// A cooperative launch, sized by the occupancy API, that runs many steps of a far-reaching
// stencil with grid.sync() between them.
#include <cooperative_groups.h>
#include <cuda_runtime.h>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

namespace cg = cooperative_groups;

__global__ void iterate(unsigned* a, unsigned* b, int n, int steps) {
  cg::grid_group grid = cg::this_grid();
  for (int step = 0; step < steps; step++) {
    for (int i = grid.thread_rank(); i < n; i += grid.size())
      b[i] = a[i] * 3 + a[n - 1 - i] + (a[(i + 1237) % n] >> 1) + step;
    grid.sync();
    unsigned* previous = a;
    a = b;
    b = previous;
  }
}

int main() {
  const int block = 128;
  int n = 5003, steps = 24, supported, processors, perProcessor;
  OK(cudaDeviceGetAttribute(&supported, cudaDevAttrCooperativeLaunch, 0));
  EXPECT_OR_SAY(supported, "cooperative launch is not supported");
  OK(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&perProcessor, iterate, block, 0));
  int blocks = std::min(processors * perProcessor, (n + block - 1) / block);
  EXPECT_OR_SAY(blocks > 0, "the occupancy API allows no blocks");

  std::mt19937 rng(26);
  std::vector<unsigned> a(n), b(n);
  for (unsigned& v : a) v = rng();
  unsigned *da = upload(a), *db = upload(b);
  void* args[] = {&da, &db, &n, &steps};
  OK(cudaLaunchCooperativeKernel((void*)iterate, blocks, block, args));
  for (int step = 0; step < steps; step++) {
    for (int i = 0; i < n; i++) b[i] = 3 * a[i] + a[n - 1 - i] + a[(i + 1237) % n] / 2 + step;
    a.swap(b);
  }
  same("state", download(da, n), a);  // an even number of steps ends in the first buffer
  release(da, db);
  puts("PASS");
}
