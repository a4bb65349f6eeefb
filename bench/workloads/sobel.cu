#include <cuda_runtime.h>

#include "sobel.h"

__global__ void sobel(int width, int height, const unsigned char* in, unsigned char* out) {
  __shared__ unsigned char tile[BLOCK_Y + 2][BLOCK_X + 2];
  int tx = threadIdx.x, ty = threadIdx.y;
  int left = blockIdx.x * BLOCK_X, top = blockIdx.y * BLOCK_Y;

  for (int j = ty; j < BLOCK_Y + 2; j += BLOCK_Y) {
    int row = min(max(top + j - 1, 0), height - 1);
    for (int i = tx; i < BLOCK_X + 2; i += BLOCK_X)
      tile[j][i] = in[row * width + min(max(left + i - 1, 0), width - 1)];
  }
  __syncthreads();

  int x = left + tx, y = top + ty;
  if (x >= width || y >= height) return;
  int gx = tile[ty][tx + 2] + 2 * tile[ty + 1][tx + 2] + tile[ty + 2][tx + 2] - tile[ty][tx] -
           2 * tile[ty + 1][tx] - tile[ty + 2][tx];
  int gy = tile[ty + 2][tx] + 2 * tile[ty + 2][tx + 1] + tile[ty + 2][tx + 2] - tile[ty][tx] -
           2 * tile[ty][tx + 1] - tile[ty][tx + 2];
  out[y * width + x] = min(abs(gx) + abs(gy), 255);
}

int main() {
  const Problem p;
  bench::Buffer<uint8_t> in(p.in), out(p.in.size());
  const dim3 grid(bench::blocks(WIDTH, BLOCK_X), bench::blocks(HEIGHT, BLOCK_Y));
  const dim3 block(BLOCK_X, BLOCK_Y);
  const auto launch = [&] { sobel<<<grid, block>>>(WIDTH, HEIGHT, in.data, out.data); };
  const double ms = bench::best_ms(launch);
  return bench::report(p, out.read(), ms);
}
