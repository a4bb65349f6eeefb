#!/usr/bin/env bash
# A kernel with hundreds of waits keeps its tables' flags in memory, and threads still meet rightly.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

cat >ring.cu <<'END'
#include <cassert>
constexpr int kSteps = 55;
__global__ void pass_round() {
  __shared__ unsigned ring[64];
  const unsigned seat = threadIdx.x;
  unsigned value = seat;
#pragma unroll
  for (int step = 0; step < kSteps; ++step) {
    ring[seat] = value;
    __syncthreads();
    value = ring[(seat + 1) % 64];
    __syncthreads();
  }
  // One barrier that counts makes all of them go through the tables.
  assert(__syncthreads_count(value == (seat + kSteps) % 64) == 64);
}
int main() {
  pass_round<<<2, 64>>>();
  return cudaDeviceSynchronize();
}
END
anywarp-cc ring.cu -o ring
ANYWARP_TIER=plain prints "" ./ring
ANYWARP_TIER=quick ANYWARP_DUMP=dump prints "" ./ring
has 'call i64 @flags.count' dump/*/*-widen.ll
