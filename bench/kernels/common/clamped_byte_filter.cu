// A nine-tap blur along the rows of a byte image, with each coordinate clamped to the row.
#include "../kernels.h"

constexpr int radius = 4;
constexpr int weights[2 * radius + 1] = {1, 8, 28, 56, 70, 56, 28, 8, 1};
__constant__ int d_weights[2 * radius + 1];

__global__ void blur(const uint8_t* __restrict__ in, uint8_t* __restrict__ out, int width,
                     int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int sum = 128;
#pragma unroll
  for (int d = -radius; d <= radius; ++d)
    sum += d_weights[d + radius] * in[y * width + min(max(x + d, 0), width - 1)];
  out[y * width + x] = sum >> 8;
}

// Like the kernel, the loop learns the weights at run time. Their total is 256, so 16 bits hold any
// sum.
LOOP void blur_loop(const uint8_t* __restrict__ in, uint8_t* __restrict__ out,
                    const uint16_t* __restrict__ taps, int width, int height) {
  std::vector<uint8_t> padded(width + 2 * radius);
  uint8_t* row = padded.data() + radius;
  for (int y = 0; y < height; ++y, in += width, out += width) {
    std::fill_n(row - radius, radius, in[0]);
    std::copy_n(in, width, row);
    std::fill_n(row + width, radius, in[width - 1]);
    for (int x = 0; x < width; ++x) {
      uint16_t sum = 128;
      for (int d = -radius; d <= radius; ++d) sum += taps[d + radius] * row[x + d];
      out[x] = sum >> 8;
    }
  }
}

int main(int argc, char** argv) {
  Benchmark benchmark("clamped_byte_filter", argc, argv);
  const int width = benchmark.size(1920, 100), height = benchmark.size(1080, 30);
  const std::vector<uint16_t> taps(weights, weights + 2 * radius + 1);
  std::vector<uint8_t> in = random_values<uint8_t>(width * height, 0, 255), want(width * height);
  Buffer<uint8_t> d_in(in), d_out(width * height);
  require(cudaMemcpyToSymbol(d_weights, weights, sizeof weights));
  const dim3 grid((width + 31) / 32, (height + 7) / 8), block(32, 8);
  benchmark.time(
      16, [&] { blur<<<grid, block>>>(d_in.data(), d_out.data(), width, height); },
      [&] { blur_loop(in.data(), want.data(), taps.data(), width, height); });
  return benchmark.report(d_out.read() == want);
}
