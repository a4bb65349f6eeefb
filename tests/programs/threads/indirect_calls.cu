// Divergent recursion, function pointers, virtual calls, device malloc and new, and lambdas.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ int add(int a, int b) { return a + b; }
__device__ int multiply(int a, int b) { return a * b; }
__device__ int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }
using Operation = int (*)(int, int);
__device__ Operation operations[] = {add, multiply, gcd};

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual int area() const = 0;
};
struct Rectangle : Shape {
  int w, h;
  __device__ Rectangle(int w, int h) : w(w), h(h) {}
  __device__ int area() const override { return w * h; }
};
struct Triangle : Rectangle {
  int* destroyed;
  __device__ Triangle(int w, int h, int* destroyed) : Rectangle(w, h), destroyed(destroyed) {}
  __device__ ~Triangle() override { *destroyed = 1; }
  __device__ int area() const override { return Rectangle::area() / 2; }
};

template <class F>
__device__ __noinline__ void repeat(int n, F body) {
  for (int k = 0; k < n; k++) body(k);
}

__global__ void create(const int2* in, Shape** shapes, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, a = in[i].x, b = in[i].y, *r = out + 5 * i;
  r[0] = fibonacci(a % 12);
  r[1] = operations[b % 3](a, b);
  int n = 1 + a % 9, sum = 0, *heap = static_cast<int*>(malloc(n * sizeof(int)));
  if (heap) {
    repeat(n, [=](int k) { heap[k] = b + k; });
    repeat(n, [&](int k) { sum += heap[n - 1 - k]; });
    free(heap);
  }
  r[2] = sum;
  shapes[i] = a % 2 ? new Triangle(a, b, &r[4]) : new Rectangle(a, b);
}

// Each thread uses and deletes an object that another thread made in the previous launch.
__global__ void consume(Shape** shapes, int* out, int n) {
  int i = n - 1 - (blockIdx.x * blockDim.x + threadIdx.x);
  out[5 * i + 3] = shapes[i] ? shapes[i]->area() : -1;
  delete shapes[i];
}

int main() {
  const int n = 240;
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  std::mt19937 rng(28);
  std::vector<int2> in(n);
  std::vector<int> want, fib{0, 1};
  for (int k = 2; k < 12; k++) fib.push_back(fib[k - 1] + fib[k - 2]);
  for (int2& p : in) {
    int a = p.x = 1 + rng() % 999, b = p.y = 1 + rng() % 999, count = 1 + a % 9;
    const int results[] = {a + b, a * b, std::gcd(a, b)};
    want.insert(want.end(), {fib[a % 12], results[b % 3], count * b + count * (count - 1) / 2,
                             a * b / (1 + a % 2), a % 2});
  }
  int2* dIn = upload(in);
  Shape** dShapes = upload(std::vector<Shape*>(n));
  int* dOut = upload(std::vector<int>(5 * n));
  create<<<3, 80>>>(dIn, dShapes, dOut);
  consume<<<5, 48>>>(dShapes, dOut, n);
  same("out", download(dOut, want.size()), want);
  release(dIn, dShapes, dOut);
  puts("PASS");
}
