// Per-thread arrays with dynamic indices, structs passed and returned by value, and generic
// pointers that refer to local, shared or global memory depending on the thread.
#include <cuda_runtime.h>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

constexpr int kBlock = 48, kItems = 13;

struct Params {
  char bias;
  double scale;
  short weights[kItems];
};
struct Summary {
  int median;
  double weighted;
  unsigned char buckets[5];
};

__device__ __noinline__ void insertionSort(int* a, int n) {
  for (int i = 1; i < n; i++) {
    int v = a[i], j = i;
    for (; j > 0 && a[j - 1] > v; j--) a[j] = a[j - 1];
    a[j] = v;
  }
}

__device__ __noinline__ Summary summarize(const int* sorted, int n, Params p) {
  Summary s{sorted[n / 2], 0, {}};
  p.weights[n - 1] += p.bias;  // changes this call's copy only
  for (int i = 0; i < n; i++) {
    s.weighted += p.scale * p.weights[i] * sorted[i];
    s.buckets[sorted[i] % 5]++;
  }
  return s;
}

__global__ void analyze(int* rows, Summary* out, Params p) {
  __shared__ int shared[kBlock][kItems];
  int local[kItems];
  int i = blockIdx.x * kBlock + threadIdx.x, *row = rows + i * kItems;
  int* spaces[] = {local, shared[threadIdx.x], row};
  int *work = spaces[row[0] % 3], n = 1 + row[1] % kItems;
  for (int k = 0; k < n; k++) work[k] = row[k];
  insertionSort(work, n);
  Summary s = summarize(work, n, p);
  s.median += p.weights[n - 1];
  out[i] = s;
}

int main() {
  const int count = 10 * kBlock;
  std::mt19937 rng(11);
  std::vector<int> rows(count * kItems);
  for (int& v : rows) v = rng() % 10000;
  Params p{9, 0.25, {}};
  for (short& w : p.weights) w = int(rng() % 200) - 100;
  int* dRows = upload(rows);
  Summary* dOut = upload(std::vector<Summary>(count));
  analyze<<<count / kBlock, kBlock>>>(dRows, dOut, p);
  auto out = download(dOut, count);
  for (int i = 0; i < count; i++) {
    int *row = &rows[i * kItems], n = 1 + row[1] % kItems;
    std::vector<int> v(row, row + n);
    std::sort(v.begin(), v.end());
    if (row[0] % 3 == 2) std::copy(v.begin(), v.end(), row);
    int dot = p.bias * v.back(), median = v[n / 2] + p.weights[n - 1], buckets[5] = {};
    for (int k = 0; k < n; k++) dot += p.weights[k] * v[k], buckets[v[k] % 5]++;
    EXPECT_OR_SAY(out[i].median == median, "median[%d]: %d, want %d", i, out[i].median, median);
    EXPECT_OR_SAY(out[i].weighted == dot / 4.0, "weighted[%d]: %g, want %g", i, out[i].weighted,
                  dot / 4.0);
    for (int b = 0; b < 5; b++)
      EXPECT_OR_SAY(out[i].buckets[b] == buckets[b], "row %d bucket %d", i, b);
  }
  same("rows", download(dRows, rows.size()), rows);
  release(dRows, dOut);
  puts("PASS");
}
