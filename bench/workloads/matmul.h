// C = A * B for square row-major matrices, through 16x16 shared tiles.
#include "../harness/sizes.h"

#define SIZE CPU_OR_GPU(960, 2048)  // a multiple of TILE, and of the ISPC register block
#define TILE 16

#ifdef __cplusplus
#include "../harness/bench.h"

struct Problem {
  const char* name = "matmul";
  bench::Tolerance tolerance{CPU_OR_GPU(2e-4, 5e-4)};
  std::vector<float> a = bench::random_floats(SIZE * SIZE, 1, -1, 1);
  std::vector<float> b = bench::random_floats(SIZE * SIZE, 2, -1, 1);

  void reference(float* c) const {
    for (int i = 0; i < SIZE; ++i) {
      std::fill_n(c + i * SIZE, SIZE, 0.0f);
      for (int k = 0; k < SIZE; ++k) {
        const float scale = a[i * SIZE + k];
        for (int j = 0; j < SIZE; ++j) c[i * SIZE + j] += scale * b[k * SIZE + j];
      }
    }
  }
};
#endif
