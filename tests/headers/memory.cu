// The vector types' layout, loads and stores with cache hints, and address spaces.
#include "../harness/expect_in_kernels.h"

#define LAYOUT(name, bytes, alignment4)                                         \
  static_assert(sizeof(name##1) == bytes && alignof(name##1) == bytes);         \
  static_assert(sizeof(name##2) == 2 * bytes && alignof(name##2) == 2 * bytes); \
  static_assert(sizeof(name##3) == 3 * bytes && alignof(name##3) == bytes);     \
  static_assert(sizeof(name##4) == 4 * bytes && alignof(name##4) == alignment4);

LAYOUT(char, 1, 4)
LAYOUT(uchar, 1, 4)
LAYOUT(short, 2, 8)
LAYOUT(ushort, 2, 8)
LAYOUT(int, 4, 16)
LAYOUT(uint, 4, 16)
LAYOUT(float, 4, 16)
LAYOUT(long, 8, 16)
LAYOUT(ulong, 8, 16)
LAYOUT(longlong, 8, 16)
LAYOUT(ulonglong, 8, 16)
LAYOUT(double, 8, 16)
static_assert(alignof(double4_16a) == 16 && alignof(double4_32a) == 32);

template <class T>
__device__ bool same(T left, T right) {
  unsigned char bytes[2][sizeof(T)];
  memcpy(bytes[0], &left, sizeof(T));
  memcpy(bytes[1], &right, sizeof(T));
  for (unsigned i = 0; i < sizeof(T); ++i) {
    if (bytes[0][i] != bytes[1][i]) return false;
  }
  return true;
}

template <class T>
__global__ void store(T* cells, T value) {
  __stwb(cells + 1, value);
  __stcg(cells + 2, value);
  __stcs(cells + 3, value);
  __stwt(cells + 4, value);
}

template <class T>
__global__ void load(const T* cells, T value) {
  EXPECT(same(__ldg(cells + 1), value) && same(__ldca(cells + 2), value));
  EXPECT(same(__ldcg(cells + 3), value) && same(__ldcs(cells + 4), value));
  EXPECT(same(__ldlu(cells + 1), value) && same(__ldcv(cells + 2), value));
  EXPECT(same(cells[0], T{}) && same(cells[5], T{}));
}

template <class T>
void round_trip(T value) {
  T* cells;
  cudaMalloc(&cells, 6 * sizeof(T));
  cudaMemset(cells, 0, 6 * sizeof(T));
  store<<<1, 1>>>(cells, value);
  load<<<1, 1>>>(cells, value);
  cudaFree(cells);
}

__device__ int in_global = 1;
__constant__ int in_constant = 2;

__device__ __noinline__ int space_of(const int* pointer) {
  return __isGlobal(pointer) + 2 * __isShared(pointer) + 4 * __isLocal(pointer);
}

__global__ void spaces() {
  __shared__ int in_shared;
  in_shared = 3;
  int in_local = 4;
  EXPECT(space_of(&in_global) == 1 && space_of(&in_shared) == 2 && space_of(&in_local) == 4);
  EXPECT(__isConstant(&in_constant) && !__isConstant(&in_shared));
  EXPECT(__cvta_global_to_generic(__cvta_generic_to_global(&in_global)) == &in_global);
  EXPECT(__cvta_constant_to_generic(__cvta_generic_to_constant(&in_constant)) == &in_constant);
  EXPECT(__cvta_local_to_generic(__cvta_generic_to_local(&in_local)) == &in_local);
  const auto offset = static_cast<unsigned>(__cvta_generic_to_shared(&in_shared));
  EXPECT(__cvta_shared_to_generic(offset) == &in_shared);
  int value;
  asm volatile("ld.shared.s32 %0, [%1];" : "=r"(value) : "r"(offset) : "memory");
  EXPECT(value == 3);
}

int main() {
  round_trip<signed char>(-3);
  round_trip(make_uchar2(1, 200));
  round_trip(-1.5F);
  round_trip(make_short4(1, -2, 3, -4));
  round_trip(make_float4(1, 2, 3, 4));
  round_trip(make_double2(0.1, -0.2));
  spaces<<<1, 1>>>();
  return verdict();
}
