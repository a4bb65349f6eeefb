// Sobel edges of an image of bytes, through a shared tile with a halo clamped at the edges.
#include "../harness/sizes.h"

#define WIDTH CPU_OR_GPU(3840, 15360)
#define HEIGHT CPU_OR_GPU(2160, 8640)
#define BLOCK_X 32
#define BLOCK_Y 8

#ifdef __cplusplus
#include "../harness/bench.h"

struct Problem {
  const char* name = "sobel";
  bench::Tolerance tolerance{};
  std::vector<uint8_t> in = bench::random_ints<uint8_t>(WIDTH * HEIGHT, 1, 128);

  void reference(uint8_t* out) const {
    for (int y = 0; y < HEIGHT; ++y) {
      const uint8_t* above = &in[std::max(y - 1, 0) * WIDTH];
      const uint8_t* row = &in[y * WIDTH];
      const uint8_t* below = &in[std::min(y + 1, HEIGHT - 1) * WIDTH];
      for (int x = 0; x < WIDTH; ++x) {
        const int left = std::max(x - 1, 0), right = std::min(x + 1, WIDTH - 1);
        const int gx = above[right] + 2 * row[right] + below[right] - above[left] - 2 * row[left] -
                       below[left];
        const int gy =
            below[left] + 2 * below[x] + below[right] - above[left] - 2 * above[x] - above[right];
        *out++ = std::min(std::abs(gx) + std::abs(gy), 255);
      }
    }
  }
};
#endif
