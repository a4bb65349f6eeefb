// Bitonic sort of 32-bit keys: steps within a tile run in shared memory, wider ones a launch each.
#include "../harness/sizes.h"

#define COUNT CPU_OR_GPU(1 << 19, 1 << 24)
#define BLOCK 512
#define TILE (2 * BLOCK)  // each thread orders one pair

#ifdef __cplusplus
#include "../harness/bench.h"

struct Problem {
  const char* name = "sort";
  bench::Tolerance tolerance{};
  std::vector<unsigned> keys = bench::random_ints<unsigned>(COUNT, 1, UINT32_MAX);

  void reference(unsigned* out) const { std::sort(out, std::copy(keys.begin(), keys.end(), out)); }
};
#endif
