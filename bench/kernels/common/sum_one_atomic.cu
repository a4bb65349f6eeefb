// A float sum whose blocks each end in one atomicAdd on the same global word.
#include "../kernels.h"

constexpr int threads = 256, per_thread = 4;

__device__ inline float warp_sum(float value) {
#pragma unroll
  for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(0xffffffff, value, step);
  return value;
}

__global__ void add_up(const float* __restrict__ in, float* total, int count) {
  __shared__ float of_warp[threads / 32];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  float sum = 0;
#pragma unroll
  for (int k = 0; k < per_thread; ++k) {
    int i = (blockIdx.x * per_thread + k) * threads + threadIdx.x;
    if (i < count) sum += in[i];
  }
  sum = warp_sum(sum);
  if (lane == 0) of_warp[warp] = sum;
  __syncthreads();
  if (warp == 0) {
    sum = warp_sum(lane < threads / 32 ? of_warp[lane] : 0);
    if (lane == 0) atomicAdd(total, sum);
  }
}

LOOP void add_up_loop(const float* __restrict__ in, float* __restrict__ total, int count) {
  *total = sum_of(count, [&](int i) { return in[i]; });
}

int main(int argc, char** argv) {
  Benchmark benchmark("sum_one_atomic", argc, argv);
  const int count = benchmark.size(2000000, 10000),
            blocks = (count - 1) / (threads * per_thread) + 1;
  // The sum stays below 2^24, so it is exact in any order.
  std::vector<float> in = random_values<float>(count, 0, 7), want(1);
  Buffer<float> d_in(in), d_total(1);
  benchmark.time(
      50,
      [&] {
        cudaMemsetAsync(d_total.data(), 0, sizeof(float));
        add_up<<<blocks, threads>>>(d_in.data(), d_total.data(), count);
      },
      [&] { add_up_loop(in.data(), want.data(), count); });
  return benchmark.report(d_total.read() == want);
}
