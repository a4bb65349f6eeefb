// The classic stages of a parallel sum. Each mends what held back the one before on a GPU.
#include <numeric>

#include "common.h"

constexpr int kCount = 1 << 22;
constexpr int kBlock = 256;

__device__ int load(const int* in, int i) { return i < kCount ? in[i] : 0; }

__device__ int load_one(const int* in) { return load(in, blockIdx.x * kBlock + threadIdx.x); }

__device__ int load_two(const int* in) {
  const int i = blockIdx.x * 2 * kBlock + threadIdx.x;
  return load(in, i) + load(in, i + kBlock);
}

// 1. Pairs of neighbours. The threads at work are spread over all the warps.
__global__ void divergent(const int* in, int* total) {
  __shared__ int sums[kBlock];
  const int t = threadIdx.x;
  sums[t] = load_one(in);
  __syncthreads();
  for (int step = 1; step < kBlock; step *= 2) {
    if (t % (2 * step) == 0) sums[t] += sums[t + step];
    __syncthreads();
  }
  if (t == 0) atomicAdd(total, sums[0]);
}

// 2. The first threads do the work, but their strides collide in shared memory's banks.
__global__ void strided(const int* in, int* total) {
  __shared__ int sums[kBlock];
  const int t = threadIdx.x;
  sums[t] = load_one(in);
  __syncthreads();
  for (int step = 1; step < kBlock; step *= 2) {
    const int i = 2 * step * t;
    if (i < kBlock) sums[i] += sums[i + step];
    __syncthreads();
  }
  if (t == 0) atomicAdd(total, sums[0]);
}

/// Folds the threads' values in half until `left` sums remain, and gives this thread's.
__device__ int fold(int value, int left) {
  __shared__ int sums[kBlock];
  const int t = threadIdx.x;
  sums[t] = value;
  __syncthreads();
  for (int half = kBlock / 2; half >= left; half /= 2) {
    if (t < half) sums[t] += sums[t + half];
    __syncthreads();
  }
  return sums[t];
}

// 3. Neighbouring threads use neighbouring addresses, but half of them never add.
__global__ void sequential(const int* in, int* total) {
  const int sum = fold(load_one(in), 1);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

// 4. Every thread adds once while it loads.
__global__ void add_on_load(const int* in, int* total) {
  const int sum = fold(load_two(in), 1);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

__device__ void finish_with_shuffles(int value, int* total) {
  int sum = fold(value, warpSize);
  if (threadIdx.x >= warpSize) return;
  for (int half = warpSize / 2; half > 0; half /= 2) sum += __shfl_down_sync(~0U, sum, half);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

// 5. The last warp needs no barriers.
__global__ void shuffled(const int* in, int* total) { finish_with_shuffles(load_two(in), total); }

// 6. Fewer blocks, whose threads each add many values first.
__global__ void grid_stride(const int* in, int* total) {
  int sum = 0;
  for (int i = blockIdx.x * kBlock + threadIdx.x; i < kCount; i += gridDim.x * kBlock) sum += in[i];
  finish_with_shuffles(sum, total);
}

int main() {
  show_device();
  std::vector<int> in(kCount);
  for (int i = 0; i < kCount; ++i) in[i] = i * 37 % 101;
  const int expected = std::accumulate(in.begin(), in.end(), 0);
  const DeviceArray<int> device_in(in);
  const DeviceArray<int> total(1);

  struct Stage {
    const char* name;
    void (*kernel)(const int*, int*);
    int values_per_thread;
  };
  bool right = true;
  for (const Stage& stage :
       {Stage{"divergent", divergent, 1}, Stage{"strided", strided, 1},
        Stage{"sequential", sequential, 1}, Stage{"add on load", add_on_load, 2},
        Stage{"shuffled", shuffled, 2}, Stage{"grid stride", grid_stride, 16}}) {
    const double time = best_time([&] {
      check(cudaMemset(total.data(), 0, sizeof(int)));
      stage.kernel<<<kCount / kBlock / stage.values_per_thread, kBlock>>>(device_in.data(),
                                                                          total.data());
    });
    std::printf("%-12s %8.3f ms\n", stage.name, time);
    right &= total.to_host()[0] == expected;
  }
  std::puts(right ? "PASS" : "FAIL");
  return right ? 0 : 1;
}
