// Single-pass prefix sum with look-back between blocks. Tile numbers come from an atomic counter,
// so a block only ever waits for blocks that have already started.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

#define EXPECT(cond, ...)          \
  do {                             \
    if (!(cond)) {                 \
      printf("FAIL " __VA_ARGS__); \
      printf("\n");                \
      exit(1);                     \
    }                              \
  } while (0)
#define CHECK(call)                                     \
  do {                                                  \
    cudaError_t e_ = (call);                            \
    EXPECT(!e_, "%s: %s", #call, cudaGetErrorName(e_)); \
  } while (0)

template <class T>
T* upload(const std::vector<T>& h) {
  T* d;
  CHECK(cudaMalloc(&d, h.size() * sizeof(T)));
  CHECK(cudaMemcpy(d, h.data(), h.size() * sizeof(T), cudaMemcpyHostToDevice));
  return d;
}
template <class T>
std::vector<T> download(const T* d, size_t n) {
  std::vector<T> h(n);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(h.data(), d, n * sizeof(T), cudaMemcpyDeviceToHost));
  return h;
}
template <class... T>
void release(T*... d) {
  for (void* p : {(void*)d...}) CHECK(cudaFree(p));
}
template <class V>
void same(const char* what, const V& got, const V& want) {
  EXPECT(got.size() == want.size(), "%s: size %zu, want %zu", what, got.size(), want.size());
  for (size_t i = 0; i < got.size(); i++)
    EXPECT(got[i] == want[i], "%s[%zu]: %.17g, want %.17g", what, i, 1.0 * got[i], 1.0 * want[i]);
}

using u64 = unsigned long long;
constexpr int kBlock = 128;
constexpr u64 kAggregate = 1ull << 32, kPrefix = 2ull << 32;  // flags above a 32-bit sum

__global__ void scan(const unsigned* in, unsigned* out, int n, int* counter, u64* status) {
  __shared__ int tile;
  __shared__ unsigned warpTotals[kBlock / 32], carry;
  int t = threadIdx.x, lane = t % 32;
  if (t == 0) tile = atomicAdd(counter, 1);
  __syncthreads();
  int i = tile * kBlock + t;
  unsigned v = i < n ? in[i] : 0;
  for (int d = 1; d < 32; d *= 2) {
    unsigned below = __shfl_up_sync(0xffffffff, v, d);
    if (lane >= d) v += below;
  }
  if (lane == 31) warpTotals[t / 32] = v;
  __syncthreads();
  for (int w = 0; w < t / 32; w++) v += warpTotals[w];

  if (t == kBlock - 1) {
    atomicExch(&status[tile], kAggregate | v);
    unsigned before = 0;
    for (int p = tile - 1; p >= 0; p--) {
      u64 word;
      do {
        word = atomicAdd(&status[p], 0ull);
      } while (word == 0);
      before += unsigned(word);
      if (word & kPrefix) break;
    }
    atomicExch(&status[tile], kPrefix | (before + v));
    carry = before;
  }
  __syncthreads();
  if (i < n) out[i] = v + carry;
}

int main() {
  std::mt19937 rng(25);
  for (int n : {5, 129, 70001}) {
    int tiles = (n + kBlock - 1) / kBlock;
    std::vector<unsigned> in(n), want(n);
    for (unsigned& v : in) v = rng();
    unsigned *dIn = upload(in), *dOut = upload(want);
    int* dCounter = upload(std::vector<int>(1));
    u64* dStatus = upload(std::vector<u64>(tiles));
    scan<<<tiles, kBlock>>>(dIn, dOut, n, dCounter, dStatus);
    std::partial_sum(in.begin(), in.end(), want.begin());
    same("scan", download(dOut, n), want);
    release(dIn, dOut, dCounter, dStatus);
  }
  puts("PASS");
}
