// Each line that is marked must be blamed for a finding of that kind, and no other line may be.
#include <cuda_pipeline.h>

constexpr unsigned kAll = 0xffffffff;
__constant__ int table[4];
__device__ int left[8], right[8];

template <class T>
T* zeroed(int count) {
  T* memory = nullptr;
  cudaMalloc(&memory, count * sizeof(T));
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}

__global__ void stray_accesses(int* data, int* freed, const int* on_host, int* out, int n) {
  __shared__ int first[4], second[4];
  extern __shared__ int dynamic[];
  int own[4] = {}, spare[4] = {};
  for (int i = 0; i < 4; ++i) first[i] = second[i] = own[i] = spare[i] = data[i];
  int sum = data[-1];           // out-of-bounds
  sum += data[n * 1000];        // out-of-bounds
  sum += first[n] + second[0];  // out-of-bounds
  dynamic[n] = 1;               // out-of-bounds
  own[n] = 1;                   // out-of-bounds
  sum += table[n];              // out-of-bounds
  left[2 * n] = right[0];       // out-of-bounds
  sum += *freed;                // use-after-free
  sum += *on_host;              // invalid-pointer
  sum += reinterpret_cast<int2*>(data + 1)->x * *reinterpret_cast<long*>(data + 1);  // misaligned
  int* heap = static_cast<int*>(malloc(n * sizeof(int)));
  heap[n] = 1;     // out-of-bounds
  sum += heap[0];  // uninitialized
  free(heap);
  *out = sum + own[n - 1] + spare[n - 2] + heap[1];  // use-after-free
}

__global__ void read_unwritten(const int* fresh, const int* copied, const char* half, int* out) {
  __shared__ int tile[32];
  out[0] = fresh[0];       // uninitialized
  out[1] = copied[3] + 1;  // uninitialized
  out[2] = half[0] + half[1];
  out[3] = half[2] + 1;  // uninitialized
  out[4] = tile[5] + 1;  // uninitialized
}

__global__ void count_plainly(int* total) {
  ++*total;  // race
}

__global__ void write_then_read(int* out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = 1;  // race
  __syncwarp();
  out[threadIdx.x] = threadIdx.x < 32 ? 0 : tile[threadIdx.x - 32];  // race
}

// The last reader is the writer, and has synchronised with the first.
__global__ void hide_a_reader(int* data, int* out) {
  if (threadIdx.x == 0) out[0] = *data;
  __syncwarp();
  if (threadIdx.x == 1) out[1] = *data;  // race
  if (threadIdx.x == 2) out[2] = *data;
  if (threadIdx.x == 2) *data = 7;  // race
}

__global__ void sync_only_halves(int* out) {
  __shared__ int tile[32];
  tile[threadIdx.x] = 1;  // race
  __syncwarp(threadIdx.x < 16 ? 0xffff : 0xffff0000);
  const int near = tile[threadIdx.x ^ 1];
  out[threadIdx.x] = near + tile[threadIdx.x ^ 16];  // race
}

__global__ void append_then_read(int* count, int* out) {
  out[atomicAdd(count, 1)] = 1;             // race
  if (threadIdx.x == 31) out[32] = *count;  // race
}

__global__ void store_different_values(int* zero) {
  *zero = 1 - threadIdx.x;  // race
}

__global__ void copy_unwritten_end(int* out) {
  __shared__ int tile[32];
  if (threadIdx.x < 31) tile[threadIdx.x] = out[threadIdx.x - 1];  // out-of-bounds
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x];  // uninitialized
}

__device__ void exchange(int* out) {
  out[threadIdx.x] = 1;
  __syncthreads();  // barrier-divergence
}

__global__ void split_helper(int* out) {
  if (threadIdx.x < 32) exchange(out);
  if (threadIdx.x >= 32) exchange(out);
}

__global__ void share_a_byte(char* bytes) {
  bytes[threadIdx.x / 2] = threadIdx.x;  // race
}

__global__ void lock_with_block_fences(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence_block();
  ++*total;  // race
  __threadfence_block();
  atomicExch(lock, 0);
}

__global__ void skip_the_second_fence(volatile int* flag, int* data, int* out) {
  if (blockIdx.x == 0) {
    *data = 1;  // race
    __threadfence();
    *flag = 1;
  } else {
    while (*flag == 0) {
    }
    *out = *data;  // race
  }
}

