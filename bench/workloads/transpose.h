// Matrix transpose through a padded 32x32 shared tile.
#include "../harness/sizes.h"

#define WIDTH 4800  // both multiples of TILE
#define HEIGHT CPU_OR_GPU(4000, 16000)
#define TILE 32
#define BLOCK_ROWS 8

#ifdef __cplusplus
#include "../harness/bench.h"

struct Problem {
  const char* name = "transpose";
  bench::Tolerance tolerance{};
  std::vector<float> in = bench::random_floats(WIDTH * HEIGHT, 1, -1, 1);

  void reference(float* out) const {
    for (int y = 0; y < HEIGHT; ++y)
      for (int x = 0; x < WIDTH; ++x) out[x * HEIGHT + y] = in[y * WIDTH + x];
  }
};
#endif
