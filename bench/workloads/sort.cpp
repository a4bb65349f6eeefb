// Host program of the OpenCL peer.
#include "sort.h"

int main() {
  const Problem p;
  bench::Buffer<unsigned> keys(p.keys);
  const bench::Kernel merge_tiles("sort.cl", "merge_tiles", {COUNT / TILE}, {BLOCK}, keys.data);
  const bench::Kernel merge_step("sort.cl", "merge_step", {COUNT / TILE}, {BLOCK}, keys.data);
  const auto launch = [&] {
    merge_tiles(2, TILE);
    for (unsigned size = 2 * TILE; size <= COUNT; size *= 2) {
      for (unsigned stride = size / 2; stride >= TILE; stride /= 2) merge_step(size, stride);
      merge_tiles(size, size);
    }
  };
  const double ms = bench::best_ms(launch, [&] { keys.write(p.keys); });
  return bench::report(p, keys.read(), ms);
}
