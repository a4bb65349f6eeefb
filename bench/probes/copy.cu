// Moves memory and does nothing else, which shows how far more cores can take a workload that is
// bound by memory.
#include <cuda_runtime.h>

#include "../harness/bench.h"

__global__ void copy(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i];
}

int main() {
  constexpr int kCount = 64 << 20;
  const bench::Buffer<float> in(kCount), out(kCount);
  std::printf("ms %.5f\n", bench::best_ms([&] { copy<<<kCount / 256, 256>>>(in.data, out.data); }));
}
