// Histogram of bytes: shared atomics in each block, then global atomics to merge.
#include "../harness/sizes.h"

#define COUNT CPU_OR_GPU(32000000, 400000000)
#define BINS 256
#define GRID CPU_OR_GPU(1024, 4096)
#define BLOCK 256

#ifdef __cplusplus
#include "../harness/bench.h"

struct Problem {
  const char* name = "histogram";
  bench::Tolerance tolerance{};
  std::vector<uint8_t> in = bench::random_ints<uint8_t>(COUNT, 1, BINS);

  void reference(unsigned* bins) const {
    std::fill_n(bins, BINS, 0u);
    for (uint8_t value : in) ++bins[value];
  }
};
#endif
