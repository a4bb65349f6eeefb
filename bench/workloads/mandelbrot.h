// Escape times of the Mandelbrot set: a loop whose length differs from thread to thread.
#include "../harness/sizes.h"

#define WIDTH CPU_OR_GPU(1536, 6144)
#define HEIGHT CPU_OR_GPU(1024, 4096)
#define LEFT -2.125f
#define TOP -1.0f
#define STEP (1.0f / CPU_OR_GPU(512, 2048))  // a power of two, so that the coordinates are exact
#define LIMIT 256
#define BLOCK 16  // in both directions

#ifdef __cplusplus
#include "../harness/bench.h"

struct Problem {
  const char* name = "mandelbrot";
  // Orbits near the boundary are chaotic: FMA contraction changes a few of the counts.
  bench::Tolerance tolerance{0, 0, 0.004};

  void reference(int* out) const {
    for (int y = 0; y < HEIGHT; ++y) {
      for (int x = 0; x < WIDTH; ++x) {
        const float cr = LEFT + x * STEP, ci = TOP + y * STEP;
        float zr = 0, zi = 0;
        int count = 0;
        while (count < LIMIT && zr * zr + zi * zi <= 4) {
          const float next = zr * zr - zi * zi + cr;
          zi = 2 * zr * zi + ci;
          zr = next;
          ++count;
        }
        out[y * WIDTH + x] = count;
      }
    }
  }
};
#endif
