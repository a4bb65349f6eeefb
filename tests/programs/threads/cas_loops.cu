// Lock-free compare-and-swap retry loops: a float maximum, a 64-bit modular product and pushes
// onto a linked stack.
#include <cuda_runtime.h>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

using u64 = unsigned long long;
constexpr u64 kPrime = 1000000000039ull;

struct State {
  int maxBits, top;
  u64 product;
};

template <class T, class F>
__device__ void atomicUpdate(T* cell, F next) {
  T seen = atomicOr(cell, T(0)), assumed;
  do {
    assumed = seen;
    seen = atomicCAS(cell, assumed, next(assumed));
  } while (seen != assumed);
}

__global__ void combine(const float* values, int* below, State* s) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = values[i];
  atomicUpdate(&s->maxBits, [=](int old) { return __float_as_int(fmaxf(__int_as_float(old), v)); });
  atomicUpdate(&s->product, [=](u64 old) { return old * (i + 2) % kPrime; });
  atomicUpdate(&s->top, [=](int old) {
    below[i] = old;
    return i;
  });
}

int main() {
  const int blocks = 6, threads = 80, n = blocks * threads;
  std::mt19937 rng(23);
  std::vector<float> values(n);
  for (float& v : values) v = -1.0f - rng() % 100000 / 8.0f;
  State start{0, -1, 1};
  float maximum = -INFINITY;
  memcpy(&start.maxBits, &maximum, sizeof maximum);
  float* dValues = upload(values);
  int* dBelow = upload(std::vector<int>(n));
  State* dState = upload(std::vector<State>{start});
  combine<<<blocks, threads>>>(dValues, dBelow, dState);

  State got = download(dState, 1)[0];
  memcpy(&maximum, &got.maxBits, sizeof maximum);
  float wantMaximum = *std::max_element(values.begin(), values.end());
  EXPECT_OR_SAY(maximum == wantMaximum, "maximum %g, want %g", maximum, wantMaximum);
  u64 product = 1;
  for (int i = 0; i < n; i++) product = product * (i + 2) % kPrime;
  EXPECT_OR_SAY(got.product == product, "product %llu, want %llu", got.product, product);
  auto below = download(dBelow, n);
  int depth = 0;
  for (int at = got.top; at != -1 && depth <= n; at = below.at(at)) depth++;
  EXPECT_OR_SAY(depth == n, "stack depth %d, want %d", depth, n);
  release(dValues, dBelow, dState);
  puts("PASS");
}
