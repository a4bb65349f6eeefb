// Softmax of each row of a matrix: a warp to a row, with shuffles for the maximum and the sum.
#include "../harness/sizes.h"

#define ROWS CPU_OR_GPU(6144, 65536)  // a multiple of the warps in a block
#define COLUMNS 1000
#define BLOCK 128

#ifdef __cplusplus
#include "../harness/bench.h"

struct Problem {
  const char* name = "softmax";
  bench::Tolerance tolerance{0, 1e-5};
  std::vector<float> in = bench::random_floats(ROWS * COLUMNS, 1, -8, 8);

  void reference(float* out) const {
    for (int start = 0; start < ROWS * COLUMNS; start += COLUMNS) {
      const int end = start + COLUMNS;
      const float largest = *std::max_element(in.begin() + start, in.begin() + end);
      double sum = 0;
      for (int i = start; i < end; ++i) sum += out[i] = std::exp(in[i] - largest);
      for (int i = start; i < end; ++i) out[i] /= static_cast<float>(sum);
    }
  }
};
#endif