__global__ void forget_to_wait(const int* in, int* out) {
  __shared__ int tile[32];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4);  // race
  __pipeline_commit();
  out[threadIdx.x] = tile[threadIdx.x];  // race
  __pipeline_wait_prior(0);
}

__global__ void fill(int* data) {
  data[threadIdx.x] = 3;  // race
}

__global__ void split_barrier(int* out) {
  if (threadIdx.x < 32) {
    __syncthreads();  // barrier-divergence
    out[threadIdx.x] = 1;
  } else {
    out[threadIdx.x] = 2;
    __syncthreads();  // barrier-divergence
  }
}

__global__ void shuffle_from_exited(int* out) {
  if (threadIdx.x >= 20) return;
  out[threadIdx.x] = __shfl_down_sync(kAll, threadIdx.x, 4);  // warp-mask
}

__global__ void keep_the_lock(int* lock) {
  while (atomicCAS(lock, 0, 1) != 0) {  // deadlock
  }
}

__global__ void vote_in_a_branch(int* out) {
  if (threadIdx.x < 16) out[threadIdx.x] = __any_sync(kAll, 1);  // warp-mask
  __syncthreads();
}

__global__ void wait_apart() {
  if (threadIdx.x < 32) asm volatile("bar.sync 1, 64;");   // deadlock
  if (threadIdx.x >= 32) asm volatile("bar.sync 2, 64;");  // deadlock
}

void misuse_memory(int* out) {
  int *data = zeroed<int>(8), *freed = zeroed<int>(8), on_host = 0;
  cudaFree(freed);
  stray_accesses<<<1, 1, 16>>>(data, freed, &on_host, out, 4);
  cudaFree(freed);                  // use-after-free
  const volatile int seen = *data;  // invalid-pointer

  int *fresh = nullptr, *copied = zeroed<int>(8);
  char* half = nullptr;
  cudaMalloc(&fresh, 32);  // leak
  cudaMalloc(&half, 4);
  cudaMemset(half, seen, 2);
  cudaMemcpy(copied, fresh, 32, cudaMemcpyDeviceToDevice);
  read_unwritten<<<1, 1>>>(fresh, copied, half, out);
  for (void* memory :
       {static_cast<void*>(half), static_cast<void*>(copied), static_cast<void*>(data)})
    cudaFree(memory);
}

void race_with_a_copy(int* data) {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  int* pinned = nullptr;
  cudaMallocHost(&pinned, 128);
  cudaDeviceSynchronize();
  fill<<<1, 32>>>(data);
  cudaMemcpyAsync(pinned, data, 128, cudaMemcpyDeviceToHost, stream);  // race
  cudaFreeHost(pinned);
}

int main(int argc, char**) {
  int *out = zeroed<int>(64), *data = zeroed<int>(64);
  if (argc > 1) {
    wait_apart<<<1, 64>>>();
    cudaDeviceSynchronize();
    cudaDeviceReset();
    keep_the_lock<<<2, 1>>>(zeroed<int>(1));
    return cudaDeviceSynchronize() == cudaErrorLaunchTimeout ? 0 : 2;
  }
  misuse_memory(out);
  count_plainly<<<4096, 256>>>(data);
  write_then_read<<<1, 64>>>(out);
  hide_a_reader<<<1, 32>>>(data, out);
  sync_only_halves<<<1, 32>>>(out);
  share_a_byte<<<1, 8>>>(reinterpret_cast<char*>(out));
  lock_with_block_fences<<<2, 1>>>(data + 1, data + 2);
  skip_the_second_fence<<<2, 1>>>(data + 3, data + 4, out);
  forget_to_wait<<<1, 32>>>(data, out);
  append_then_read<<<1, 32>>>(data + 5, out);
  store_different_values<<<1, 2>>>(data + 6);
  copy_unwritten_end<<<1, 32>>>(out);
  split_helper<<<1, 64>>>(out);
  cudaMemset(out, 0, 1000);  // out-of-bounds
  race_with_a_copy(data);
  split_barrier<<<1, 64>>>(out);
  shuffle_from_exited<<<1, 32>>>(out);
  vote_in_a_branch<<<1, 32>>>(out);
  cudaFree(out);
  cudaFree(data);
}
