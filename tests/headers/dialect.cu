// What nvcc accepts and Clang alone does not. This builds with nvcc too.
#include "../harness/expect_in_kernels.h"

#pragma nv_diag_suppress 20011, 20037, 20039, 20044, 20054, 20058

// A linter has no plugin.
#if !defined(__clang_analyzer__)

// __shared__ variables with constructors, which do not run

__device__ int constructed;

struct Counted {
  __device__ Counted() { constructed = 1; }
  __device__ ~Counted() { constructed = 2; }
  int value = -1;
};

template <int kCount>
struct Storage {
  Counted items[kCount];
};

struct Defaulted {
  int value = -1;
};

__shared__ Defaulted at_file_scope;

template <class T>
__device__ void* unopened(T& storage) {
  return &storage;
}

template <class T>
__device__ void share() {
  __shared__ T one, many[3];
  __shared__ Storage<sizeof(T) + 1> never_opened;
  int* const last = static_cast<int*>(unopened(never_opened)) + sizeof(T);
  if (threadIdx.x == 5) one.value = many[2].value = *last = 7;
  __syncthreads();
  EXPECT([] { return one.value; }() == 7 && many[2].value == 7 && *last == 7 && __isShared(last));
}

__global__ void shared_variables() {
  __shared__ Counted plain;
  __device__ __shared__ int twice_qualified;
  extern __shared__ int sized[4];
  if (threadIdx.x == 3) plain.value = at_file_scope.value = twice_qualified = sized[3] = 9;
  share<Counted>();
  EXPECT(plain.value == 9 && at_file_scope.value == 9 && twice_qualified == 9 && sized[3] == 9);
  EXPECT(constructed == 0);
}

// Declarations that disagree

struct Mixed {
  __host__ __device__ int both_then_none() const;
  int none_then_both() const;
  __device__ int device_then_none() const;
  int none_then_device() const;
  friend int befriended(Mixed);
};
int Mixed::both_then_none() const { return 1; }
__host__ __device__ int Mixed::none_then_both() const { return 2; }
int Mixed::device_then_none() const { return threadIdx.x; }
__device__ int Mixed::none_then_device() const { return threadIdx.x + 1; }
__host__ __device__ int befriended(Mixed) { return 3; }

template <class T>
struct Box {
  __host__ __device__ T get() const;
};
template <class T>
T Box<T>::get() const {
  return 4;
}

template <class T>
__device__ int chosen() {
  return 0;
}
template <>
int chosen<char>() {
  return blockDim.x;
}

int host_only() { return 5; }
__host__ __device__ int unreached_by_kernels() { return host_only(); }

__global__ void declarations() {
  const Mixed mixed{};
  EXPECT(mixed.both_then_none() == 1 && mixed.none_then_both() == 2 && befriended(mixed) == 3);
  EXPECT(mixed.none_then_device() == mixed.device_then_none() + 1);
  EXPECT(Box<int>().get() == 4 && chosen<char>() == 32);
}

// Loose code

#pragma nv_diag_suppress 940
#pragma clang diagnostic ignored "-Wreturn-type"
__device__ __noinline__ int store_without_returning(int* to) { *to = 6; }

__device__ __noinline__ int overwrite_as_float(int* number, float* same) {
  *number = 1;
  *same = 2;
  return *number;
}

// clang-format off
#define UNROLL #pragma unroll 2
// clang-format on

template <int kFirst>
__global__ void loose() {
  int lane;
  asm volatile("mov.u32 %0, %laneid;" : "=r"(lane));
#pragma unroll
  EXPECT(lane == threadIdx.x);

  int set_by_one_lane, stored = 0;
  if (lane == kFirst) set_by_one_lane = atomicAdd(&constructed, 1) + 8;
  EXPECT(__shfl_sync(~0U, set_by_one_lane, kFirst) == 8);

  UNROLL
  for (int i = 0; i < 4; ++i) store_without_returning(&stored);
  EXPECT(stored == 6);
  EXPECT(overwrite_as_float(&stored, reinterpret_cast<float*>(&stored)) == 0x40000000);
}

int main() {
  shared_variables<<<1, 32>>>();
  declarations<<<{1, 2}, {32, 1, 1}>>>();
  // clang-format off
  loose<2> << <1, 64 >> 1 >> > ();
  // clang-format on
  // These need no header.
  if (!isdigit(std::move('1'))) return 1;
  return unreached_by_kernels() + Mixed().none_then_both() == 7 ? verdict() : 1;
}

#endif
