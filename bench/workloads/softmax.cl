#include "softmax.h"

// Core OpenCL has no warp shuffle: each 32 work-items reduce by a tree in local memory.
kernel void softmax(int columns, global const float* restrict in, global float* restrict out) {
  local float maxima[BLOCK], sums[BLOCK];
  int t = get_local_id(0), lane = t % 32;
  size_t row = get_global_id(0) / 32;
  in += row * columns;
  out += row * columns;

  float largest = -INFINITY;
  for (int i = lane; i < columns; i += 32) largest = fmax(largest, in[i]);
  maxima[t] = largest;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int offset = 16; offset > 0; offset /= 2) {
    if (lane < offset) maxima[t] = fmax(maxima[t], maxima[t + offset]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  largest = maxima[t - lane];

  float sum = 0.0f;
  for (int i = lane; i < columns; i += 32) {
    float power = exp(in[i] - largest);
    out[i] = power;
    sum += power;
  }
  sums[t] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int offset = 16; offset > 0; offset /= 2) {
    if (lane < offset) sums[t] += sums[t + offset];
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  float scale = 1.0f / sums[t - lane];
  for (int i = lane; i < columns; i += 32) out[i] *= scale;
}
