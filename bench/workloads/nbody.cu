#include <cuda_runtime.h>

#include "nbody.h"

__global__ void nbody(int n, const float4* bodies, float4* out) {
  __shared__ float4 tile[BLOCK];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 self = bodies[i];

  float ax = 0.0f, ay = 0.0f, az = 0.0f;
  for (int base = 0; base < n; base += BLOCK) {
    tile[threadIdx.x] = bodies[base + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < BLOCK; ++j) {
      float4 other = tile[j];
      float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      float inverse = rsqrtf(SOFTENING + dx * dx + dy * dy + dz * dz);
      float scale = other.w * inverse * inverse * inverse;
      ax += dx * scale;
      ay += dy * scale;
      az += dz * scale;
    }
    __syncthreads();
  }
  out[i] = make_float4(ax, ay, az, 0.0f);
}

int main() {
  const Problem p;
  bench::Buffer<float> bodies(p.bodies), out(4 * COUNT);
  const auto launch = [&] {
    nbody<<<COUNT / BLOCK, BLOCK>>>(COUNT, reinterpret_cast<const float4*>(bodies.data),
                                    reinterpret_cast<float4*>(out.data));
  };
  const double ms = bench::best_ms(launch);
  std::vector<float> got = out.read();
  got.resize(4 * CHECKED);
  return bench::report(p, got, ms);
}
