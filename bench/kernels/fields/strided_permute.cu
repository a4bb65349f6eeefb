// Copies a permuted 4-D tensor, finding each element with 64-bit / and % over sizes in a struct.
#include "../kernels.h"

constexpr int max_dimensions = 6;

struct View {
  int dimensions;
  int64_t size[max_dimensions], stride[max_dimensions];
};

__global__ void make_contiguous(const float* __restrict__ in, float* __restrict__ out, View view,
                                int64_t count) {
  const int64_t index = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (index >= count) return;
  int64_t rest = index, offset = 0;
  for (int d = view.dimensions - 1; d > 0; --d) {
    offset += rest % view.size[d] * view.stride[d];
    rest /= view.size[d];
  }
  out[index] = in[offset + rest * view.stride[0]];
}

LOOP void make_contiguous_loop(const float* __restrict__ in, float* __restrict__ out, View view) {
  for (int64_t i = 0; i < view.size[0]; ++i)
    for (int64_t j = 0; j < view.size[1]; ++j)
      for (int64_t k = 0; k < view.size[2]; ++k, out += view.size[3]) {
        const float* row = in + i * view.stride[0] + j * view.stride[1] + k * view.stride[2];
        for (int64_t l = 0; l < view.size[3]; ++l) out[l] = row[l * view.stride[3]];
      }
}

int main(int argc, char** argv) {
  Benchmark benchmark("strided_permute", argc, argv);
  const int batch = benchmark.size(6, 2), tokens = benchmark.size(197, 13);
  const int heads = benchmark.size(12, 3), head_size = benchmark.size(64, 20);
  const int count = batch * tokens * heads * head_size, unit_stride = benchmark.size(1, 1);
  // Heads change places with tokens, as they do before attention.
  const View view{4,
                  {batch, heads, tokens, head_size},
                  {tokens * heads * head_size, head_size, heads * head_size, unit_stride}};
  std::vector<float> in = random_values<float>(count, -100000, 100000), want(count);
  Buffer<float> d_in(in), d_out(count);
  benchmark.time(
      35,
      [&] {
        make_contiguous<<<(count + 255) / 256, 256>>>(d_in.data(), d_out.data(), view, count);
      },
      [&] { make_contiguous_loop(in.data(), want.data(), view); });
  return benchmark.report(d_out.read() == want);
}
