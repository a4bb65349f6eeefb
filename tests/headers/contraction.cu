// Which products fuse with sums. The values are those of nvcc's build on an H100.
#include <cuda_fp16.h>

#include "../harness/expect_in_kernels.h"

__device__ float late(float value) {
  volatile float copy = value;
  return copy;
}

__device__ half late_half(float value) { return __float2half(late(value)); }

__device__ float stored;

__global__ void floats() {
  const auto product = [] { return late(1.0000001f) * late(3.0000007f); };
  EXPECT(product() + late(-3.000001f) == 0x1.00000cp-23f);
  const float shared = product();
  stored = shared;
  EXPECT(shared + late(-3.000001f) == 0x1p-22f);
  const float a = late(1.0000001f), b = late(3.0000007f);
  EXPECT(a * b - b * a == 0);
}

__global__ void halves() {
  const auto a = [] { return late_half(1.001f); };
  const auto b = [] { return late_half(3.003f); };
  const half c = late_half(3.006f);
  const half fused = __hfma(a(), b(), -c);
  EXPECT(__half_as_ushort(fused) == 0x1404);
  EXPECT(-c + a() * b() == fused && a() * b() - c == fused && c - a() * b() == -fused);
  EXPECT(__hmul_rn(a(), b()) - c != fused);
  const half2 pair = __half2half2(a()) * __half2half2(b()) - __half2half2(c);
  EXPECT(pair.x == fused && pair.y == fused);
}

int main() {
  floats<<<1, 1>>>();
  halves<<<1, 1>>>();
  return verdict();
}
