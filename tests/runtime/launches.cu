// Launches, kernel attributes, symbols and the services that kernels call.
#include <algorithm>
#include <cfenv>

#include "harness.h"

namespace {

__global__ void count_threads(int* count) { atomicAdd(count, 1); }
__global__ void __launch_bounds__(64) bounded() {}

__global__ void mark_blocks(int* marks) {
  marks[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x] += 1;
}

__global__ void use_shared(int* out, int words) {
  __shared__ int fixed[256];
  extern __shared__ int dynamic[];
  fixed[threadIdx.x] = 1;
  dynamic[words - 1 - threadIdx.x] = 2;
  __syncthreads();
  out[threadIdx.x] = fixed[255 - threadIdx.x] + dynamic[words - 256 + threadIdx.x];
}

struct alignas(16) Large {
  char first;
  int values[500];
};

__global__ void take_mixed(char a, Large large, short b, double c, double* out) {
  *out = a + large.first + large.values[499] + b + c;
}

__global__ void divide(const float* in, float* out) { out[blockIdx.x] = in[0] / in[1]; }

__constant__ int table[4] = {1, 2, 3, 4};
__device__ int total;

__global__ void sum_table() { atomicAdd(&total, table[threadIdx.x]); }

__global__ void print_formats(int* counts, const char* nothing) {
  counts[0] =
      printf("%d %5u|%-4x|%lld %hd %c %s %%\n", -1, 2U, 255, 1LL << 40, short{-3}, 'z', "ok");
  counts[1] = printf("%.2f %e %g %+08.3lf|%*d|%.2s %lu %s\n", 1.5F, 1e10, 0.25, 3.14159, 4, 7,
                     "abc", 1UL << 33, nothing);
  counts[2] = printf("plain\n");
}

__global__ void print_thread() { printf("<%d>", blockIdx.x * blockDim.x + threadIdx.x); }

__global__ void use_heap(int* outcomes, size_t bytes) {
  for (int round = 0; round < 8; ++round) {
    auto* block = static_cast<volatile char*>(malloc(bytes));
    if (block == nullptr) return;
    block[bytes - 1] = 1;
    *outcomes += reinterpret_cast<size_t>(block) % 16 == 0 ? block[bytes - 1] : 0;
    free(const_cast<char*>(block));
  }
}

int resident_blocks(int threads, size_t shared_bytes) {
  int blocks = -1;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count_threads, threads, shared_bytes));
  return blocks;
}

void not_a_kernel() {}

}  // namespace

TEST(launch_limits_are_a_gpus) {
  int* count = device_zeros();
  const auto launch = [&](dim3 grid, dim3 block, size_t shared_bytes = 0) {
    count_threads<<<grid, block, shared_bytes>>>(count);
    return cudaGetLastError();
  };
  INVALID(launch(0, 1));
  INVALID(launch(1, 0));
  INVALID(launch(1, 1025));
  INVALID(launch(1, dim3(33, 32)));
  INVALID(launch(1, dim3(1, 1, 65)));
  INVALID(launch(1, dim3(65536, 65536)));
  INVALID(launch(1U << 31, 1));
  INVALID(launch(dim3(1, 65536), 1));
  INVALID(launch(dim3(1, 1, 65536), 1));
  INVALID(launch(1, 1, 49153));
  bounded<<<1, 65>>>();
  INVALID(cudaGetLastError());
  OK(launch(dim3(1, 65535), 1, 49152));
  EXPECT(download(count) == 65535);
}

TEST(launch_of_something_else_is_refused) {
  EXPECT_ERROR(cudaErrorInvalidDeviceFunction,
               cudaLaunchKernel(static_cast<const void*>(nullptr), 1, 1, nullptr, 0, nullptr));
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaLaunchKernel(not_a_kernel, 1, 1, nullptr));
  INVALID(cudaLaunchKernel(count_threads, 1, 1, nullptr));
  OK(cudaLaunchKernel(bounded, 1, 1, nullptr));
  OK(cudaDeviceSynchronize());
}

