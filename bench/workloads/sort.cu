#include <cuda_runtime.h>

#include "sort.h"

// Orders the pair with this number among those that are `stride` apart.
__device__ void order_pair(unsigned* keys, unsigned pair, unsigned stride, bool ascending) {
  unsigned low = 2 * pair - (pair & (stride - 1));
  unsigned a = keys[low], b = keys[low + stride];
  if ((a > b) == ascending) {
    keys[low] = b;
    keys[low + stride] = a;
  }
}

// Does the steps within a tile of the merges into runs of `first_size` to `last_size` keys.
__global__ void merge_tiles(unsigned* keys, unsigned first_size, unsigned last_size) {
  __shared__ unsigned tile[TILE];
  unsigned t = threadIdx.x, pair = blockIdx.x * BLOCK + t;
  keys += blockIdx.x * TILE;
  tile[t] = keys[t];
  tile[t + BLOCK] = keys[t + BLOCK];

  for (unsigned size = first_size; size <= last_size; size *= 2) {
    bool ascending = (pair & (size / 2)) == 0;
    for (unsigned stride = min(size / 2, BLOCK); stride > 0; stride /= 2) {
      __syncthreads();
      order_pair(tile, t, stride, ascending);
    }
  }
  __syncthreads();
  keys[t] = tile[t];
  keys[t + BLOCK] = tile[t + BLOCK];
}

__global__ void merge_step(unsigned* keys, unsigned size, unsigned stride) {
  unsigned pair = blockIdx.x * blockDim.x + threadIdx.x;
  order_pair(keys, pair, stride, (pair & (size / 2)) == 0);
}

int main() {
  const Problem p;
  bench::Buffer<unsigned> keys(p.keys);
  const auto launch = [&] {
    merge_tiles<<<COUNT / TILE, BLOCK>>>(keys.data, 2, TILE);
    for (unsigned size = 2 * TILE; size <= COUNT; size *= 2) {
      for (unsigned stride = size / 2; stride >= TILE; stride /= 2)
        merge_step<<<COUNT / TILE, BLOCK>>>(keys.data, size, stride);
      merge_tiles<<<COUNT / TILE, BLOCK>>>(keys.data, size, size);
    }
  };
  const double ms = bench::best_ms(launch, [&] { keys.write(p.keys); });
  return bench::report(p, keys.read(), ms);
}
