// Host program of the OpenCL peer.
#include "blur.h"

int main() {
  const Problem p;
  bench::Buffer<uint8_t> in(p.in), out(p.in.size());
  const bench::Dim grid{bench::blocks(WIDTH, BLOCK), bench::blocks(HEIGHT, BLOCK)};
  const bench::Kernel launch("blur.cl", "blur", grid, {BLOCK, BLOCK}, WIDTH, HEIGHT, in.data,
                             out.data);
  const double ms = bench::best_ms(launch);
  return bench::report(p, out.read(), ms);
}
