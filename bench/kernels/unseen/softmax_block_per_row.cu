// Softmax with a block to a row, whose maximum and sum go through shuffles and shared memory.
#include "../kernels.h"

constexpr int threads = 256, warps = threads / 32;

struct Larger {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

struct Plus {
  __device__ float operator()(float a, float b) const { return a + b; }
};

template <class Combine>
__device__ float block_reduce(float value, float* of_warp, Combine combine) {
#pragma unroll
  for (int step = 16; step > 0; step /= 2)
    value = combine(value, __shfl_xor_sync(0xffffffff, value, step));
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  value = of_warp[0];
  for (int warp = 1; warp < warps; ++warp) value = combine(value, of_warp[warp]);
  return value;
}

__global__ void softmax(const float* __restrict__ in, float* __restrict__ out, int columns) {
  __shared__ float warp_largest[warps], warp_sum[warps];
  in += size_t(blockIdx.x) * columns;
  out += size_t(blockIdx.x) * columns;
  float largest = -INFINITY, sum = 0;
  for (int c = threadIdx.x; c < columns; c += blockDim.x) largest = fmaxf(largest, in[c]);
  largest = block_reduce(largest, warp_largest, Larger());
  for (int c = threadIdx.x; c < columns; c += blockDim.x) {
    const float power = expf(in[c] - largest);
    out[c] = power;
    sum += power;
  }
  const float scale = 1 / block_reduce(sum, warp_sum, Plus());
  for (int c = threadIdx.x; c < columns; c += blockDim.x) out[c] *= scale;
}

inline float largest_of(const float* values, int count) {
  constexpr int ways = 16;
  float part[ways];
  std::fill_n(part, ways, -INFINITY);
  int i = 0;
  for (; i + ways <= count; i += ways)
    for (int j = 0; j < ways; ++j) part[j] = values[i + j] > part[j] ? values[i + j] : part[j];
  float largest = *std::max_element(part, part + ways);
  for (; i < count; ++i) largest = std::max(largest, values[i]);
  return largest;
}

LOOP void softmax_loop(const float* __restrict__ in, float* __restrict__ out, int rows,
                       int columns) {
  for (int row = 0; row < rows; ++row, in += columns, out += columns) {
    const float largest = largest_of(in, columns);
    for (int c = 0; c < columns; ++c) out[c] = std::exp(in[c] - largest);
    const float scale = 1 / sum_of(columns, [&](int c) { return out[c]; });
    for (int c = 0; c < columns; ++c) out[c] *= scale;
  }
}

int main(int argc, char** argv) {
  Benchmark benchmark("softmax_block_per_row", argc, argv);
  const int rows = benchmark.size(600, 4), columns = benchmark.size(1500, 300);
  std::vector<float> in = random_values<float>(rows * columns, -600, 600, 0.01), want(in.size());
  Buffer<float> d_in(in), d_out(in.size());
  benchmark.time(
      3, [&] { softmax<<<rows, threads>>>(d_in.data(), d_out.data(), columns); },
      [&] { softmax_loop(in.data(), want.data(), rows, columns); });
  const std::vector<float> got = d_out.read();
  const auto close = [](float a, float b) { return agree(a / b, 1, 1e-5); };
  return benchmark.report(std::equal(got.begin(), got.end(), want.begin(), close));
}
