// Large grids, whose blocks are checked on several threads, with one bug in a late block or none.
// The name of a kernel says which finding it must get.
#include <cstdio>

constexpr int kBlocks = 3000;
constexpr int kThreads = 128;
constexpr int kSize = kBlocks * kThreads;

struct Data {
  const int* in;
  int* out;
  int* table;  // 256 words, which every block reads
  int* cell;
  unsigned char* bytes;
  int one, other;  // two blocks
};

/// What all the blocks do, and rightly.
__device__ int work(const Data& data) {
  __shared__ int tile[kThreads];
  const int i = blockIdx.x * kThreads + threadIdx.x;
  tile[threadIdx.x] = data.in[i] + data.table[threadIdx.x];
  __syncthreads();
  data.out[i] = tile[kThreads - 1 - threadIdx.x];
  return i;
}

__device__ bool leads(int block) { return blockIdx.x == block && threadIdx.x == 0; }

__global__ void race_of_writes(Data data) {
  work(data);
  if (leads(data.one) || leads(data.other)) *data.cell = blockIdx.x;
}

__global__ void race_with_a_read(Data data) {
  const int i = work(data);
  if (blockIdx.x == data.one) data.bytes[i] = data.out[data.other * kThreads + threadIdx.x];
}

__global__ void race_in_the_table(Data data) {
  work(data);
  if (blockIdx.x == data.one) data.table[threadIdx.x] = 1;
}

__global__ void race_with_an_atomic(Data data) {
  const int i = work(data);
  if (leads(data.one) || leads(data.other)) atomicAdd(data.cell, 1);
  __syncthreads();
  if (leads(data.one)) data.out[i] = *data.cell;
}

__global__ void race_of_bytes(Data data) {
  const int i = work(data);
  data.bytes[leads(data.one) ? data.other * kThreads : i] = blockIdx.x | 1 << (i & 7);
  if (leads(data.one)) data.bytes[data.other * kThreads + 1] = data.other + 4;
}

/// A thread's read of one byte must not erase its earlier read of another byte in that word.
__global__ void race_behind_a_byte(Data data) {
  const int first = work(data) - threadIdx.x;
  if (threadIdx.x < 4) data.bytes[first + threadIdx.x] = 1;
  __syncthreads();
  for (int byte = 0; byte < 2; ++byte) {
    if (threadIdx.x == 0) data.out[first] += data.bytes[first + byte];
    __syncwarp();
  }
  if (blockIdx.x == data.one && threadIdx.x == 64) data.bytes[first] = 2;
}

__global__ void race_in_a_block(Data data) {
  __shared__ int last;
  const int i = work(data);
  if (threadIdx.x == 0) last = i;
  if (blockIdx.x != data.one) __syncthreads();
  if (threadIdx.x == 64) data.out[i] = last;
}

__global__ void out_of_bounds(Data data) {
  const int i = work(data);
  data.out[i] = data.in[leads(data.one) ? kSize : i];
}

/// The first store of all may be announced, and not yet made, when another block announces its own.
__global__ void same_value(Data data) {
  work(data);
  if (blockIdx.x >= data.one) *data.cell = data.other;
}

__global__ void clean_atomics_and_bytes(Data data) {
  const int i = work(data);
  data.bytes[i] = atomicAdd(data.cell, 1);
  data.out[i] += data.bytes[i];
}

/// Some blocks need far more ticks than those before them.
__global__ void clean_many_barriers(Data data) {
  const int first = work(data) - threadIdx.x;
  for (int step = blockIdx.x % 1000 == 999 ? 1500 : 1; step > 0; --step) {
    __syncthreads();
    ++data.out[first + (threadIdx.x + step) % kThreads];
  }
}

__global__ void clean_last_block(Data data) {
  __shared__ bool is_last;
  const int i = work(data);
  if (blockIdx.x < data.one) return;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicAdd(data.cell, 1) == kBlocks - data.one - 1;
  __syncthreads();
  if (is_last) data.bytes[i] = data.out[data.one * kThreads + threadIdx.x] + data.out[kSize - 1];
}

__global__ void clean_heap(Data data) {
  const int i = work(data);
  if (blockIdx.x % 100 != 99 || threadIdx.x != 0) return;
  auto* own = static_cast<volatile int*>(malloc(sizeof(int)));
  *own = i;
  data.out[i] = *own;
  free(const_cast<int*>(own));
}

__global__ void clean_child(int* row) { ++row[threadIdx.x]; }

__global__ void clean_parent(Data data) {
  const int i = work(data);
  __syncthreads();
  // NOLINTNEXTLINE(modernize-use-nullptr): the null is in the launch that Clang writes
  if (blockIdx.x % 100 == 99 && threadIdx.x == 0) clean_child<<<1, kThreads>>>(data.out + i);
}

int main(int /*count*/, char** words) {
  int* memory = nullptr;
  cudaMalloc(&memory, (kSize + 1024) * sizeof(int));
  int* in = nullptr;
  cudaMalloc(&in, kSize * sizeof(int));
  cudaMemset(in, 1, kSize * sizeof(int));
  unsigned char* bytes = nullptr;
  cudaMalloc(&bytes, kSize);
  const Data data{in,    memory,         memory + kSize, memory + kSize + 512,
                  bytes, atoi(words[1]), atoi(words[2])};
  for (auto kernel :
       {race_of_writes, race_with_a_read, race_in_the_table, race_with_an_atomic, race_of_bytes,
        race_behind_a_byte, race_in_a_block, out_of_bounds, same_value, clean_atomics_and_bytes,
        clean_many_barriers, clean_last_block, clean_heap, clean_parent}) {
    cudaMemset(memory, 0, (kSize + 1024) * sizeof(int));
    kernel<<<kBlocks, kThreads>>>(data);
  }
  cudaFree(memory);
  cudaFree(in);
  cudaFree(bytes);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
