// Built-in variables, qualifiers and the C++ that kernels may use, with no CUDA header named.
#include <algorithm>
#include <cassert>
#include <cstring>

#include "../harness/expect_in_kernels.h"

struct Shape {
  __device__ virtual int sides() const = 0;
  __device__ virtual ~Shape() {}
};

struct Polygon : Shape {
  __device__ explicit Polygon(int count) : count(count) {}
  __device__ int sides() const override { return count; }
  int count;
};

struct __align__(16) Table {
  int entries[5];
};

__host__ __device__ __forceinline__ int side() {
#ifdef __CUDA_ARCH__
  return 1;
#else
  return 0;
#endif
}

__device__ __noinline__ int sides_of(const Shape& shape) { return shape.sides(); }

__global__ void __launch_bounds__(24, 1) indices(const __grid_constant__ Table table) {
  const uint3 thread = threadIdx;
  const dim3 block = blockDim;
  const auto copy = blockIdx;
  EXPECT(thread.x == threadIdx.x && thread.y == threadIdx.y && thread.z == threadIdx.z);
  EXPECT(block.x == 2 && block.y == 3 && block.z == 4 && warpSize == 32 && side() == 1);
  EXPECT(gridDim.x == 1 && gridDim.y == 5 && gridDim.z == 2 && copy.y == blockIdx.y);
  EXPECT(table.entries[blockIdx.y] == int(10 * blockIdx.y));
}

__device__ int set_before_main;
__global__ void set_early() { set_before_main = 1; }
const bool launched = (set_early<<<1, 1>>>(), true);

__global__ void library(int count, float not_a_number) {
  const long long start = clock64();
  assert(count == 6);
  EXPECT(set_before_main == 1);
  const Shape* shape = new Polygon(count);
  EXPECT(sides_of(*shape) == 6);
  delete shape;

  char* bytes = static_cast<char*>(malloc(count));
  char* copy = new char[count];
  memset(bytes, 7, count);
  memcpy(copy, bytes, count);
  EXPECT(copy[0] == 7 && copy[count - 1] == 7);
  free(bytes);
  delete[] copy;

  EXPECT(min(1.5F, not_a_number) == 1.5F && max(not_a_number, 2.5) == 2.5);
  EXPECT(min(-count, 1U) == 1 && max(size_t(count), size_t(9)) == 9 && abs(-count) == 6);
  EXPECT(clock64() >= start);
}

int main() {
  indices<<<dim3(1, 5, 2), dim3(2, 3, 4)>>>({{0, 10, 20, 30, 40}});
  library<<<1, 2>>>(min(6, 7) + side(), NAN);
  return verdict();
}