TEST(launch_runs_every_block_once) {
  for (const dim3 grid :
       {dim3(1), dim3(2), dim3(300001), dim3(1, 999), dim3(3, 1, 4001), dim3(61, 67, 71)}) {
    const size_t blocks = size_t{grid.x} * grid.y * grid.z;
    int* marks = device_zeros(blocks);
    mark_blocks<<<grid, 1>>>(marks);
    EXPECT(download(marks, blocks) == std::vector<int>(blocks, 1));
  }
}

TEST(launch_copies_its_arguments) {
  preload(take_mixed);
  auto* out = device_zeros<double>();
  Large large{};
  large.first = 20;
  large.values[499] = 300;
  Gate gate(nullptr);
  take_mixed<<<1, 1>>>(1, large, 4000, 0.5, out);
  large = {};
  gate.open();
  EXPECT(download(out) == 4321.5);
}

TEST(launch_with_a_configuration_converts_its_arguments) {
  auto* out = device_zeros<double>();
  cudaLaunchAttribute cooperative{};
  cooperative.id = cudaLaunchAttributeCooperative;
  cooperative.val.cooperative = 1;
  cudaLaunchConfig_t config{1, 1, 0, nullptr, &cooperative, 1};
  OK(cudaLaunchKernelEx(&config, take_mixed, 1, Large{}, 20, 300, out));
  EXPECT(download(out) == 321);
  config.gridDim = 1 << 20;
  EXPECT_ERROR(cudaErrorCooperativeLaunchTooLarge, cudaLaunchKernelEx(&config, bounded));
}

TEST(launch_may_sit_in_the_arguments_of_another) {
  int* counts = device_zeros(2);
  const auto inner = [&] {
    count_threads<<<2, 3>>>(counts + 1);
    return counts;
  };
  count_threads<<<5, 7>>>(inner());
  EXPECT(download(counts, 2) == std::vector<int>{35, 6});
}

TEST(launch_ignores_the_hosts_rounding_mode) {
  constexpr int kBlocks = 1000;
  const std::vector<float> operands{1, 3};
  auto* in = device_zeros<float>(2);
  auto* out = device_zeros<float>(kBlocks);
  std::fesetround(FE_DOWNWARD);
  OK(cudaMemcpy(in, operands.data(), 2 * sizeof(float), cudaMemcpyHostToDevice));
  divide<<<kBlocks, 1>>>(in, out);
  EXPECT(download(out, kBlocks) == std::vector<float>(kBlocks, 0x1.555556p-2F));
  EXPECT(std::fegetround() == FE_DOWNWARD);
}

__global__ void root_of_width(double* out) { *out = sqrt(double(blockDim.x)); }

// The block's width is a constant to the compiler, which works the root out itself.
TEST(compiling_ignores_the_hosts_rounding_mode) {
  auto* out = device_zeros<double>(1);
  std::fesetround(FE_DOWNWARD);
  root_of_width<<<1, 2>>>(out);
  EXPECT(download(out, 1) == std::vector<double>{0x1.6a09e667f3bcdp+0});
}

