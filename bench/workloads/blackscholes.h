// Black-Scholes prices of European options: all the calls, then all the puts.
#include "../harness/sizes.h"

#define COUNT CPU_OR_GPU(4000000, 32000000)
#define RATE 0.03f
#define VOLATILITY 0.25f
#define BLOCK 256

// The upper tail of the normal distribution at x >= 0 is exp(-x * x / 2) * TAIL(TAIL_ARGUMENT(x))
// (Abramowitz and Stegun, 26.2.17).
#define TAIL_ARGUMENT(x) (1.0f / (1.0f + 0.2316419f * (x)))
#define TAIL(k)      \
  (0.39894228f * k * \
   (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f)))))

#ifdef __cplusplus
#include "../harness/bench.h"

struct Problem {
  const char* name = "blackscholes";
  bench::Tolerance tolerance{2e-4};
  std::vector<float> spot = bench::random_floats(COUNT, 1, 20, 80);
  std::vector<float> strike = bench::random_floats(COUNT, 2, 20, 80);
  std::vector<float> years = bench::random_floats(COUNT, 3, 0.5f, 5);

  static float normal_cdf(float x) {
    const float k = TAIL_ARGUMENT(std::fabs(x));
    const float tail = std::exp(-0.5f * x * x) * TAIL(k);
    return x > 0 ? 1 - tail : tail;
  }

  void reference(float* prices) const {
    for (int i = 0; i < COUNT; ++i) {
      const float s = spot[i], k = strike[i], t = years[i];
      const float spread = VOLATILITY * std::sqrt(t);
      const float d = (std::log(s / k) + (RATE + 0.5f * VOLATILITY * VOLATILITY) * t) / spread;
      const float n1 = normal_cdf(d), n2 = normal_cdf(d - spread);
      const float discounted = k * std::exp(-RATE * t);
      prices[i] = s * n1 - discounted * n2;
      prices[COUNT + i] = discounted * (1 - n2) - s * (1 - n1);
    }
  }
};
#endif
