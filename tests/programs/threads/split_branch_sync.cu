// __syncwarp and shuffles whose participants arrive from different branches or from different
// iterations of a loop, which independent thread scheduling allows.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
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

constexpr unsigned kAll = 0xffffffffu;
constexpr int kBlock = 64;

__global__ void meet(const unsigned* in, unsigned* out) {
  __shared__ unsigned board[kBlock];
  int t = threadIdx.x, i = blockIdx.x * kBlock + t;
  unsigned v = in[i], *r = out + 3 * i;
  if (v & 1) {
    board[t] = v * 3;
    __syncwarp();
    r[0] = board[t ^ 1] + 1;
  } else {
    board[t] = v / 2;
    __syncwarp();
    r[0] = board[t ^ 31] * 7;
  }

  if (v & 2)
    r[1] = __shfl_xor_sync(kAll, v + 100, 16) * 5;
  else
    r[1] = __shfl_xor_sync(kAll, v >> 3, 5) ^ v;

  // Every lane shuffles exactly once, in an iteration of its own choosing.
  unsigned h = v;
  for (unsigned step = 0; step < 4 + v % 3; step++) {
    h = h * 9 + step;
    if (step == (v >> 4) % 4) r[2] = __shfl_sync(kAll, h, (t + 1) % 32);
  }
}

int main() {
  const int n = 4 * kBlock;
  std::mt19937 rng(24);
  std::vector<unsigned> in(n), want(3 * n);
  for (unsigned& v : in) v = rng();
  unsigned *dIn = upload(in), *dOut = upload(want);
  meet<<<n / kBlock, kBlock>>>(dIn, dOut);
  auto posted = [&](int i) { return in[i] & 1 ? in[i] * 3 : in[i] / 2; };
  auto offered = [&](int i) { return in[i] & 2 ? in[i] + 100 : in[i] >> 3; };
  for (int i = 0; i < n; i++) {
    want[3 * i] = in[i] & 1 ? posted(i ^ 1) + 1 : posted(i ^ 31) * 7;
    want[3 * i + 1] = in[i] & 2 ? offered(i ^ 16) * 5 : offered(i ^ 5) ^ in[i];
    unsigned neighbor = in[i / 32 * 32 + (i + 1) % 32], h = neighbor;
    for (unsigned step = 0; step <= (neighbor >> 4) % 4; step++) h = h * 9 + step;
    want[3 * i + 2] = h;
  }
  same("out", download(dOut, want.size()), want);
  release(dIn, dOut);
  puts("PASS");
}
