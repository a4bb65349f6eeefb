// Threads that do not keep together, and accesses that only look regular.
#include <climits>
#include <initializer_list>

#include "../harness/expect_in_kernels.h"

__device__ int lock, counter, flags[64], table[4096];
__device__ float4 quads[300];
__device__ uchar4 pixels[300];

__device__ int linear_thread() { return threadIdx.y * blockDim.x + threadIdx.x; }

__global__ void lock_inside_a_warp() {
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  __threadfence();
  ++counter;
  __threadfence();
  atomicExch(&lock, 0);
}

__global__ void expect_count(int count) { EXPECT(counter == count); }

// Each thread waits for the one after it, the opposite of the order in which lanes run.
__global__ void chain_of_waits() {
  const int t = threadIdx.x;
  int steps = 0;
  if (t + 1 < blockDim.x) {
    while (steps == 0) steps = atomicAdd(&flags[t + 1], 0);
  }
  atomicExch(&flags[t], steps + 1);
  EXPECT(steps == blockDim.x - 1 - t);
}

__device__ __noinline__ int sum_over_levels(int* cells, int level) {
  if (level == 0) return 0;
  cells[threadIdx.x] = level * threadIdx.x;
  __syncthreads();
  const int neighbour = cells[(threadIdx.x + 1) % blockDim.x];
  __syncthreads();
  return sum_over_levels(cells, level - 1) * 2 + neighbour;
}

__global__ void barriers_in_recursion(int levels) {
  __shared__ int cells[50];
  int expected = 0;
  for (int level = 1; level <= levels; ++level)
    expected = expected * 2 + level * ((threadIdx.x + 1) % blockDim.x);
  EXPECT(sum_over_levels(cells, levels) == expected);
}

__global__ void meet_in_different_iterations(int rounds) {
  const int lane = threadIdx.x % 32;
  for (int round = 0; round < rounds; ++round) {
    if (round == lane % rounds) EXPECT(__shfl_xor_sync(~0U, round, 1) == (lane ^ 1) % rounds);
  }
}

__global__ void last_warp_in_lockstep() {
  __shared__ int sums[64];
  const int t = threadIdx.x;
  sums[t] = t;
  __syncthreads();
  if (t >= 32) return;
  volatile int* in_step = sums;
  for (int half = 32; half > 0; half /= 2) in_step[t] = in_step[t] + in_step[t + half];
  EXPECT(__activemask() == ~0U);
  if (t == 0) EXPECT(in_step[0] == 63 * 64 / 2);
}

__global__ void fill_table() {
  table[blockIdx.x * blockDim.x + threadIdx.x] = blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void almost_contiguous(int shift, int last, int divisor) {
  const int t = linear_thread();
  const int clamped = min(max(t + shift, 0), last);
  EXPECT(table[clamped] == clamped);
  EXPECT(table[t / divisor] == t / divisor);
  if (t % 3 != 0) EXPECT(table[(t + 100) % divisor] == (t + 100) % divisor);
}

// The index wraps in the middle of a warp, and the lanes after the wrap are the ones that read.
__global__ void index_wraps(unsigned start) {
  const unsigned index = start + threadIdx.x;
  if (index < 4096) EXPECT(table[index] == index);
  const int bound = static_cast<int>(start / 2 + threadIdx.x);
  EXPECT((bound < 0) == (start / 2 + threadIdx.x > INT_MAX));
}

__global__ void write_structs(int count) {
  const int t = linear_thread();
  if (t >= count) return;
  quads[t] = make_float4(t, t + 1, t + 2, t + 3);
  pixels[t] = make_uchar4(t, t * 3, t * 5, t * 7);
}

__global__ void read_structs(int count) {
  const int t = threadIdx.x;
  const float4 quad = quads[t];
  const uchar4 pixel = pixels[t];
  const int used = t < count ? 1 : 0;
  EXPECT(quad.x == used * t && quad.y == used * (t + 1) && quad.w == used * (t + 3));
  EXPECT(pixel.y == used * t * 3 % 256 && pixel.w == used * t * 7 % 256);
}

__global__ void idle_lanes_do_not_trap(int* null) {
  const int divisor = threadIdx.x % 4;
  if (divisor != 0) EXPECT(1000LL / divisor * divisor > 996 && 1000 % divisor < divisor);
  if (threadIdx.x > blockDim.x + counter) *null = 1;
}

// This one is compiled to scalar code.
__global__ void walk_lists() {
  const int t = linear_thread();
  int sum = 0;
  for (int i = table[t]; i < table[t + t % 7]; ++i) sum += table[table[i]];
  if (sum != t % 7 * t + t % 7 * (t % 7 - 1) / 2) failures = 1;
}

__global__ void odd_rows() {
  __shared__ int cells[7][10];
  unsigned lane = 0;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  cells[threadIdx.y][threadIdx.x] = linear_thread();
  __syncthreads();
  EXPECT(lane == linear_thread() % 32 &&
         cells[6 - threadIdx.y][9 - threadIdx.x] == 69 - linear_thread());
  EXPECT(atomicAdd(&counter, 1) < 3 * 70 + 70);
}

// The loads are ld.global.nc, and must still come before the stores.
__global__ void reverse_in_place(const int* __restrict__ in, int* __restrict__ out, int scale) {
  if (threadIdx.x != 0) return;
  const int a = in[0], b = in[1], c = in[2], d = in[3];
  out[0] = d, out[1] = c, out[2] = b * scale, out[3] = a;
}

__managed__ int four[4] = {1, 2, 3, 4};
__global__ void expect_reversed() {
  EXPECT(four[0] == 4 && four[1] == 3 && four[2] == 20 && four[3] == 1);
}

int main() {
  lock_inside_a_warp<<<3, 70>>>();
  expect_count<<<1, 1>>>(3 * 70);
  odd_rows<<<1, dim3(10, 7)>>>();
  expect_count<<<1, 1>>>(4 * 70);
  chain_of_waits<<<1, 64>>>();
  barriers_in_recursion<<<2, 50>>>(5);
  meet_in_different_iterations<<<1, 64>>>(5);
  last_warp_in_lockstep<<<1, 64>>>();
  fill_table<<<16, 256>>>();
  for (const int shift : {-5, 0, 70}) almost_contiguous<<<1, dim3(16, 8)>>>(shift, 140, 45);
  walk_lists<<<2, dim3(9, 5)>>>();
  index_wraps<<<1, 64>>>(UINT_MAX - 10);
  write_structs<<<1, dim3(16, 16)>>>(205);
  read_structs<<<1, 300>>>(205);
  idle_lanes_do_not_trap<<<1, 45>>>(nullptr);
  reverse_in_place<<<1, 32>>>(four, four, 10);
  expect_reversed<<<1, 1>>>();
  return verdict();
}
