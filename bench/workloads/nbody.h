// All-pairs gravitational accelerations, through shared tiles of bodies.
#include "../harness/sizes.h"

#define COUNT CPU_OR_GPU(8192, 262144)   // a multiple of BLOCK
#define CHECKED CPU_OR_GPU(COUNT, 1024)  // the first bodies, which the reference computes
#define SOFTENING 0.01f
#define BLOCK 256

#ifdef __cplusplus
#include "../harness/bench.h"

struct Problem {
  const char* name = "nbody";
  bench::Tolerance tolerance{CPU_OR_GPU(0.05, 10), 1e-4};  // the sums are typically near COUNT / 3
  std::vector<float> bodies = bench::random_floats(4 * COUNT, 1, 0, 1);  // x, y, z, mass

  void reference(float* out) const {  // x, y, z, 0
    for (int i = 0; i < 4 * CHECKED; i += 4) {
      float ax = 0, ay = 0, az = 0;
      for (int j = 0; j < 4 * COUNT; j += 4) {
        const float dx = bodies[j] - bodies[i];
        const float dy = bodies[j + 1] - bodies[i + 1];
        const float dz = bodies[j + 2] - bodies[i + 2];
        const float inverse = 1 / std::sqrt(SOFTENING + dx * dx + dy * dy + dz * dz);
        const float scale = bodies[j + 3] * inverse * inverse * inverse;
        ax += dx * scale;
        ay += dy * scale;
        az += dz * scale;
      }
      out[i] = ax;
      out[i + 1] = ay;
      out[i + 2] = az;
      out[i + 3] = 0;
    }
  }
};
#endif
