// A Jacobi step whose parallel loops the compiler finds, and a reduction whose loops are named.
// See docs/guide/openacc.md for how to build it.
#include <openacc.h>
#include <stdio.h>

enum { kSize = 256 };
static int grid[kSize][kSize], next[kSize][kSize];

int main(void) {
  for (int y = 0; y < kSize; ++y) {
    for (int x = 0; x < kSize; ++x) grid[y][x] = x * y % 17;
  }
  long sum = 0;
  int on_device = 0;
#pragma acc data copyin(grid) copy(next)
  {
#pragma acc kernels present(grid, next)
    for (int y = 1; y < kSize - 1; ++y) {
      for (int x = 1; x < kSize - 1; ++x) {
        next[y][x] = grid[y - 1][x] + grid[y + 1][x] + grid[y][x - 1] + grid[y][x + 1];
      }
    }
#pragma acc parallel loop gang worker reduction(+ : sum) reduction(| : on_device)
    for (int y = 0; y < kSize; ++y) {
      on_device |= acc_on_device(acc_device_nvidia);
#pragma acc loop vector reduction(+ : sum)
      for (int x = 0; x < kSize; ++x) sum += next[y][x];
    }
  }

  for (int y = 1; y < kSize - 1; ++y) {
    for (int x = 1; x < kSize - 1; ++x) {
      sum -= grid[y - 1][x] + grid[y + 1][x] + grid[y][x - 1] + grid[y][x + 1];
    }
  }
  puts(!on_device ? "FAIL: it ran on the host" : sum != 0 ? "FAIL" : "PASS");
  return !on_device || sum != 0;
}
