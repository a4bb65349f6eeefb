// Whole float4 records read through a table of indices.
#include "../kernels.h"

constexpr int neighbours = 64;

__host__ __device__ inline float pull(float4 me, float4 other) {
  float x = other.x - me.x, y = other.y - me.y, z = other.z - me.z;
  return other.w * (x * x + y * y + z * z);
}

__global__ void pull_all(const float4* point, const int* neighbour, float* out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float4 me = point[i];
  float sum = 0;
  for (int k = 0; k < neighbours; ++k) sum += pull(me, point[neighbour[k * count + i]]);
  out[i] = sum;
}

LOOP void pull_loop(const float4* __restrict__ point, const int* __restrict__ neighbour,
                    float* __restrict__ out, int count) {
  std::fill_n(out, count, 0.0f);
  for (int k = 0; k < neighbours; ++k)
    for (int i = 0; i < count; ++i) out[i] += pull(point[i], point[neighbour[k * count + i]]);
}

int main(int argc, char** argv) {
  Benchmark benchmark("struct_gather", argc, argv);
  const int count = benchmark.size(12000, 600);
  std::vector<float4> point(count);
  for (int i = 0; i < count; ++i) point[i] = make_float4(i % 7, i % 11, i % 13, i % 3);
  std::vector<int> neighbour = random_values<int>(neighbours * count, 0, count - 1);
  std::vector<float> want(count);
  Buffer<float4> d_point(point);
  Buffer<int> d_neighbour(neighbour);
  Buffer<float> d_out(count);
  benchmark.time(
      10,
      [&] {
        pull_all<<<(count + 255) / 256, 256>>>(d_point.data(), d_neighbour.data(), d_out.data(),
                                               count);
      },
      [&] { pull_loop(point.data(), neighbour.data(), want.data(), count); });
  return benchmark.report(d_out.read() == want);
}
