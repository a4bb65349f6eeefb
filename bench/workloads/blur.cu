#include <cuda_runtime.h>

#include "blur.h"

__constant__ int weights[] = WEIGHTS;

__global__ void blur(int width, int height, const uchar4* __restrict__ in,
                     uchar4* __restrict__ out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  int4 sum = make_int4(0, 0, 0, 0);
  for (int dy = -RADIUS; dy <= RADIUS; ++dy) {
    int row = min(max(y + dy, 0), height - 1);
    for (int dx = -RADIUS; dx <= RADIUS; ++dx) {
      uchar4 pixel = in[row * width + min(max(x + dx, 0), width - 1)];
      int weight = weights[dy + RADIUS] * weights[dx + RADIUS];
      sum.x += weight * pixel.x;
      sum.y += weight * pixel.y;
      sum.z += weight * pixel.z;
      sum.w += weight * pixel.w;
    }
  }
  out[y * width + x] = make_uchar4(sum.x >> 8, sum.y >> 8, sum.z >> 8, sum.w >> 8);
}

int main() {
  const Problem p;
  bench::Buffer<uint8_t> in(p.in), out(p.in.size());
  const dim3 grid(bench::blocks(WIDTH, BLOCK), bench::blocks(HEIGHT, BLOCK)), block(BLOCK, BLOCK);
  const auto launch = [&] {
    blur<<<grid, block>>>(WIDTH, HEIGHT, reinterpret_cast<const uchar4*>(in.data),
                          reinterpret_cast<uchar4*>(out.data));
  };
  const double ms = bench::best_ms(launch);
  return bench::report(p, out.read(), ms);
}
