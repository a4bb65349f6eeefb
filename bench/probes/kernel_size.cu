// The time to compile a kernel of STAGES stages, each with a divergent loop, a branch and barriers.
#include <utility>

#include "../harness/bench.h"

#ifndef STAGES
#define STAGES 8
#endif

constexpr unsigned kBlock = 128;

__host__ __device__ __forceinline__ unsigned mix(unsigned value, unsigned stage,
                                                 const unsigned* table) {
  for (unsigned i = value % 4; i < 4; ++i) value = value * 33 + table[(value >> 8) % kBlock];
  return value & 16 ? value ^ table[stage % kBlock] : value + stage;
}

__device__ __forceinline__ unsigned run_stage(unsigned value, unsigned stage, const unsigned* table,
                                              unsigned* exchange) {
  exchange[threadIdx.x] = mix(value, stage, table);
  __syncthreads();
  value += exchange[(threadIdx.x + stage + 1) % kBlock];
  __syncthreads();
  return value;
}

template <unsigned... Stages>
__global__ void stages(std::integer_sequence<unsigned, Stages...>, const unsigned* table,
                       unsigned* out) {
  __shared__ unsigned exchange[kBlock];
  unsigned value = threadIdx.x;
  ((value = run_stage(value, Stages, table, exchange)), ...);
  out[threadIdx.x] = value;
}

struct Problem {
  const char* name = "kernel_size";
  bench::Tolerance tolerance{};
  std::vector<unsigned> table = bench::random_ints<unsigned>(kBlock, 1, UINT32_MAX);

  void reference(unsigned* out) const {
    unsigned exchange[kBlock];
    for (unsigned t = 0; t < kBlock; ++t) out[t] = t;
    for (unsigned stage = 0; stage < STAGES; ++stage) {
      for (unsigned t = 0; t < kBlock; ++t) exchange[t] = mix(out[t], stage, table.data());
      for (unsigned t = 0; t < kBlock; ++t) out[t] += exchange[(t + stage + 1) % kBlock];
    }
  }
};

int main() {
  const Problem p;
  bench::Buffer<unsigned> table(p.table), out(kBlock);
  const double ms = bench::best_ms([&] {
    stages<<<1, kBlock>>>(std::make_integer_sequence<unsigned, STAGES>(), table.data, out.data);
  });
  return bench::report(p, out.read(), ms);
}
