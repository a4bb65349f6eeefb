// Rotary position embedding of half values from a table; the loop has the same values as floats.
#include <cuda_fp16.h>

#include "../kernels.h"

// A block to a token. A position's row of the table has its cosines, then its sines.
__global__ void rotate(const __half* __restrict__ in, const int64_t* __restrict__ position,
                       const __half* __restrict__ table, __half* __restrict__ out, int heads,
                       int head_size) {
  const int pairs = head_size / 2;
  const int64_t token_start = int64_t(blockIdx.x) * heads * head_size;
  const __half* angles = table + position[blockIdx.x] * head_size;
  for (int i = threadIdx.x; i < heads * pairs; i += blockDim.x) {
    const int head = i / pairs, pair = i % pairs;
    const int64_t first = token_start + head * head_size + pair;
    const float cosine = __half2float(angles[pair]), sine = __half2float(angles[pairs + pair]);
    const float x = __half2float(in[first]), y = __half2float(in[first + pairs]);
    out[first] = __float2half(x * cosine - y * sine);
    out[first + pairs] = __float2half(y * cosine + x * sine);
  }
}

LOOP void rotate_loop(const float* __restrict__ in, const int64_t* __restrict__ position,
                      const float* __restrict__ table, float* __restrict__ out, int tokens,
                      int heads, int head_size) {
  const int pairs = head_size / 2;
  for (int token = 0; token < tokens; ++token) {
    const float *cosine = table + position[token] * head_size, *sine = cosine + pairs;
    for (int head = 0; head < heads; ++head, in += head_size, out += head_size)
      for (int pair = 0; pair < pairs; ++pair) {
        const float x = in[pair], y = in[pairs + pair];
        out[pair] = x * cosine[pair] - y * sine[pair];
        out[pairs + pair] = y * cosine[pair] + x * sine[pair];
      }
  }
}

std::vector<__half> to_halves(const std::vector<float>& values) {
  std::vector<__half> halves;
  for (float value : values) halves.push_back(__float2half(value));
  return halves;
}

int main(int argc, char** argv) {
  Benchmark benchmark("rope_half", argc, argv);
  const int tokens = benchmark.size(200, 5), heads = benchmark.size(28, 11);
  const int head_size = benchmark.size(128, 48), pairs = head_size / 2, positions = 512;
  std::vector<float> in = random_values<float>(tokens * heads * head_size, -128, 128, 1.0 / 64);
  std::vector<float> table(positions * head_size), want(in.size());
  for (int p = 0; p < positions; ++p)
    for (int pair = 0; pair < pairs; ++pair) {
      const float angle = p * std::pow(10000.0f, -float(pair) / pairs);
      table[p * head_size + pair] = __half2float(__float2half(std::cos(angle)));
      table[p * head_size + pairs + pair] = __half2float(__float2half(std::sin(angle)));
    }
  std::vector<int64_t> position = random_values<int64_t>(tokens, 0, positions - 1);
  Buffer<__half> d_in(to_halves(in)), d_table(to_halves(table)), d_out(in.size());
  Buffer<int64_t> d_position(position);
  const int threads = std::min(heads * pairs, 512);
  benchmark.time(
      60,
      [&] {
        rotate<<<tokens, threads>>>(d_in.data(), d_position.data(), d_table.data(), d_out.data(),
                                    heads, head_size);
      },
      [&] {
        rotate_loop(in.data(), position.data(), table.data(), want.data(), tokens, heads,
                    head_size);
      });
  const std::vector<__half> got = d_out.read();
  const auto close = [](__half a, float b) { return agree(__half2float(a), b, 1e-3); };
  return benchmark.report(std::equal(got.begin(), got.end(), want.begin(), close));
}
