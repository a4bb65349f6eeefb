// D2Q9 lattice Boltzmann steps on a periodic grid with obstacles, sized in __constant__ memory.
#include "../kernels.h"

constexpr int directions = 9;

struct Lattice {
  int width, height;
  float relaxation;
};

__constant__ Lattice d_lattice;

// Directions: rest, east, north, west, south, north-east, north-west, south-west, south-east.
// `row`, `below` and `above` are the indices at which three rows start.
__host__ __device__ __forceinline__ void pull(const float* in, int cells, int below, int row,
                                              int above, int west, int x, int east, float* f) {
  f[0] = in[row + x];
  f[1] = in[cells + row + west];
  f[2] = in[2 * cells + below + x];
  f[3] = in[3 * cells + row + east];
  f[4] = in[4 * cells + above + x];
  f[5] = in[5 * cells + below + west];
  f[6] = in[6 * cells + below + east];
  f[7] = in[7 * cells + above + east];
  f[8] = in[8 * cells + above + west];
}

__host__ __device__ __forceinline__ void collide(const float* f, float relaxation, float* next) {
  const float density = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6] + f[7] + f[8];
  const float ux = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) / density;
  const float uy = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) / density;
  const float along[directions] = {0, ux, uy, -ux, -uy, ux + uy, uy - ux, -ux - uy, ux - uy};
  const float base = 1 - 1.5f * (ux * ux + uy * uy);
  for (int d = 0; d < directions; ++d) {
    const float weight = d == 0 ? 4.0f / 9 : d < 5 ? 1.0f / 9 : 1.0f / 36;
    const float equilibrium = weight * density * (base + along[d] * (3 + 4.5f * along[d]));
    next[d] = f[d] + relaxation * (equilibrium - f[d]);
  }
}

__host__ __device__ constexpr int opposite(int d) { return d == 0 ? 0 : ((d - 1) ^ 2) + 1; }

__global__ void advance(const float* __restrict__ in, float* __restrict__ out,
                        const uint8_t* __restrict__ solid) {
  const int width = d_lattice.width, height = d_lattice.height, cells = width * height;
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  if (x >= width) return;
  float f[directions], next[directions];
  pull(in, cells, (y + height - 1) % height * width, y * width, (y + 1) % height * width,
       (x + width - 1) % width, x, (x + 1) % width, f);
  if (solid[y * width + x]) {
#pragma unroll
    for (int d = 0; d < directions; ++d) next[d] = f[opposite(d)];
  } else {
    collide(f, d_lattice.relaxation, next);
  }
#pragma unroll
  for (int d = 0; d < directions; ++d) out[d * cells + y * width + x] = next[d];
}

// Streams a stretch of a row into local arrays, where the collision is seen to be free of overlap.
LOOP void advance_loop(const float* __restrict__ in, float* __restrict__ out,
                       const uint8_t* __restrict__ solid, Lattice lattice) {
  constexpr int stretch = 256;
  constexpr int step_x[] = {0, 1, 0, -1, 0, 1, -1, -1, 1},
                step_y[] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  const int width = lattice.width, height = lattice.height, cells = width * height;
  float local[directions][stretch];
  for (int y = 0; y < height; ++y)
    for (int first = 0; first < width; first += stretch) {
      const int count = std::min(stretch, width - first);
      for (int d = 0; d < directions; ++d) {
        const float* row = in + d * cells + (y - step_y[d] + height) % height * width;
        const int start = (first - step_x[d] + width) % width,
                  before_wrap = std::min(count, width - start);
        std::copy_n(row + start, before_wrap, local[d]);
        std::copy_n(row, count - before_wrap, local[d] + before_wrap);
      }
      const uint8_t* blocked = solid + y * width + first;
      for (int x = 0; x < count; ++x) {
        float f[directions], next[directions];
        for (int d = 0; d < directions; ++d) f[d] = local[d][x];
        collide(f, lattice.relaxation, next);
        for (int d = 0; d < directions; ++d) {
          const float bounced = f[opposite(d)], relaxed = next[d];
          local[d][x] = blocked[x] ? bounced : relaxed;
        }
      }
      for (int d = 0; d < directions; ++d)
        std::copy_n(local[d], count, out + d * cells + y * width + first);
    }
}

int main(int argc, char** argv) {
  Benchmark benchmark("lattice_boltzmann", argc, argv);
  const Lattice lattice{benchmark.size(500, 70), benchmark.size(150, 12), 1.2f};
  const int cells = lattice.width * lattice.height;
  std::vector<float> even = random_values<float>(directions * cells, 100, 120, 1e-3),
                     odd(even.size());
  std::vector<uint8_t> solid(cells);
  for (int i = 0; i < cells; ++i)
    solid[i] = i % lattice.width % 60 < 11 && i / lattice.width % 40 < 9;
  Buffer<float> d_even(even), d_odd(odd);
  Buffer<uint8_t> d_solid(solid);
  require(cudaMemcpyToSymbol(d_lattice, &lattice, sizeof lattice));
  const dim3 grid((lattice.width + 127) / 128, lattice.height);
  benchmark.time(
      15,
      [&] {
        advance<<<grid, 128>>>(d_even.data(), d_odd.data(), d_solid.data());
        advance<<<grid, 128>>>(d_odd.data(), d_even.data(), d_solid.data());
      },
      [&] {
        advance_loop(even.data(), odd.data(), solid.data(), lattice);
        advance_loop(odd.data(), even.data(), solid.data(), lattice);
      });
  return benchmark.report(agree(d_even.read(), even, 1e-5));
}
