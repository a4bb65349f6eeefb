// Each thread makes several passes over its own row, reading and writing it in place.
#include "../kernels.h"

constexpr int passes = 8;

__global__ void balance(const float* cost, float* weight, int rows, int length) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  cost += row * length;
  weight += row * length;
  float scale = 1;
  for (int pass = 0; pass < passes; ++pass) {
    float total = 0;
    for (int j = 0; j < length; ++j) total += weight[j] = scale + cost[j] * cost[j];
    float inverse = 1 / total, mean = 0;
    for (int j = 0; j < length; ++j) mean += cost[j] * (weight[j] *= inverse);
    scale = mean;
  }
}

LOOP void balance_loop(const float* __restrict__ cost, float* __restrict__ weight, int rows,
                       int length) {
  for (int row = 0; row < rows; ++row, cost += length, weight += length) {
    float scale = 1;
    for (int pass = 0; pass < passes; ++pass) {
      for (int j = 0; j < length; ++j) weight[j] = scale + cost[j] * cost[j];
      float inverse = 1 / sum_of(length, [&](int j) { return weight[j]; });
      for (int j = 0; j < length; ++j) weight[j] *= inverse;
      scale = sum_of(length, [&](int j) { return cost[j] * weight[j]; });
    }
  }
}

int main(int argc, char** argv) {
  Benchmark benchmark("row_per_thread", argc, argv);
  const int rows = benchmark.size(2048, 300), length = benchmark.size(150, 20);
  std::vector<float> cost = random_values<float>(rows * length, 0, 100, 0.01), want(rows * length);
  Buffer<float> d_cost(cost), d_weight(rows * length);
  benchmark.time(
      6,
      [&] { balance<<<(rows + 255) / 256, 256>>>(d_cost.data(), d_weight.data(), rows, length); },
      [&] { balance_loop(cost.data(), want.data(), rows, length); });
  return benchmark.report(agree(d_weight.read(), want, 1e-6));
}
