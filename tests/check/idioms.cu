// Correct code that looks much like a bug. A checker must stay silent on all of it.
#include <cooperative_groups.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cstdio>
#include <vector>

namespace cg = cooperative_groups;
constexpr unsigned kAll = 0xffffffff;

__managed__ int managed_total;
__device__ unsigned finished;

__global__ void lock_and_add(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  ++*total;
  __threadfence();
  atomicExch(lock, 0);
}

// The fence is before the barrier, the counter after it, and no fence follows.
__global__ void last_block_sums(int* partial, int* total) {
  __shared__ bool is_last;
  partial[blockIdx.x * blockDim.x + threadIdx.x] = 1;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicInc(&finished, gridDim.x) == gridDim.x - 1;
  __syncthreads();
  if (!is_last) return;
  for (int block = 0; block < gridDim.x; ++block)
    atomicAdd(total, partial[block * blockDim.x + threadIdx.x]);
  if (threadIdx.x == 0) finished = 0;
}

__global__ void look_back(volatile int* ready, int* prefix) {
  int before = 0;
  if (blockIdx.x > 0) {
    while (ready[blockIdx.x - 1] == 0) {
    }
    __threadfence();
    before = prefix[blockIdx.x - 1];
  }
  prefix[blockIdx.x] = before + 1;
  __threadfence();
  ready[blockIdx.x] = 1;
}

__global__ void swap_from_plain_read(int* largest) {
  int seen = *largest, assumed = 0;
  do {
    assumed = seen;
    seen = atomicCAS(largest, assumed, max(assumed, int(threadIdx.x)));
  } while (seen != assumed);
}

struct Padded {
  char tag;
  double value;
  short last;
};

__global__ void copy_padded(Padded* from, Padded* to) {
  from[threadIdx.x].tag = 1;
  from[threadIdx.x].value = 2;
  from[threadIdx.x].last = 3;
  __syncthreads();
  to[threadIdx.x] = from[threadIdx.x ^ 1];
}

__global__ void write_neighbouring_bytes(char* bytes) {
  bytes[threadIdx.x] = threadIdx.x;
  bytes[threadIdx.x] += 1;
}

struct Bits {
  unsigned low : 3, high : 7;
};

__global__ void set_bits(Bits* bits) {
  bits->low = threadIdx.x;
  bits->high = 2;
}

__global__ void set_flag(int* flag) {
  *flag = 1;  // a note
}

__global__ void drop_stray_values(int* out, int n) {
  const unsigned mask = __ballot_sync(kAll, threadIdx.x < n);
  if (threadIdx.x >= n) return;
  int sum = 1, guarded = 1;
  for (int step = 8; step > 0; step /= 2) {
    sum += __shfl_down_sync(mask, sum, step);
    const int other = __shfl_down_sync(mask, guarded, step);
    if (threadIdx.x + step < n) guarded += other;
  }
  out[threadIdx.x] = threadIdx.x == 0 ? sum : guarded;
}

__global__ void hand_over_in_warp(int* out) {
  __shared__ volatile int ready, value;
  if (threadIdx.x == 0) ready = 0;
  __syncwarp();
  if (threadIdx.x == 1) {
    value = 5;
    ready = 1;
  } else if (threadIdx.x == 0) {
    while (ready == 0) {
    }
    *out = value;
  }
}

__global__ void produce_and_consume(int* out) {
  __shared__ int tile[32];
  if (threadIdx.x < 32) {
    tile[threadIdx.x] = 1;
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    out[threadIdx.x] = tile[threadIdx.x - 32];
  }
}

__global__ void stage_and_multiply(const half* in, float* out) {
  using namespace nvcuda::wmma;
  __shared__ __align__(32) half tile[256];
  __shared__ __align__(32) float product[256];
  __pipeline_memcpy_async(&tile[8 * threadIdx.x], &in[8 * threadIdx.x], 16);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> c;
  fill_fragment(c, 0.0F);
  load_matrix_sync(a, tile, 16);
  load_matrix_sync(b, tile, 16);
  mma_sync(c, a, b, c);
  store_matrix_sync(product, c, 16, mem_row_major);
  __syncthreads();
  out[threadIdx.x] = product[255 - threadIdx.x] + 1;
}

