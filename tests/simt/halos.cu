// The ways in which kernels fill the edges of a shared tile, and clamp indices across barriers.
// Each is compiled specially, so each runs for sizes at which the edges fall in different lanes.
#include <algorithm>
#include <numeric>

#include "../harness/buffers.h"

template <int kWidth, int kHeight>
__global__ void neighbours(const unsigned* in, unsigned* out, int width, int height) {
  __shared__ unsigned tile[kHeight + 2][kWidth + 2];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int x = blockIdx.x * kWidth + tx, y = blockIdx.y * kHeight + ty, i = y * width + x;
  const bool is_inside = x < width && y < height;
  if (is_inside) {
    tile[ty + 1][tx + 1] = in[i];
    if (tx == 0) tile[ty + 1][0] = in[x > 0 ? i - 1 : i];
    if (tx == kWidth - 1 || x == width - 1) tile[ty + 1][tx + 2] = in[x < width - 1 ? i + 1 : i];
    if (ty < 1) tile[0][tx + 1] = in[y > 0 ? i - width : i];
    if (ty >= kHeight - 1 || y == height - 1)
      tile[ty + 2][tx + 1] = in[y < height - 1 ? i + width : i];
  }
  __syncthreads();
  if (!is_inside) return;
  out[i] =
      tile[ty + 1][tx] + 3 * tile[ty + 1][tx + 2] + 5 * tile[ty][tx + 1] + 7 * tile[ty + 2][tx + 1];
  if (tx == 2 && ty == 1) out[i] += x * y;
}

template <int kWidth, int kHeight>
void check_neighbours(int width, int height) {
  std::vector<unsigned> in(width * height), want(in.size());
  std::iota(in.begin(), in.end(), 1);
  const auto at = [&](int x, int y) {
    return in[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
  };
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      want[y * width + x] = at(x - 1, y) + 3 * at(x + 1, y) + 5 * at(x, y - 1) + 7 * at(x, y + 1) +
                            (x % kWidth == 2 && y % kHeight == 1 ? x * y : 0);
    }
  }
  unsigned *from = upload(in), *to = upload(in);
  const dim3 grid((width + kWidth - 1) / kWidth, (height + kHeight - 1) / kHeight);
  neighbours<kWidth, kHeight><<<grid, dim3(kWidth, kHeight)>>>(from, to, width, height);
  same("neighbours", download(to, in.size()), want);
  release(from), release(to);
}

constexpr int kRow = 256;

__global__ void smooth(const unsigned* in, unsigned* out, int length, int steps) {
  __shared__ unsigned row[kRow];
  const int t = threadIdx.x, left = max(t - 1, 0), right = min(t + 1, length - 1);
  if (t < length) row[t] = in[t];
  for (int step = 0; step < steps; ++step) {
    __syncthreads();
    const unsigned sum = t < length ? row[left] + 3 * row[right] + in[t] : 0;
    __syncthreads();
    row[t] = sum;
  }
  if (t < length) out[t] = row[t];
}

void check_smooth(int length, int steps) {
  std::vector<unsigned> in(length);
  std::iota(in.begin(), in.end(), 1);
  std::vector<unsigned> want = in;
  for (int step = 0; step < steps; ++step) {
    const std::vector<unsigned> row = want;
    for (int t = 0; t < length; ++t)
      want[t] = row[std::max(t - 1, 0)] + 3 * row[std::min(t + 1, length - 1)] + in[t];
  }
  unsigned *from = upload(in), *to = upload(in);
  smooth<<<1, kRow>>>(from, to, length, steps);
  same("smooth", download(to, length), want);
  release(from), release(to);
}

int main() {
  for (const int width : {1, 64, 203}) {
    check_neighbours<16, 16>(width, 99);
    check_neighbours<8, 4>(width, 41);
    check_neighbours<13, 5>(width, 41);
  }
  for (const int length : {1, 224, 250, kRow}) check_smooth(length, 9);
}
