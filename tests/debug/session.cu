// The program that gdb.sh steps through. It finds lines by the comments at their ends.
#include <cstdio>

struct Point {
  int x;
  float y;
};

__device__ int bias = 7;
__constant__ int weights[2] = {10, 20};

__device__ __forceinline__ int twice(int value) {
  int doubled = value * 2;
  return doubled;  // inlined
}

__device__ int combine(Point point, const int& extra) {
  int sum = point.x + extra;
  return sum;  // called
}

__device__ int factorial(int n) {
  if (n <= 1) return 1;
  int rest = factorial(n - 1);  // descent
  return n * rest;              // recursive
}

__device__ int exchange(int* cells, int mine) {
  cells[threadIdx.x] = mine;
  __syncthreads();
  return cells[blockDim.x - 1 - threadIdx.x];  // waited
}

__global__ void kernel(int* out, Point origin, int n) {
  __shared__ int tile[8];
  extern __shared__ float spare[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;  // first
  spare[threadIdx.x] = 0.5F * i;                  // second
  int mine = twice(i);                            // third
  int other = exchange(tile, mine);
  int total = 0;
  for (int j = 0; j < 2; ++j) {
    total += weights[j];  // loop
  }
  total += combine(origin, n);  // call
  total += factorial(n);
  out[i] = total + other + bias;  // last
}

__global__ void wild(int* pointer) {
  if (threadIdx.y == 2 && threadIdx.x == 1) {
    *pointer = 1;  // fault
  }
}

int main(int argc, char**) {
  int* out = nullptr;
  if (argc > 1) {
    wild<<<1, dim3(4, 4)>>>(out);
    return cudaDeviceSynchronize() == cudaErrorIllegalAddress ? 0 : 1;
  }
  cudaMalloc(&out, 16 * sizeof(int));
  kernel<<<2, 8, 8 * sizeof(float)>>>(out, Point{1, 2.5F}, 3);
  int result = 0;
  cudaMemcpy(&result, out + 13, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("result %d\n", result);
}
