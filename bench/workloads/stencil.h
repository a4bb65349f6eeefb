// One step of 2-D heat diffusion (5 points), straight from global memory. The border is copied.
#include "../harness/sizes.h"

#define WIDTH 6000
#define HEIGHT CPU_OR_GPU(4000, 12000)
#define CENTRE 0.6f
#define SIDE 0.1f
#define BLOCK_X 32
#define BLOCK_Y 8

#ifdef __cplusplus
#include "../harness/bench.h"

struct Problem {
  const char* name = "stencil";
  bench::Tolerance tolerance{1e-6};
  std::vector<float> in = bench::random_floats(WIDTH * HEIGHT, 1, 0, 1);

  void reference(float* out) const {
    for (int y = 0; y < HEIGHT; ++y) {
      for (int x = 0; x < WIDTH; ++x) {
        const int i = y * WIDTH + x;
        if (x > 0 && x < WIDTH - 1 && y > 0 && y < HEIGHT - 1)
          out[i] = CENTRE * in[i] + SIDE * (in[i - 1] + in[i + 1] + in[i - WIDTH] + in[i + WIDTH]);
        else
          out[i] = in[i];
      }
    }
  }
};
#endif
