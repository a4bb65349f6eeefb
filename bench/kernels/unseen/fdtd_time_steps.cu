// Electromagnetic waves on a 2-D grid, with two launches per time step and a changing source.
#include "../kernels.h"

constexpr float courant = 0.5f;

float source_at(int step) { return std::sin(0.15f * step); }

__global__ void advance_magnetic(const float* ez, float* hx, float* hy, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width - 1 && y < height - 1) {
    hx[y * width + x] -= courant * (ez[(y + 1) * width + x] - ez[y * width + x]);
    hy[y * width + x] += courant * (ez[y * width + x + 1] - ez[y * width + x]);
  }
}

__global__ void advance_electric(float* ez, const float* hx, const float* hy, const float* gain,
                                 int width, int height, float source) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  const int i = y * width + x;
  ez[i] += gain[i] * (hy[i] - hy[i - 1] - hx[i] + hx[i - width]);
  if (x == width / 2 && y == height / 2) ez[i] += source;
}

LOOP void advance_loop(float* __restrict__ ez, float* __restrict__ hx, float* __restrict__ hy,
                       const float* __restrict__ gain, int width, int height, float source) {
  for (int y = 0; y < height - 1; ++y)
    for (int i = y * width; i < (y + 1) * width - 1; ++i) {
      hx[i] -= courant * (ez[i + width] - ez[i]);
      hy[i] += courant * (ez[i + 1] - ez[i]);
    }
  for (int y = 1; y < height - 1; ++y)
    for (int i = y * width + 1; i < (y + 1) * width - 1; ++i)
      ez[i] += gain[i] * (hy[i] - hy[i - 1] - hx[i] + hx[i - width]);
  ez[height / 2 * width + width / 2] += source;
}

int main(int argc, char** argv) {
  Benchmark benchmark("fdtd_time_steps", argc, argv);
  const int width = benchmark.size(500, 50), height = benchmark.size(300, 21);
  const int steps = benchmark.size(60, 3), cells = width * height;
  // A noisy start keeps subnormal numbers away from the wave's front.
  std::vector<float> ez = random_values<float>(cells, -100, 100, 1e-3), hx(cells), hy(cells);
  std::vector<float> gain = random_values<float>(cells, 40, 50, 0.01);
  Buffer<float> d_ez(ez), d_hx(hx), d_hy(hy), d_gain(gain);
  const dim3 grid((width + 15) / 16, (height + 15) / 16), block(16, 16);
  benchmark.time(
      1,
      [&] {
        for (int step = 0; step < steps; ++step) {
          advance_magnetic<<<grid, block>>>(d_ez.data(), d_hx.data(), d_hy.data(), width, height);
          advance_electric<<<grid, block>>>(d_ez.data(), d_hx.data(), d_hy.data(), d_gain.data(),
                                            width, height, source_at(step));
        }
      },
      [&] {
        for (int step = 0; step < steps; ++step)
          advance_loop(ez.data(), hx.data(), hy.data(), gain.data(), width, height,
                       source_at(step));
      });
  return benchmark.report(agree(d_ez.read(), ez, 1e-4));
}
