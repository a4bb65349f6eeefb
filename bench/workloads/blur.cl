#include "blur.h"

constant int weights[] = WEIGHTS;

kernel void blur(int width, int height, global const uchar4* restrict in,
                 global uchar4* restrict out) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;

  int4 sum = 0;
  for (int dy = -RADIUS; dy <= RADIUS; ++dy) {
    int row = min(max(y + dy, 0), height - 1);
    for (int dx = -RADIUS; dx <= RADIUS; ++dx) {
      uchar4 pixel = in[row * width + min(max(x + dx, 0), width - 1)];
      sum += weights[dy + RADIUS] * weights[dx + RADIUS] * convert_int4(pixel);
    }
  }
  out[y * width + x] = convert_uchar4(sum >> 8);
}
