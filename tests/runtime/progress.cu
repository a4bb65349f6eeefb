// Kernels that wait for other blocks, other kernels, copies or the host.
#include <numeric>
#include <thread>

#include "harness.h"

namespace {

__device__ void await(const volatile int* flag, int value) {
  while (*flag < value) {
  }
  __threadfence_system();
}

__global__ void look_back(volatile int* sums) {
  if (threadIdx.x != 0) return;
  const unsigned block = blockIdx.x;
  if (block > 0) await(sums + block - 1, 1);
  sums[block] = (block > 0 ? sums[block - 1] : 0) + 1;
}

/// Every block waits for all the others, several times, and must find its shared memory unchanged.
__global__ void meet(int* arrivals, int* intact, int rounds) {
  __shared__ volatile unsigned own;
  if (threadIdx.x == 0) own = blockIdx.x;
  for (int round = 1; round <= rounds; ++round) {
    if (threadIdx.x == 0) {
      atomicAdd(arrivals, 1);
      await(arrivals, round * static_cast<int>(gridDim.x));
    }
    __syncthreads();
  }
  if (threadIdx.x == blockDim.x - 1 && own == blockIdx.x) atomicAdd(intact, 1);
}

/// Raises the ball from `first`, `first` + 2, ... by one.
__global__ void rally(volatile int* ball, int first, int strokes) {
  for (int value = first; value < first + 2 * strokes; value += 2) {
    await(ball, value);
    *ball = value + 1;
  }
}

__global__ void await_flag(const int* flag, int* done) {
  await(flag, 1);
  atomicAdd(done, 1);
}

__global__ void raise_flag(volatile int* flag) { *flag = 1; }

int resident_grid(int block) {
  int blocks = 0;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, meet, block, 0));
  return blocks * attribute(cudaDevAttrMultiProcessorCount);
}

}  // namespace

TEST(progress_through_a_chain_of_blocks) {
  std::vector<int> want(3000);
  std::iota(want.begin(), want.end(), 1);
  int* sums = device_zeros(want.size());
  look_back<<<want.size(), 32>>>(sums);
  EXPECT(download(sums, want.size()) == want);
}

TEST(progress_of_as_many_blocks_as_the_occupancy_promises) {
  int* arrivals = device_zeros();
  int* intact = device_zeros();
  int rounds = 20;
  void* arguments[] = {&arrivals, &intact, &rounds};
  const int blocks = resident_grid(96);
  EXPECT_ERROR(cudaErrorCooperativeLaunchTooLarge,
               cudaLaunchCooperativeKernel(meet, blocks + 1, 96, arguments));
  OK(cudaLaunchCooperativeKernel(meet, blocks, 96, arguments));
  EXPECT(download(intact) == blocks);
}

TEST(progress_of_a_grid_sized_for_a_real_gpu) {
  only_on_cpu();
  int* intact = device_zeros();
  meet<<<108, 1024>>>(device_zeros(), intact, 2);
  EXPECT(download(intact) == 108);
}

TEST(progress_of_kernels_in_two_streams) {
  int* ball = device_zeros();
  cudaStream_t low = new_stream();
  cudaStream_t high = nullptr;
  OK(cudaStreamCreateWithPriority(&high, cudaStreamDefault, -1));
  rally<<<1, 1, 0, high>>>(ball, 1, 50);
  rally<<<1, 1, 0, low>>>(ball, 0, 50);
  OK(cudaStreamSynchronize(high));
  EXPECT(download(ball) == 100);
}

TEST(progress_with_the_host) {
  int* ball = mapped_zeros();
  rally<<<1, 1>>>(ball, 1, 20);
  for (int value = 0; value <= 40; value += 2) {
    while (__atomic_load_n(ball, __ATOMIC_ACQUIRE) != value) std::this_thread::yield();
    __atomic_store_n(ball, value + 1, __ATOMIC_RELEASE);
  }
  OK(cudaDeviceSynchronize());
  EXPECT(*ball == 41);
}

TEST(progress_of_copies_host_functions_and_kernels_past_one_that_polls) {
  preload(await_flag, raise_flag);
  constexpr int kWords = 1 << 20;
  int* flags = device_zeros(kWords);
  int* done = device_zeros();
  int* source = mapped_zeros(kWords);
  int* host_flag = mapped_zeros();
  source[kWords - 1] = 1;
  cudaStream_t pollers = new_stream();
  cudaStream_t helper = new_stream();

  await_flag<<<3, 32, 0, pollers>>>(flags + kWords - 1, done);
  await_flag<<<3, 32, 0, pollers>>>(host_flag, done);
  await_flag<<<3, 32, 0, pollers>>>(flags, done);
  OK(cudaMemcpyAsync(flags, source, kWords * sizeof(int), cudaMemcpyHostToDevice, helper));
  OK(cudaLaunchHostFunc(
      helper, [](void* flag) { __atomic_store_n(static_cast<int*>(flag), 1, __ATOMIC_RELEASE); },
      host_flag));
  raise_flag<<<1, 1, 0, helper>>>(flags);
  OK(cudaStreamSynchronize(pollers));
  EXPECT(download(done) == 3 * 3 * 32);
}

TEST(progress_of_exit_while_a_kernel_polls) {
  only_on_cpu();
  await_flag<<<8, 32>>>(device_zeros(), device_zeros());
  OK(cudaGetLastError());
  EXPECT_ERROR(cudaErrorNotReady, cudaStreamQuery(nullptr));
}
