// What the programs that check their own results have in common. A failure ends the program.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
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
