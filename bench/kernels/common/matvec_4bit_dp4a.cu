// A matrix of 4-bit weights times a vector of 8-bit inputs, with __dp4a and a warp to a row.
#include "../kernels.h"

// 32 weights, each (nibble - 8) * scale. Byte j has weight j in its low half and weight j + 16 in
// its high half.
struct Weights {
  float scale;
  uint8_t nibbles[16];
};

struct Inputs {
  float scale;
  int total;  // of the values
  int8_t values[32];
};

constexpr int rows_per_block = 4;

// Two lanes share each group of 32.
__global__ void multiply(const Weights* __restrict__ matrix, const Inputs* __restrict__ vector,
                         float* __restrict__ out, int rows, int groups) {
  const int row = blockIdx.x * rows_per_block + threadIdx.y, lane = threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int group = lane / 2; group < groups; group += 16) {
    const Weights& w = matrix[row * groups + group];
    const Inputs& x = vector[group];
    const int* nibbles = reinterpret_cast<const int*>(w.nibbles) + lane % 2 * 2;
    const int* values = reinterpret_cast<const int*>(x.values) + lane % 2 * 2;
    int dot = 0;
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      dot = __dp4a(nibbles[i] & 0x0f0f0f0f, values[i], dot);
      dot = __dp4a(nibbles[i] >> 4 & 0x0f0f0f0f, values[i + 4], dot);
    }
    sum += w.scale * x.scale * (dot - 4 * x.total);
  }
#pragma unroll
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(0xffffffff, sum, step);
  if (lane == 0) out[row] = sum;
}

LOOP void multiply_loop(const Weights* __restrict__ matrix, const Inputs* __restrict__ vector,
                        float* __restrict__ out, int rows, int groups) {
  for (int row = 0; row < rows; ++row) {
    float sum = 0;
    for (int group = 0; group < groups; ++group) {
      const Weights& w = matrix[row * groups + group];
      const Inputs& x = vector[group];
      int low = 0, high = 0;
      for (int j = 0; j < 16; ++j) {
        low += (w.nibbles[j] & 15) * x.values[j];
        high += (w.nibbles[j] >> 4) * x.values[j + 16];
      }
      const int dot = low + high;
      sum += w.scale * x.scale * (dot - 8 * x.total);
    }
    out[row] = sum;
  }
}

int main(int argc, char** argv) {
  Benchmark benchmark("matvec_4bit_dp4a", argc, argv);
  const int rows = benchmark.size(2048, 30), groups = benchmark.size(128, 40);
  std::vector<Weights> matrix(rows * groups);
  std::vector<Inputs> vector(groups);
  std::vector<float> want(rows);
  for (Weights& w : matrix) {
    w.scale = random_int(1, 4) / 16.0f;
    for (uint8_t& pair : w.nibbles) pair = random_int(0, 255);
  }
  for (Inputs& x : vector) {
    x.scale = random_int(1, 4) / 64.0f;
    for (int8_t& value : x.values) x.total += value = random_int(-127, 127);
  }
  Buffer<Weights> d_matrix(matrix);
  Buffer<Inputs> d_vector(vector);
  Buffer<float> d_out(rows);
  const dim3 grid((rows + rows_per_block - 1) / rows_per_block), block(32, rows_per_block);
  benchmark.time(
      12,
      [&] {
        multiply<<<grid, block>>>(d_matrix.data(), d_vector.data(), d_out.data(), rows, groups);
      },
      [&] { multiply_loop(matrix.data(), vector.data(), want.data(), rows, groups); });
  return benchmark.report(agree(d_out.read(), want, 1e-5));
}
