#include "sort.h"

// A macro, since it serves both local and global memory.
#define ORDER_PAIR(keys, pair, stride, ascending) \
  do {                                            \
    uint low = 2 * pair - (pair & (stride - 1));  \
    uint a = keys[low], b = keys[low + stride];   \
    if ((a > b) == ascending) {                   \
      keys[low] = b;                              \
      keys[low + stride] = a;                     \
    }                                             \
  } while (0)

kernel void merge_tiles(global uint* keys, uint first_size, uint last_size) {
  local uint tile[TILE];
  uint t = get_local_id(0), pair = get_global_id(0);
  keys += get_group_id(0) * TILE;
  tile[t] = keys[t];
  tile[t + BLOCK] = keys[t + BLOCK];

  for (uint size = first_size; size <= last_size; size *= 2) {
    bool ascending = (pair & (size / 2)) == 0;
    for (uint stride = min(size / 2, (uint)BLOCK); stride > 0; stride /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      ORDER_PAIR(tile, t, stride, ascending);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  keys[t] = tile[t];
  keys[t + BLOCK] = tile[t + BLOCK];
}

kernel void merge_step(global uint* keys, uint size, uint stride) {
  uint pair = get_global_id(0);
  bool ascending = (pair & (size / 2)) == 0;
  ORDER_PAIR(keys, pair, stride, ascending);
}
