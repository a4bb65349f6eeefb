// y = a * x + y, in place, with a grid-stride loop.
#include "../harness/sizes.h"

#define COUNT CPU_OR_GPU(20000000, 64000000)
#define ALPHA 1.5f
#define GRID CPU_OR_GPU(1024, 4096)
#define BLOCK 256

#ifdef __cplusplus
#include "../harness/bench.h"

struct Problem {
  const char* name = "saxpy";
  bench::Tolerance tolerance{1e-6};
  std::vector<float> x = bench::random_floats(COUNT, 1, -1, 1);
  std::vector<float> y = bench::random_floats(COUNT, 2, -1, 1);

  void reference(float* out) const {
    for (int i = 0; i < COUNT; ++i) out[i] = ALPHA * x[i] + y[i];
  }
};
#endif
