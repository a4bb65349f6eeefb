// 5x5 binomial blur of an RGBA image of uchar4 pixels, with coordinates clamped at the edges.
#include "../harness/sizes.h"

#define WIDTH CPU_OR_GPU(1920, 7680)
#define HEIGHT CPU_OR_GPU(1080, 2160)
#define RADIUS 2
#define WEIGHTS {1, 4, 6, 4, 1}  // in each direction, so all 25 sum to 256
#define BLOCK 16                 // in both directions

#ifdef __cplusplus
#include "../harness/bench.h"

struct Problem {
  const char* name = "blur";
  bench::Tolerance tolerance{};
  std::vector<uint8_t> in = bench::random_ints<uint8_t>(4 * WIDTH * HEIGHT, 1, 256);

  void reference(uint8_t* out) const {
    constexpr int kWeights[] = WEIGHTS;
    for (int y = 0; y < HEIGHT; ++y) {
      for (int x = 0; x < WIDTH; ++x) {
        int sums[4] = {};
        for (int dy = -RADIUS; dy <= RADIUS; ++dy) {
          for (int dx = -RADIUS; dx <= RADIUS; ++dx) {
            const int pixel =
                std::clamp(y + dy, 0, HEIGHT - 1) * WIDTH + std::clamp(x + dx, 0, WIDTH - 1);
            const int weight = kWeights[dy + RADIUS] * kWeights[dx + RADIUS];
            for (int c = 0; c < 4; ++c) sums[c] += weight * in[4 * pixel + c];
          }
        }
        for (int sum : sums) *out++ = sum >> 8;
      }
    }
  }
};
#endif
