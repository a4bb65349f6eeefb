// Host program of the OpenCL peer.
#include "softmax.h"

int main() {
  const Problem p;
  bench::Buffer<float> in(p.in), out(ROWS * COLUMNS);
  const bench::Kernel launch("softmax.cl", "softmax", {ROWS * 32 / BLOCK}, {BLOCK}, COLUMNS,
                             in.data, out.data);
  const double ms = bench::best_ms(launch);
  return bench::report(p, out.read(), ms);
}