TEST(launch_opts_in_to_large_shared_memory) {
  cudaFuncAttributes attributes{};
  OK(cudaFuncGetAttributes(&attributes, use_shared));
  EXPECT(attributes.sharedSizeBytes == 1024 && attributes.maxThreadsPerBlock == 1024);
  EXPECT(attributes.maxDynamicSharedSizeBytes == 48128 && attributes.preferredShmemCarveout == -1);
  OK(cudaFuncGetAttributes(&attributes, bounded));
  EXPECT(attributes.maxThreadsPerBlock == 64);

  const int bytes = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - 1024;
  int* out = device_zeros(256);
  use_shared<<<1, 256, bytes>>>(out, bytes / 4);
  INVALID(cudaGetLastError());
  OK(cudaFuncSetAttribute(use_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  use_shared<<<1, 256, bytes>>>(out, bytes / 4);
  EXPECT(download(out, 256) == std::vector<int>(256, 3));
  INVALID(cudaFuncSetAttribute(use_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes + 1));
  INVALID(cudaFuncSetAttribute(use_shared, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  OK(cudaFuncSetCacheConfig(use_shared, cudaFuncCachePreferShared));
}

TEST(launch_occupancy_follows_the_limits) {
  const int threads = attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  const int shared = attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  EXPECT(resident_blocks(1, 0) == attribute(cudaDevAttrMaxBlocksPerMultiprocessor));
  EXPECT(resident_blocks(256, 0) == threads / 256 && resident_blocks(257, 0) == threads / 288);
  EXPECT(resident_blocks(32, 40960) == shared / (40960 + 1024));
  EXPECT(resident_blocks(1025, 0) == 0 && resident_blocks(32, 49153) == 0);
  int grid = 0;
  int block = 0;
  INVALID(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&grid, count_threads, 0, 0));
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, count_threads));
  EXPECT(grid * block == threads * attribute(cudaDevAttrMultiProcessorCount));
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, bounded));
  EXPECT(block == 64);
  size_t bytes = 0;
  OK(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, count_threads, 8, 32));
  EXPECT(bytes >= size_t(shared) / 16 && bytes <= size_t(shared) / 8);
}

TEST(launch_sees_symbols_which_a_reset_restores) {
  const auto sum = [] {
    int value = -1;
    sum_table<<<1, 4>>>();
    OK(cudaMemcpyFromSymbol(&value, total, sizeof value));
    return value;
  };
  EXPECT(sum() == 10);
  int hundred = 100;
  OK(cudaMemcpyToSymbol(table, &hundred, sizeof hundred, 3 * sizeof(int)));
  EXPECT(sum() == 116);

  void* address = nullptr;
  size_t size = 0;
  OK(cudaGetSymbolAddress(&address, total));
  OK(cudaGetSymbolSize(&size, table));
  EXPECT(download(static_cast<int*>(address)) == 116 && size == 16);
  INVALID(cudaFree(address));
  INVALID(cudaMemcpyToSymbol(table, &hundred, sizeof hundred, 13));
  EXPECT_ERROR(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(hundred, &hundred, sizeof hundred));
  EXPECT_ERROR(cudaErrorInvalidSymbol, cudaGetSymbolSize(&size, "table"));
  EXPECT_ERROR(cudaErrorInvalidMemcpyDirection,
               cudaMemcpyToSymbol(total, &hundred, sizeof hundred, 0, cudaMemcpyDeviceToHost));
  OK(cudaDeviceReset());
  EXPECT(sum() == 10);
}

TEST(launch_prints_when_the_host_synchronizes) {
  int* counts = device_zeros(3);
  Capture output(stdout);
  print_formats<<<1, 1>>>(counts, nullptr);
  std::puts("host");
  const cudaError_t error = cudaDeviceSynchronize();
  const std::string text = output.finish();
  OK(error);
  EXPECT(text ==
         "host\n-1     2|ff  |1099511627776 -3 z ok %\n"
         "1.50 1.000000e+10 0.25 +003.142|   7|ab 8589934592 (null)\nplain\n");
  EXPECT(download(counts, 3) == std::vector<int>{7, 9, 0});
}

TEST(launch_prints_whole_messages_before_a_reset) {
  Capture output(stdout);
  print_thread<<<9, 33>>>();
  cudaDeviceReset();
  const std::string text = output.finish();
  EXPECT(std::count(text.begin(), text.end(), '<') == 9 * 33);
  for (int i = 0; i < 9 * 33; ++i) EXPECT(contains(text, "<" + std::to_string(i) + ">"));
}

TEST(launch_heap_has_a_limit_and_is_reused) {
  OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  int* outcomes = device_zeros(2);
  use_heap<<<1, 1>>>(outcomes, 12 << 20);
  use_heap<<<1, 1>>>(outcomes + 1, 40 << 20);
  EXPECT(download(outcomes, 2) == std::vector<int>{8, 0});
  INVALID(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
}
