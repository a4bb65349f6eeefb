// Inclusive prefix sums: each block scans its part with shuffles, one block scans the totals, and a
// third kernel adds them back.
#include "../harness/sizes.h"

#define COUNT CPU_OR_GPU(8000000, 64000000)
#define BLOCK 512

#ifdef __cplusplus
#include "../harness/bench.h"

struct Problem {
  const char* name = "scan";
  bench::Tolerance tolerance{};
  std::vector<int> in = bench::random_ints<int>(COUNT, 1, 32);

  void reference(int* out) const {
    int sum = 0;
    for (int i = 0; i < COUNT; ++i) out[i] = sum += in[i];
  }
};
#endif
