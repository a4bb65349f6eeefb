// A histogram of bytes, counted with atomics in each block's shared memory and then merged.
#include "../kernels.h"

constexpr int bins = 256;

__global__ void count_bytes(const uchar4* __restrict__ in, unsigned* histogram, int quads) {
  __shared__ unsigned local[bins];
  for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) local[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < quads; i += gridDim.x * blockDim.x) {
    const uchar4 quad = in[i];
    atomicAdd(&local[quad.x], 1u);
    atomicAdd(&local[quad.y], 1u);
    atomicAdd(&local[quad.z], 1u);
    atomicAdd(&local[quad.w], 1u);
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < bins; bin += blockDim.x)
    if (local[bin]) atomicAdd(&histogram[bin], local[bin]);
}

// Four tables, so that equal neighbours do not wait for each other.
LOOP void count_loop(const uint8_t* __restrict__ in, unsigned* __restrict__ histogram, int quads) {
  unsigned part[4][bins] = {};
  for (int i = 0; i < quads; ++i, in += 4)
    for (int j = 0; j < 4; ++j) ++part[j][in[j]];
  for (int bin = 0; bin < bins; ++bin)
    histogram[bin] = part[0][bin] + part[1][bin] + part[2][bin] + part[3][bin];
}

int main(int argc, char** argv) {
  Benchmark benchmark("byte_histogram", argc, argv);
  const int quads = benchmark.size(1920 * 1080 / 4, 1500), blocks = benchmark.size(120, 3);
  std::vector<uint8_t> in(4 * quads);
  for (uint8_t& value : in) value = random_int(0, 127) + random_int(0, 128);
  std::vector<unsigned> want(bins);
  Buffer<uint8_t> d_in(in);
  Buffer<unsigned> d_histogram(bins);
  benchmark.time(
      10,
      [&] {
        cudaMemsetAsync(d_histogram.data(), 0, bins * sizeof(unsigned));
        count_bytes<<<blocks, 256>>>(reinterpret_cast<uchar4*>(d_in.data()), d_histogram.data(),
                                     quads);
      },
      [&] { count_loop(in.data(), want.data(), quads); });
  return benchmark.report(d_histogram.read() == want);
}
