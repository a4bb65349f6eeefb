// An array of four-double records: each thread loads a whole record and stores each field to a
// neighbour.
#include "../kernels.h"

struct alignas(16) Cell {
  double east, west, north, south;
  bool operator==(const Cell& other) const {
    return east == other.east && west == other.west && north == other.north && south == other.south;
  }
};

__host__ __device__ inline void stream(const Cell* in, Cell* out, int width, int at) {
  Cell c = in[at];
  double mean = 0.125 * (c.east + c.west + c.north + c.south);
  out[at + 1].east = 0.5 * c.east + mean;
  out[at - 1].west = 0.5 * c.west + mean;
  out[at - width].north = 0.5 * c.north + mean;
  out[at + width].south = 0.5 * c.south + mean;
}

__global__ void stream_all(const Cell* in, Cell* out, int width) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  if (x == 0 || y == 0 || x >= width - 1 || y >= width - 1) return;
  stream(in, out, width, y * width + x);
}

LOOP void stream_loop(const Cell* __restrict__ in, Cell* __restrict__ out, int width) {
  for (int y = 1; y < width - 1; ++y)
    for (int x = 1; x < width - 1; ++x) stream(in, out, width, y * width + x);
}

int main(int argc, char** argv) {
  Benchmark benchmark("double4_records", argc, argv);
  const int width = benchmark.size(256, 40), cells = width * width;
  std::vector<Cell> in(cells), want(cells);
  for (int i = 0; i < cells; ++i)
    in[i] = {1.0 * (i % 5), 1.0 * (i % 7), 1.0 * (i % 9), 1.0 * (i % 11)};
  Buffer<Cell> d_in(in), d_out(want);
  benchmark.time(
      100,
      [&] {
        stream_all<<<dim3((width + 255) / 256, width), 256>>>(d_in.data(), d_out.data(), width);
      },
      [&] { stream_loop(in.data(), want.data(), width); });
  return benchmark.report(d_out.read() == want);
}
