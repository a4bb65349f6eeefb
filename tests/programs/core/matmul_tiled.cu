// Shared-memory tiled matrix product in float and double, with sizes that no tile divides.
#include <cuda_runtime.h>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

template <class T, int Tile>
__global__ void matmul(const T* a, const T* b, T* c, int m, int n, int k) {
  __shared__ T as[Tile][Tile], bs[Tile][Tile + 1];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * Tile + ty, col = blockIdx.x * Tile + tx;
  T sum = 0;
  for (int base = 0; base < k; base += Tile) {
    as[ty][tx] = row < m && base + tx < k ? a[row * k + base + tx] : T(0);
    bs[ty][tx] = col < n && base + ty < k ? b[(base + ty) * n + col] : T(0);
    __syncthreads();
    for (int i = 0; i < Tile; i++) sum += as[ty][i] * bs[i][tx];
    __syncthreads();
  }
  if (row < m && col < n) c[row * n + col] = sum;
}

template <class T, int Tile>
void run(int m, int n, int k, double tolerance) {
  std::mt19937 rng(m);
  std::vector<T> a(m * k), b(k * n);
  for (T& v : a) v = T(rng() % 2001) / 1000 - 1;
  for (T& v : b) v = T(rng() % 2001) / 1000 - 1;
  T *da = upload(a), *db = upload(b), *dc = upload(std::vector<T>(m * n));
  dim3 grid((n + Tile - 1) / Tile, (m + Tile - 1) / Tile);
  matmul<T, Tile><<<grid, dim3(Tile, Tile)>>>(da, db, dc, m, n, k);
  auto c = download(dc, m * n);
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double want = 0, got = c[i * n + j];
      for (int p = 0; p < k; p++) want += double(a[i * k + p]) * b[p * n + j];
      EXPECT_OR_SAY(std::fabs(got - want) < tolerance, "tile %d c[%d][%d]: %g, want %g", Tile, i, j,
                    got, want);
    }
  release(da, db, dc);
}

int main() {
  run<float, 16>(101, 67, 83, 1e-4);
  run<float, 32>(33, 65, 47, 1e-4);
  run<double, 6>(29, 1, 53, 1e-12);
  puts("PASS");
}
