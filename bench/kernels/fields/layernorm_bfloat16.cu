// Layer normalisation of bfloat16 rows, with a warp to a row and sums by shuffle.
#include <cuda_bf16.h>

#include "../kernels.h"

constexpr float epsilon = 1e-5f;
constexpr int rows_per_block = 4;

__device__ inline float warp_sum(float value) {
#pragma unroll
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(0xffffffff, value, step);
  return value;
}

__global__ void normalise(const __nv_bfloat16* __restrict__ in, const float* __restrict__ gain,
                          const float* __restrict__ bias, __nv_bfloat16* __restrict__ out, int rows,
                          int channels) {
  const int lane = threadIdx.x % 32, row = blockIdx.x * rows_per_block + threadIdx.x / 32;
  if (row >= rows) return;
  in += size_t(row) * channels;
  out += size_t(row) * channels;
  float sum = 0, squares = 0;
  for (int c = lane; c < channels; c += 32) sum += __bfloat162float(in[c]);
  const float mean = warp_sum(sum) / channels;
  for (int c = lane; c < channels; c += 32) {
    const float gap = __bfloat162float(in[c]) - mean;
    squares += gap * gap;
  }
  const float scale = rsqrtf(warp_sum(squares) / channels + epsilon);
  for (int c = lane; c < channels; c += 32)
    out[c] = __float2bfloat16((__bfloat162float(in[c]) - mean) * scale * gain[c] + bias[c]);
}

inline float widen(uint16_t upper_half) {
  const uint32_t bits = uint32_t(upper_half) << 16;
  float value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

// Rounds a finite value to nearest, ties to even.
inline uint16_t narrow(float value) {
  uint32_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

LOOP void normalise_loop(const uint16_t* __restrict__ in, const float* __restrict__ gain,
                         const float* __restrict__ bias, uint16_t* __restrict__ out, int rows,
                         int channels) {
  for (int row = 0; row < rows; ++row, in += channels, out += channels) {
    const float mean = sum_of(channels, [&](int c) { return widen(in[c]); }) / channels;
    const float squares = sum_of(channels, [&](int c) {
      const float gap = widen(in[c]) - mean;
      return gap * gap;
    });
    const float scale = 1 / std::sqrt(squares / channels + epsilon);
    for (int c = 0; c < channels; ++c)
      out[c] = narrow((widen(in[c]) - mean) * scale * gain[c] + bias[c]);
  }
}

int main(int argc, char** argv) {
  Benchmark benchmark("layernorm_bfloat16", argc, argv);
  const int rows = benchmark.size(1970, 10), channels = benchmark.size(768, 100);
  std::vector<uint16_t> in(rows * channels), want(in.size());
  for (uint16_t& value : in) value = narrow(random_int(-300, 400) * 0.01f);
  std::vector<float> gain = random_values<float>(channels, 50, 150, 0.01);
  std::vector<float> bias = random_values<float>(channels, -50, 50, 0.01);
  Buffer<uint16_t> d_in(in), d_out(in.size());
  Buffer<float> d_gain(gain), d_bias(bias);
  const int blocks = (rows + rows_per_block - 1) / rows_per_block;
  benchmark.time(
      12,
      [&] {
        normalise<<<blocks, 32 * rows_per_block>>>(
            reinterpret_cast<__nv_bfloat16*>(d_in.data()), d_gain.data(), d_bias.data(),
            reinterpret_cast<__nv_bfloat16*>(d_out.data()), rows, channels);
      },
      [&] { normalise_loop(in.data(), gain.data(), bias.data(), want.data(), rows, channels); });
  const std::vector<uint16_t> got = d_out.read();
  const auto close = [](uint16_t a, uint16_t b) { return agree(widen(a), widen(b), 8e-3); };
  return benchmark.report(std::equal(got.begin(), got.end(), want.begin(), close));
}
