// Monte Carlo paths of a barrier option, each with a 64-bit generator and an early knock-out.
#include "../kernels.h"

struct Option {
  float spot, strike, barrier, drift, volatility;  // drift and volatility are for one step
  int steps;
};

// SplitMix64.
__host__ __device__ inline uint64_t next_bits(uint64_t& state) {
  uint64_t bits = state += 0x9e3779b97f4a7c15ull;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ull;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebull;
  return bits ^ bits >> 31;
}

// The Box-Muller transform.
__host__ __device__ inline float2 normal_pair(uint64_t& state) {
  const uint64_t bits = next_bits(state);
  const float radius = sqrtf(-2 * logf((uint32_t(bits >> 40) + 1) * 0x1p-24f));
  const float angle = 6.2831853f * (uint32_t(bits) >> 8) * 0x1p-24f;
  return make_float2(radius * cosf(angle), radius * sinf(angle));
}

__host__ __device__ inline float payoff_of(const Option& option, uint64_t seed, int path) {
  uint64_t state = seed + (uint64_t(path) << 32);
  float price = option.spot;
  for (int step = 0; step < option.steps; step += 2) {
    const float2 shock = normal_pair(state);
    price *= expf(option.drift + option.volatility * shock.x);
    if (price <= option.barrier) return 0;
    price *= expf(option.drift + option.volatility * shock.y);
    if (price <= option.barrier) return 0;
  }
  return fmaxf(price - option.strike, 0.0f);
}

__global__ void simulate(Option option, uint64_t seed, float* payoff, int paths) {
  const int path = blockIdx.x * blockDim.x + threadIdx.x;
  if (path < paths) payoff[path] = payoff_of(option, seed, path);
}

LOOP void simulate_loop(Option option, uint64_t seed, float* __restrict__ payoff, int paths) {
  for (int path = 0; path < paths; ++path) payoff[path] = payoff_of(option, seed, path);
}

int main(int argc, char** argv) {
  Benchmark benchmark("monte_carlo_paths", argc, argv);
  const int paths = benchmark.size(12000, 300), steps = benchmark.size(52, 12);
  const Option option{100, 100, 80, 0.01f / steps, 0.25f / std::sqrt(float(steps)), steps};
  const uint64_t seed = 2718281828;
  std::vector<float> want(paths);
  Buffer<float> d_payoff(paths);
  benchmark.time(
      1, [&] { simulate<<<(paths + 255) / 256, 256>>>(option, seed, d_payoff.data(), paths); },
      [&] { simulate_loop(option, seed, want.data(), paths); });
  // Rounding may decide a path that just touches the barrier.
  const std::vector<float> got = d_payoff.read();
  int different = 0;
  for (int path = 0; path < paths; ++path) different += !agree(got[path], want[path], 1e-3);
  return benchmark.report(different <= paths / 4000);
}
