// One of each kind of kernel that Thrust and CUB are made of, against the standard library.
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cstdio>
#include <cuda/annotated_ptr>
#include <cuda/atomic>
#include <cuda/stream_ref>
#include <numeric>
#include <random>
#include <vector>

// Its namespace is named after the architectures, so both files must agree on those.
int sum_on_host(const thrust::host_vector<int>& values);

int failures = 0;

void expect(bool holds, const char* what) {
  if (!holds) std::printf("wrong: %s\n", what);
  failures += holds ? 0 : 1;
}

std::vector<int> on_host(const thrust::device_vector<int>& values) {
  std::vector<int> copy(values.size());
  thrust::copy(values.begin(), values.end(), copy.begin());
  return copy;
}

struct ByLowByte {
  __host__ __device__ bool operator()(int left, int right) const {
    return (left & 255) < (right & 255);
  }
};

__global__ void find_largest(
    cuda::annotated_ptr<const int, cuda::access_property::streaming> values, int* largest) {
  cuda::atomic_ref<int, cuda::thread_scope_device>(*largest).fetch_max(values[threadIdx.x]);
}

int main() {
  // Several tiles of every algorithm, the last one partial.
  std::vector<int> input(50'021);
  std::mt19937 random(5);
  for (int& value : input) value = static_cast<int>(random() % 60'001) - 30'000;
  const thrust::device_vector<int> original(input.begin(), input.end());

  thrust::device_vector<int> values = original;
  std::vector<int> wanted = input;
  thrust::sort(values.begin(), values.end());
  std::sort(wanted.begin(), wanted.end());
  expect(on_host(values) == wanted, "radix sort");

  thrust::stable_sort(values.begin(), values.end(), ByLowByte());
  std::stable_sort(wanted.begin(), wanted.end(), ByLowByte());
  expect(on_host(values) == wanted, "merge sort");

  thrust::inclusive_scan(original.begin(), original.end(), values.begin());
  std::partial_sum(input.begin(), input.end(), wanted.begin());
  expect(on_host(values) == wanted, "scan");
  expect(
      thrust::reduce(original.begin(), original.end(), 0.0F) == static_cast<float>(wanted.back()),
      "reduce");

  const auto is_odd = [] __host__ __device__(int value) { return value % 2 != 0; };
  values.erase(thrust::copy_if(original.begin(), original.end(), values.begin(), is_odd),
               values.end());
  wanted.erase(std::copy_if(input.begin(), input.end(), wanted.begin(), is_odd), wanted.end());
  expect(on_host(values) == wanted, "select");

  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  find_largest<<<1, 64, 0, stream>>>(
      cuda::annotated_ptr<const int, cuda::access_property::streaming>(original.data().get()),
      values.data().get());
  cuda::stream_ref(stream).sync();  // through the driver API, which it looks up
  cudaStreamDestroy(stream);
  expect(values[0] == std::max(wanted[0], *std::max_element(input.begin(), input.begin() + 64)),
         "atomic_ref");
  expect(sum_on_host(thrust::host_vector<int>(21, 2)) == 42, "host code");
  return failures;
}
