// The second unit of nested.cu's program, which is built for per-thread default streams.
#include "harness.h"

__device__ int shared_total;
static __device__ int private_value = 2;
__managed__ int other_units_numbers[3] = {4, 5, 6};
static __managed__ int private_managed = 30;

int other_units_managed_value() { return private_managed; }

__device__ int add_to_total(int amount) {
  shared_total += amount;
  return private_value;
}

__global__ void append_digit(int* number, int digit) { *number = *number * 10 + digit; }

int other_units_private_value() {
  int value = 0;
  OK(cudaMemcpyFromSymbol(&value, private_value, sizeof value));
  return value;
}

TEST(default_stream_of_a_thread_ignores_other_streams) {
  preload(append_digit);
  int* number = device_zeros();
  cudaStream_t blocked = new_stream();
  Gate gate(blocked);
  append_digit<<<1, 1>>>(number, 4);
  append_digit<<<1, 1, 0, cudaStreamPerThread>>>(number, 2);
  EXPECT(download(number) == 42);
  OK(cudaStreamQuery(nullptr));
  gate.open();
  OK(cudaStreamSynchronize(blocked));
}
