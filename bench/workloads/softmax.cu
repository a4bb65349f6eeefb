#include <cuda_runtime.h>

#include "softmax.h"

__global__ void softmax(int columns, const float* __restrict__ in, float* __restrict__ out) {
  int lane = threadIdx.x % 32;
  size_t row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  in += row * columns;
  out += row * columns;

  float largest = -INFINITY;
  for (int i = lane; i < columns; i += 32) largest = fmaxf(largest, in[i]);
  for (int offset = 16; offset > 0; offset /= 2)
    largest = fmaxf(largest, __shfl_xor_sync(0xffffffff, largest, offset));

  float sum = 0.0f;
  for (int i = lane; i < columns; i += 32) {
    float power = expf(in[i] - largest);
    out[i] = power;
    sum += power;
  }
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_xor_sync(0xffffffff, sum, offset);

  float scale = 1.0f / sum;
  for (int i = lane; i < columns; i += 32) out[i] *= scale;
}

int main() {
  const Problem p;
  bench::Buffer<float> in(p.in), out(ROWS * COLUMNS);
  const auto launch = [&] { softmax<<<ROWS * 32 / BLOCK, BLOCK>>>(COLUMNS, in.data, out.data); };
  const double ms = bench::best_ms(launch);
  return bench::report(p, out.read(), ms);
}
