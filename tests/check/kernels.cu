// Bugs at the edges of what a kernel can do, beside correct code that looks much the same. Each
// line that is marked must be blamed for a finding of that kind, and no other line may be.
#include <mma.h>

#include <cstring>

using namespace nvcuda;

__constant__ int table[4];

__device__ inline int get(const int* from) { return *from; }     // race
__device__ inline void put(int* to, int value) { *to = value; }  // race
__device__ inline int get_last(const int* tile, unsigned back) {
  return get(tile + 63 - back);  // race
}

__global__ void race_in_helpers(int* data) {
  __shared__ int tile[64];
  const int value = get(data + threadIdx.x);
  put(tile + threadIdx.x, value);                 // race
  const int other = get_last(tile, threadIdx.x);  // race
  __syncthreads();
  put(data + threadIdx.x, other);
}

__global__ void count_in_block(int* total) {
  ++*total;  // race
}

__global__ void pass_tiles(const half* in, float* out) {
  __shared__ __align__(32) half staged[256];
  __shared__ __align__(32) float product[256];
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
  for (int i = threadIdx.x; i < 256; i += 32) staged[i] = in[i];  // race
  wmma::load_matrix_sync(a, staged, 16);                          // race
  __syncwarp();
  wmma::load_matrix_sync(b, staged, 16);
  wmma::load_matrix_sync(c, out, 16, wmma::mem_row_major);
  wmma::mma_sync(c, a, b, c);
  wmma::store_matrix_sync(out, c, 16, wmma::mem_row_major);
  wmma::store_matrix_sync(product, c, 16, wmma::mem_row_major);  // race
  out[256 + threadIdx.x] = product[255 - threadIdx.x] + 1;       // race
}

__global__ void misuse_spaces(int* constant, int* out) {
  int own[4] = {};
  atomicAdd(own + (threadIdx.x % 4), 1);  // invalid-pointer
  constant[0] = 1;                        // invalid-pointer
  *out = own[1] + table[1];
}

__device__ __noinline__ void fill(int* array, int count) {
  for (int i = 0; i < count; ++i) array[i] = i;  // out-of-bounds
}

__device__ __noinline__ int sum_of(const int* array, int count) {
  int sum = 0;
  for (int i = 0; i < count; ++i) sum += array[i];  // uninitialized
  return sum;
}

__global__ void misuse_local_arrays(int* out, int n) {
  int overrun[4], half_set[8], bins[4];
  fill(overrun, n + 1);
  fill(half_set, n);
  out[0] = sum_of(half_set, 8);
  out[n] = half_set[n + 1];                      // uninitialized
  for (int i = 0; i < n; ++i) bins[i % 4] += i;  // uninitialized
  out[2] = bins[n - 1] + overrun[0];
  int pair[2], copy[4];
  pair[0] = n;
  out[3] = pair[0] + pair[1];                    // uninitialized
  memcpy(copy, out + 8, (n + 1) * sizeof *out);  // out-of-bounds
  out[5] = copy[n - 1];
}

struct Padded {
  char tag;
  double value;
};

__device__ __noinline__ double value_of(Padded record) { return record.tag + record.value; }

/// Threads past the end compute with elements that have no value, and store nothing.
__global__ void use_local_arrays_well(int* out, Padded* records, int n) {
  int items[4], lent[4];
  for (int i = 0; i < 4; ++i) {
    if (4 * threadIdx.x + i < n) items[i] = out[4 * threadIdx.x + i];
  }
  for (int i = 0; i < 4; ++i) items[i] = 2 * items[i] + 1;
  fill(lent, 4);
  for (int i = 0; i < 4; ++i) {
    if (4 * threadIdx.x + i < n) out[4 * threadIdx.x + i] = items[i] + sum_of(lent, 4);
  }
  Padded own[2];
  for (int i = 0; i < 2; ++i) own[i].tag = 1, own[i].value = i;
  records[threadIdx.x] = own[n % 2];
  records[threadIdx.x].value = value_of({2, 0.5 * n});
}

/// The last round fetches a row that has no value. With `rounds` too high, it is used.
template <bool kIsRight>
__global__ void fetch_ahead(const float* in, float* out, int rounds) {
  __shared__ float rows[8][32];
  for (int row = 0; row < 4; ++row) rows[row][threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  float stages[2], sum = 0;
  stages[0] = rows[0][31 - threadIdx.x];
  for (int row = 0; row < rounds; ++row) {
    if (kIsRight) {
      stages[(row + 1) % 2] = rows[row + 1][31 - threadIdx.x];
    } else {
      stages[(row + 1) % 2] = rows[row + 1][threadIdx.x];  // uninitialized
    }
    sum += stages[row % 2];
  }
  out[threadIdx.x] = sum;
}

/// The compiler reads the flag once, before the loop.
__global__ void wait_plainly(int* flag) {
  if (blockIdx.x == 1) *flag = 1;  // race
  if (blockIdx.x == 0) {
    while (*flag == 0) {  // race deadlock
    }
  }
}

__device__ __noinline__ int depth(int n) {
  volatile int frame = n;
  return n == 0 ? 0 : depth(n - 1) + frame;  // out-of-bounds
}

__global__ void descend(int* out, int n) { *out = depth(n); }

__global__ void follow(int** pointer) {
  **pointer = 1;  // invalid-pointer
}

__global__ void call(int (**function)(int), int* out) {
  if (out == nullptr) *function = depth;
  *out = (*function)(1);  // invalid-pointer
}

__global__ void hoard(float* data, int n) {
  float sums[96] = {};
  for (int row = 0; row < n; ++row) {
    for (int i = 0; i < 96; ++i) sums[i] += data[i] * row;
  }
  float total = 0;
  for (int i = 0; i < 96; ++i) total += sums[i] * sums[95 - i];
  data[96 + threadIdx.x] = total;
}

int main(int argc, char** argv) {
  const auto wants = [&](const char* name) { return argc > 1 && std::strcmp(argv[1], name) == 0; };
  int* data = nullptr;
  cudaMalloc(&data, 8192);
  cudaMemset(data, 0, 8192);
  auto* floats = reinterpret_cast<float*>(data);
  if (wants("spin")) wait_plainly<<<2, 1>>>(data);
  if (wants("stack")) descend<<<1, 1>>>(data, 5000);
  if (wants("null")) follow<<<1, 1>>>(reinterpret_cast<int**>(data));
  if (wants("call")) call<<<1, 1>>>(reinterpret_cast<int (**)(int)>(data), data + 2);
  if (argc > 1) return cudaDeviceSynchronize() == cudaSuccess;

  int* constant = nullptr;
  cudaGetSymbolAddress(reinterpret_cast<void**>(&constant), table);
  race_in_helpers<<<1, 64>>>(data);
  count_in_block<<<1, 64>>>(data);
  pass_tiles<<<1, 32>>>(reinterpret_cast<half*>(data + 1024), floats);
  misuse_spaces<<<1, 1>>>(constant, data);
  misuse_local_arrays<<<1, 1>>>(data, 4);
  use_local_arrays_well<<<1, 32>>>(data, reinterpret_cast<Padded*>(data + 1024), 50);
  fetch_ahead<true><<<1, 32>>>(floats, floats + 32, 4);
  fetch_ahead<false><<<1, 32>>>(floats, floats + 32, 5);
  descend<<<1, 1>>>(data, 20);
  hoard<<<1, 256>>>(floats, 2);
  hoard<<<1, 1024>>>(floats, 2);
  cudaFree(data);
}
