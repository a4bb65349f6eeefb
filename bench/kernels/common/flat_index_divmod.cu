// A stencil whose flat thread index is split with / and % by a run-time width, and put together
// again.
#include "../kernels.h"

__host__ __device__ inline void smooth(const double* in, double* out, unsigned width, int x,
                                       int y) {
  double sum = 0.6 * in[y * width + x];
  if (x > 0) sum += 0.1 * in[y * width + x - 1];
  if (x < width - 1) sum += 0.1 * in[y * width + x + 1];
  if (y > 0) sum += 0.1 * in[(y - 1) * width + x];
  if (y < width - 1) sum += 0.1 * in[(y + 1) * width + x];
  out[y * width + x] = sum;
}

__global__ void smooth_all(const double* in, double* out, unsigned width) {
  int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell < width * width) smooth(in, out, width, cell % width, cell / width);
}

LOOP void smooth_loop(const double* __restrict__ in, double* __restrict__ out, int width) {
  for (int y = 1; y < width - 1; ++y)
    for (int x = 1; x < width - 1; ++x) {
      int at = y * width + x;
      out[at] = 0.6 * in[at] + 0.1 * (in[at - 1] + in[at + 1] + in[at - width] + in[at + width]);
    }
  for (int edge : {0, width - 1})
    for (int i = 0; i < width; ++i) {
      smooth(in, out, width, i, edge);
      smooth(in, out, width, edge, i);
    }
}

int main(int argc, char** argv) {
  Benchmark benchmark("flat_index_divmod", argc, argv);
  const int width = benchmark.size(500, 50), cells = width * width;
  std::vector<double> in = random_values<double>(cells, 0, 96), want(cells);
  Buffer<double> d_in(in), d_out(cells);
  benchmark.time(
      80, [&] { smooth_all<<<(cells + 255) / 256, 256>>>(d_in.data(), d_out.data(), width); },
      [&] { smooth_loop(in.data(), want.data(), width); });
  return benchmark.report(agree(d_out.read(), want, 1e-12));
}
