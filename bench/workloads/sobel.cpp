// Host program of the OpenCL peer.
#include "sobel.h"

int main() {
  const Problem p;
  bench::Buffer<uint8_t> in(p.in), out(p.in.size());
  const bench::Dim grid{bench::blocks(WIDTH, BLOCK_X), bench::blocks(HEIGHT, BLOCK_Y)};
  const bench::Kernel launch("sobel.cl", "sobel", grid, {BLOCK_X, BLOCK_Y}, WIDTH, HEIGHT, in.data,
                             out.data);
  const double ms = bench::best_ms(launch);
  return bench::report(p, out.read(), ms);
}
