// Built-in indices, warp membership and barriers in 3-D grids and in blocks of awkward sizes.
#include <cuda_runtime.h>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "../../harness/buffers.h"

constexpr int kFields = 5;

__host__ __device__ unsigned pack(unsigned x, unsigned y, unsigned z) {
  return x | y << 11 | z << 22;
}

__global__ void describe(unsigned* out) {
  __shared__ unsigned ids[1024];
  unsigned size = blockDim.x * blockDim.y * blockDim.z;
  unsigned t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  unsigned b = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  unsigned lanes = min(32u, size - t / warpSize * warpSize);
  unsigned mask = lanes == 32 ? 0xffffffffu : (1u << lanes) - 1;
  unsigned* r = out + (b * size + t) * kFields;
  ids[t] = b * size + t;
  __syncthreads();
  r[0] = pack(threadIdx.x, threadIdx.y, threadIdx.z);
  r[1] = pack(blockIdx.x, blockIdx.y, blockIdx.z);
  r[2] = pack(gridDim.x, gridDim.y, gridDim.z);
  r[3] = ids[size - 1 - t];
  r[4] = __shfl_sync(mask, t, lanes - 1);
}

void run(dim3 g, dim3 b) {
  unsigned size = b.x * b.y * b.z, blocks = g.x * g.y * g.z;
  std::vector<unsigned> want;
  for (unsigned i = 0; i < blocks; i++)
    for (unsigned t = 0; t < size; t++) {
      want.push_back(pack(t % b.x, t / b.x % b.y, t / (b.x * b.y)));
      want.push_back(pack(i % g.x, i / g.x % g.y, i / (g.x * g.y)));
      want.push_back(pack(g.x, g.y, g.z));
      want.push_back((i + 1) * size - 1 - t);
      want.push_back(std::min(t | 31, size - 1));
    }
  unsigned* out = upload(std::vector<unsigned>(want.size(), ~0u));
  describe<<<g, b>>>(out);
  char label[64];
  snprintf(label, sizeof label, "block %ux%ux%u fields", b.x, b.y, b.z);
  same(label, download(out, want.size()), want);
  release(out);
}

int main() {
  run(dim3(3, 4, 2), dim3(7, 5, 3));
  run(dim3(5, 3, 7), dim3(1));
  run(dim3(3), dim3(1024));
  run(dim3(1, 2, 2), dim3(4, 4, 64));
  run(dim3(1, 1, 9), dim3(1, 33, 1));
  puts("PASS");
}
