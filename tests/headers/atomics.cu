// Each atomic, for each type and scope, in global and in shared memory.
#include "../harness/expect_in_kernels.h"

#define STEP(function, before, after, ...)          \
  *cell = T(before);                                \
  EXPECT(function(cell, __VA_ARGS__) == T(before)); \
  EXPECT(*cell == T(after));
#define SCOPES(function, ...)         \
  STEP(function, __VA_ARGS__)         \
  STEP(function##_block, __VA_ARGS__) \
  STEP(function##_system, __VA_ARGS__)

template <class T>
__device__ void order_and_bits(T* cell) {
  const T top = T(1ULL << (8 * sizeof(T) - 1));
  const bool is_signed = top < T(1);
  SCOPES(atomicMin, 5, is_signed ? top : 5, top)
  SCOPES(atomicMax, 5, is_signed ? 5 : top, top)
  SCOPES(atomicAnd, top | 12, top | 8, top | 10)
  SCOPES(atomicOr, 12, top | 14, top | 10)
  SCOPES(atomicXor, 12, top | 6, top | 10)
}

template <class T>
__device__ void swaps(T* cell) {
  SCOPES(atomicExch, 3, -7, T(-7))
  SCOPES(atomicAdd, 3, -4, T(-7))
}

template <class T>
__device__ void compare_and_swap(T* cell) {
  SCOPES(atomicCAS, -3, 9, T(-3), T(9))
  SCOPES(atomicCAS, 3, 3, T(4), T(9))
}

template <class T>
__device__ void words(T* cell) {
  order_and_bits(cell);
  swaps(cell);
  compare_and_swap(cell);
  SCOPES(atomicSub, 3, -4, T(7))
}

__device__ void counters(unsigned* cell) {
  using T = unsigned;
  SCOPES(atomicInc, 4, 5, 5)
  SCOPES(atomicInc, 5, 0, 5)
  SCOPES(atomicDec, 5, 4, 5)
  SCOPES(atomicDec, 0, 5, 5)
  SCOPES(atomicDec, 9, 5, 5)
}

__device__ void doubles(double* cell) {
  using T = double;
  SCOPES(atomicAdd, 1e10, 1e10 + 0.5, 0.5)
}

__device__ void halves(unsigned short* cell) {
  using T = unsigned short;
  STEP(atomicCAS, 3, 60000, T(3), T(60000))
  STEP(atomicCAS, 3, 3, T(4), T(9))
}

struct Cells {
  int i;
  unsigned u;
  long long ll;
  unsigned long long ull;
  float f;
  double d;
  unsigned short h[2];
};
__device__ Cells global_cells;

template <bool kShared>
__global__ void all_atomics() {
  __shared__ Cells shared_cells;
  Cells& cells = kShared ? shared_cells : global_cells;
  words(&cells.i);
  words(&cells.u);
  counters(&cells.u);
  order_and_bits(&cells.ll);
  order_and_bits(&cells.ull);
  swaps(&cells.ull);
  compare_and_swap(&cells.ull);
  swaps(&cells.f);
  doubles(&cells.d);
  halves(&cells.h[1]);
}

int main() {
  all_atomics<false><<<1, 1>>>();
  all_atomics<true><<<1, 1>>>();
  return verdict();
}
