// A bitonic sort of one segment per block in shared memory, with a barrier after every stage.
#include "../kernels.h"

constexpr int segment = 1024;

__global__ void sort_segments(const unsigned* in, unsigned* out) {
  __shared__ unsigned keys[segment];
  const unsigned thread = threadIdx.x, base = blockIdx.x * segment;
  keys[thread] = in[base + thread];
  keys[thread + segment / 2] = in[base + thread + segment / 2];
  __syncthreads();
  for (unsigned run = 2; run <= segment; run *= 2) {
    for (unsigned gap = run / 2; gap > 0; gap /= 2) {
      const unsigned low = 2 * thread - (thread & (gap - 1));
      const bool ascending = (low & run) == 0;
      const unsigned a = keys[low], b = keys[low + gap];
      if ((a > b) == ascending) {
        keys[low] = b;
        keys[low + gap] = a;
      }
      __syncthreads();
    }
  }
  out[base + thread] = keys[thread];
  out[base + thread + segment / 2] = keys[thread + segment / 2];
}

inline void order_pairs(unsigned* __restrict__ lesser, unsigned* __restrict__ greater, int count) {
  for (int i = 0; i < count; ++i) {
    const unsigned a = lesser[i], b = greater[i];
    lesser[i] = std::min(a, b);
    greater[i] = std::max(a, b);
  }
}

// The same network, without branches on the keys.
LOOP void sort_loop(const unsigned* __restrict__ in, unsigned* __restrict__ keys, int segments) {
  for (int s = 0; s < segments; ++s, in += segment, keys += segment) {
    std::copy_n(in, segment, keys);
    for (int run = 2; run <= segment; run *= 2)
      for (int gap = run / 2; gap > 0; gap /= 2)
        for (int low = 0; low < segment; low += 2 * gap) {
          if (low & run)
            order_pairs(keys + low + gap, keys + low, gap);
          else
            order_pairs(keys + low, keys + low + gap, gap);
        }
  }
}

int main(int argc, char** argv) {
  Benchmark benchmark("bitonic_sort", argc, argv);
  const int segments = benchmark.size(200, 2), count = segments * segment;
  std::vector<unsigned> in = random_values<unsigned>(count, 0, 1 << 30), want(count);
  Buffer<unsigned> d_in(in), d_out(count);
  benchmark.time(
      2, [&] { sort_segments<<<segments, segment / 2>>>(d_in.data(), d_out.data()); },
      [&] { sort_loop(in.data(), want.data(), segments); });
  return benchmark.report(d_out.read() == want &&
                          std::is_sorted(want.begin(), want.begin() + segment));
}
