// Sum of integers: a shared tree, warp shuffles for its last steps, one atomic per block.
#include "../harness/sizes.h"

#define COUNT CPU_OR_GPU(48000000, 128000000)
#define BLOCK 256  // each thread loads two elements

#ifdef __cplusplus
#include "../harness/bench.h"

struct Problem {
  const char* name = "reduce";
  bench::Tolerance tolerance{};
  std::vector<int> in = bench::random_ints<int>(COUNT, 1, CPU_OR_GPU(32, 16));

  void reference(int* total) const {
    int sum = 0;
    for (int value : in) sum += value;
    *total = sum;
  }
};
#endif
