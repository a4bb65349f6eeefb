// 1-D convolution, zero beyond the ends, through a shared tile with a halo.
#include "../harness/sizes.h"

#define COUNT CPU_OR_GPU(12000000, 48000000)
#define RADIUS 16
#define TAPS (2 * RADIUS + 1)
#define BLOCK 256

#ifdef __cplusplus
#include "../harness/bench.h"

struct Problem {
  const char* name = "convolve";
  bench::Tolerance tolerance{2e-5};
  std::vector<float> in = bench::random_floats(COUNT, 1, -1, 1);
  std::vector<float> weights = bench::random_floats(TAPS, 2, -1, 1);

  void reference(float* out) const {
    for (int i = 0; i < COUNT; ++i) {
      const int first = std::max(0, RADIUS - i), last = std::min(TAPS, COUNT + RADIUS - i);
      float sum = 0;
      for (int k = first; k < last; ++k) sum += weights[k] * in[i + k - RADIUS];
      out[i] = sum;
    }
  }
};
#endif