__global__ void exchange_across_grid(int* data, int* out) {
  const cg::grid_group grid = cg::this_grid();
  data[grid.thread_rank()] = 1;
  grid.sync();
  out[grid.thread_rank()] = data[grid.size() - 1 - grid.thread_rank()];
}

__global__ void increment(int* data) {
  ++data[threadIdx.x];
  atomicAdd(&managed_total, 1);
}

__global__ void fetch(cudaTextureObject_t texture, int* out) {
  out[threadIdx.x] = tex1Dfetch<int>(texture, threadIdx.x);
}

void order_streams(int* data) {
  cudaStream_t one = nullptr, other = nullptr;
  cudaStreamCreateWithFlags(&one, cudaStreamNonBlocking);
  cudaStreamCreate(&other);
  cudaEvent_t done = nullptr;
  cudaEventCreate(&done);
  const auto fork_and_join = [&] {
    increment<<<1, 32, 0, one>>>(data);
    cudaEventRecord(done, one);
    cudaStreamWaitEvent(other, done);
    increment<<<1, 32, 0, other>>>(data);
    increment<<<1, 32, 0, one>>>(data + 32);
    cudaEventRecord(done, other);
    cudaStreamWaitEvent(one, done);
  };
  cudaDeviceSynchronize();
  fork_and_join();
  increment<<<1, 32>>>(data);  // after `other`, which is blocking
  while (cudaStreamQuery(nullptr) != cudaSuccess) {
  }

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal);
  fork_and_join();
  cudaStreamEndCapture(one, &graph);
  cudaGraphInstantiate(&executable, graph);
  for (int round = 0; round < 2; ++round) {
    int* scratch = nullptr;
    cudaGraphLaunch(executable, one);
    cudaMallocAsync(&scratch, 256, one);
    cudaMemcpyAsync(scratch, data, 256, cudaMemcpyDeviceToDevice, one);
    cudaFreeAsync(scratch, one);
  }
  cudaStreamSynchronize(one);
}

int main() {
  std::vector<void*> allocations;
  const auto fresh = [&](bool is_zeroed = true) {
    cudaMalloc(&allocations.emplace_back(), 4096);
    if (is_zeroed) cudaMemset(allocations.back(), 0, 4096);
    return static_cast<int*>(allocations.back());
  };
  int* out = fresh();
  lock_and_add<<<4, 64>>>(fresh(), out);
  last_block_sums<<<4, 64>>>(fresh(false), out);
  look_back<<<16, 1>>>(fresh(), fresh(false));
  swap_from_plain_read<<<4, 64>>>(out);
  copy_padded<<<1, 32>>>(reinterpret_cast<Padded*>(fresh(false)), reinterpret_cast<Padded*>(out));
  write_neighbouring_bytes<<<1, 64>>>(reinterpret_cast<char*>(fresh(false)));
  set_flag<<<4, 64>>>(fresh());
  set_bits<<<1, 1>>>(reinterpret_cast<Bits*>(fresh(false)));
  drop_stray_values<<<1, 32>>>(out, 16);
  hand_over_in_warp<<<1, 32>>>(out);
  produce_and_consume<<<1, 64>>>(out);
  stage_and_multiply<<<1, 32>>>(reinterpret_cast<half*>(fresh()), reinterpret_cast<float*>(out));
  int* data = fresh(false);
  void* arguments[] = {&data, &out};
  cudaLaunchCooperativeKernel(exchange_across_grid, 4, 64, arguments);
  order_streams(data);

  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {data, cudaCreateChannelDesc<int>(), 128};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  fetch<<<1, 32>>>(texture, out);
  int first = 0;
  cudaMemcpy(&first, out, sizeof first, cudaMemcpyDeviceToHost);
  cudaDestroyTextureObject(texture);
  for (void* memory : allocations) cudaFree(memory);
  std::printf("%s %d %d\n", cudaGetErrorName(cudaGetLastError()), first, managed_total);
}
