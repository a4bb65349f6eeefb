// Host program of the OpenCL peer.
#include "spmv.h"

int main() {
  const Problem p;
  bench::Buffer<int> starts(p.starts), columns(p.columns);
  bench::Buffer<float> values(p.values), x(p.x), y(ROWS);
  const bench::Kernel launch("spmv.cl", "spmv", {bench::blocks(ROWS, BLOCK)}, {BLOCK}, ROWS,
                             starts.data, columns.data, values.data, x.data, y.data);
  const double ms = bench::best_ms(launch);
  return bench::report(p, y.read(), ms);
}
