// One long stencil: 96 loads along y and z under a bounds test, in blocks of 16 x 4 x 4.
#include "../kernels.h"

constexpr int fields = 6, reach = 4;

__host__ __device__ inline double derivative(const double* f, int n, int x, int y, int z) {
  double sum = 0;
  for (int d = 1; d <= reach; ++d)
    sum += (f[z * n * n + (y + d) * n + x] - f[z * n * n + (y - d) * n + x] +
            f[(z + d) * n * n + y * n + x] - f[(z - d) * n * n + y * n + x]) *
           (0.5 * d);
  return sum;
}

__global__ void derive(const double* __restrict__ in, double* __restrict__ out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < reach || y < reach || z < reach || x >= n - reach || y >= n - reach || z >= n - reach)
    return;
#pragma unroll
  for (int field = 0; field < fields; ++field)
    out[field * n * n * n + z * n * n + y * n + x] = derivative(in + field * n * n * n, n, x, y, z);
}

LOOP void derive_loop(const double* __restrict__ in, double* __restrict__ out, int n) {
  for (int field = 0; field < fields; ++field)
    for (int z = reach; z < n - reach; ++z)
      for (int y = reach; y < n - reach; ++y)
        for (int x = reach; x < n - reach; ++x)
          out[field * n * n * n + z * n * n + y * n + x] =
              derivative(in + field * n * n * n, n, x, y, z);
}

int main(int argc, char** argv) {
  Benchmark benchmark("long_stencil", argc, argv);
  const int n = benchmark.size(72, 20), count = fields * n * n * n;
  std::vector<double> in = random_values<double>(count, 0, 88), want(count);
  Buffer<double> d_in(in), d_out(want);
  benchmark.time(
      3,
      [&] {
        derive<<<dim3((n + 15) / 16, n / 4, n / 4), dim3(16, 4, 4)>>>(d_in.data(), d_out.data(), n);
      },
      [&] { derive_loop(in.data(), want.data(), n); });
  return benchmark.report(d_out.read() == want);
}
