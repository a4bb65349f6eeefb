// A dot product on the device. See docs/guide/openacc.md for how to build it.
#include <omp.h>
#include <stdio.h>

enum { kSize = 100000 };
static double x[kSize], y[kSize];

int main(void) {
  for (int i = 0; i < kSize; ++i) {
    x[i] = i;
    y[i] = 2;
  }
  double dot = 0;
  int on_host = 0;
#pragma omp target teams distribute parallel for simd map(to : x, y) reduction(+ : dot, on_host)
  for (int i = 0; i < kSize; ++i) {
    dot += x[i] * y[i];
    on_host += omp_is_initial_device();
  }
  const int right = dot == (double)kSize * (kSize - 1);
  puts(on_host ? "FAIL: it ran on the host" : right ? "PASS" : "FAIL");
  return on_host || !right;
}
