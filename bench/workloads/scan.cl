#include "scan.h"

// Core OpenCL has no warp shuffle: the doubling steps go between two halves of local memory.
static int block_scan(int value, local int* sums) {
  int t = get_local_id(0), half_in_use = 0;
  for (int offset = 1; offset < BLOCK; offset *= 2) {
    sums[half_in_use + t] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t >= offset) value += sums[half_in_use + t - offset];
    half_in_use = BLOCK - half_in_use;
  }
  return value;
}

kernel void scan_blocks(int n, global const int* in, global int* out, global int* totals) {
  local int sums[2 * BLOCK];
  int i = get_global_id(0);
  int sum = block_scan(i < n ? in[i] : 0, sums);
  if (i < n) out[i] = sum;
  if (get_local_id(0) == BLOCK - 1) totals[get_group_id(0)] = sum;
}

kernel void scan_totals(int n, global int* totals) {
  local int sums[2 * BLOCK];
  local int last;
  int carry = 0;
  for (int base = 0; base < n; base += BLOCK) {
    int i = base + get_local_id(0);
    int sum = carry + block_scan(i < n ? totals[i] : 0, sums);
    if (i < n) totals[i] = sum;
    if (get_local_id(0) == BLOCK - 1) last = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    carry = last;
  }
}

kernel void add_totals(int n, global int* out, global const int* totals) {
  int i = get_global_id(0);
  if (get_group_id(0) > 0 && i < n) out[i] += totals[get_group_id(0) - 1];
}
