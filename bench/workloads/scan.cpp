// Host program of the OpenCL peer.
#include "scan.h"

int main() {
  const Problem p;
  const unsigned grid = bench::blocks(COUNT, BLOCK);
  bench::Buffer<int> in(p.in), out(COUNT), totals(grid);
  const bench::Kernel scan_blocks("scan.cl", "scan_blocks", {grid}, {BLOCK}, COUNT, in.data,
                                  out.data, totals.data);
  const bench::Kernel scan_totals("scan.cl", "scan_totals", {1}, {BLOCK}, grid, totals.data);
  const bench::Kernel add_totals("scan.cl", "add_totals", {grid}, {BLOCK}, COUNT, out.data,
                                 totals.data);
  const double ms = bench::best_ms([&] {
    scan_blocks();
    scan_totals();
    add_totals();
  });
  return bench::report(p, out.read(), ms);
}
