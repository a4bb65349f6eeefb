#include "spmv_warp.h"

// Core OpenCL has no warp shuffle: each 32 work-items reduce by a tree in local memory.
kernel void spmv_warp(int rows, global const int* restrict starts,
                      global const int* restrict columns, global const float* restrict values,
                      global const float* restrict x, global float* restrict y) {
  local float sums[BLOCK];
  int t = get_local_id(0), lane = t % 32;
  int row = get_global_id(0) / 32;

  float sum = 0.0f;
  if (row < rows)
    for (int i = starts[row] + lane; i < starts[row + 1]; i += 32) sum += values[i] * x[columns[i]];
  sums[t] = sum;
  for (int offset = 16; offset > 0; offset /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < offset) sums[t] += sums[t + offset];
  }
  if (lane == 0 && row < rows) y[row] = sums[t];
}
