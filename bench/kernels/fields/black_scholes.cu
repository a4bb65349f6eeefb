// Black-Scholes prices of European calls and puts, in a grid-stride loop.
#include "../kernels.h"

// The normal distribution function, by the Abramowitz and Stegun polynomial.
__host__ __device__ inline float normal_cdf(float x) {
  const float t = 1 / (1 + 0.2316419f * fabsf(x));
  const float series =
      t *
      (0.31938153f + t * (-0.35656378f + t * (1.7814779f + t * (-1.8212560f + t * 1.3302744f))));
  const float tail = 0.39894228f * expf(-0.5f * x * x) * series;
  return x > 0 ? 1 - tail : tail;
}

__host__ __device__ inline void price(float spot, float strike, float years, float rate,
                                      float volatility, float& call, float& put) {
  const float spread = volatility * sqrtf(years);
  const float d1 = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
  const float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
  const float discounted = strike * expf(-rate * years);
  call = spot * n1 - discounted * n2;
  put = discounted * (1 - n2) - spot * (1 - n1);
}

__global__ void price_all(const float* spot, const float* strike, const float* years, float* call,
                          float* put, float rate, float volatility, int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    price(spot[i], strike[i], years[i], rate, volatility, call[i], put[i]);
}

LOOP void price_loop(const float* __restrict__ spot, const float* __restrict__ strike,
                     const float* __restrict__ years, float* __restrict__ call,
                     float* __restrict__ put, float rate, float volatility, int count) {
  for (int i = 0; i < count; ++i)
    price(spot[i], strike[i], years[i], rate, volatility, call[i], put[i]);
}

int main(int argc, char** argv) {
  Benchmark benchmark("black_scholes", argc, argv);
  const int count = benchmark.size(200003, 1500), blocks = benchmark.size(480, 4);
  const float rate = 0.03f, volatility = 0.25f;
  std::vector<float> spot = random_values<float>(count, 2000, 6000, 0.01);
  std::vector<float> strike = random_values<float>(count, 20, 60);
  std::vector<float> years = random_values<float>(count, 3, 120, 1.0 / 12), call(count), put(count);
  Buffer<float> d_spot(spot), d_strike(strike), d_years(years), d_call(count), d_put(count);
  benchmark.time(
      2,
      [&] {
        price_all<<<blocks, 128>>>(d_spot.data(), d_strike.data(), d_years.data(), d_call.data(),
                                   d_put.data(), rate, volatility, count);
      },
      [&] {
        price_loop(spot.data(), strike.data(), years.data(), call.data(), put.data(), rate,
                   volatility, count);
      });
  return benchmark.report(agree(d_call.read(), call, 1e-4) && agree(d_put.read(), put, 1e-4));
}
