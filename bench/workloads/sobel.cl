#include "sobel.h"

kernel void sobel(int width, int height, global const uchar* in, global uchar* out) {
  local uchar tile[BLOCK_Y + 2][BLOCK_X + 2];
  int tx = get_local_id(0), ty = get_local_id(1);
  int left = get_group_id(0) * BLOCK_X, top = get_group_id(1) * BLOCK_Y;

  for (int j = ty; j < BLOCK_Y + 2; j += BLOCK_Y) {
    int row = min(max(top + j - 1, 0), height - 1);
    for (int i = tx; i < BLOCK_X + 2; i += BLOCK_X)
      tile[j][i] = in[row * width + min(max(left + i - 1, 0), width - 1)];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  int x = left + tx, y = top + ty;
  if (x >= width || y >= height) return;
  int gx = tile[ty][tx + 2] + 2 * tile[ty + 1][tx + 2] + tile[ty + 2][tx + 2] - tile[ty][tx] -
           2 * tile[ty + 1][tx] - tile[ty + 2][tx];
  int gy = tile[ty + 2][tx] + 2 * tile[ty + 2][tx + 1] + tile[ty + 2][tx + 2] - tile[ty][tx] -
           2 * tile[ty][tx + 1] - tile[ty][tx + 2];
  out[y * width + x] = min(abs(gx) + abs(gy), 255u);
}
