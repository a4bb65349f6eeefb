// Thrust and NVTX in plain C++, with no CUDA compiler.
#include <thrust/host_vector.h>
#include <thrust/reduce.h>

#include <nvtx3/nvtx3.hpp>

int sum_on_host(int count) {
  const nvtx3::scoped_range range("sum");
  const thrust::host_vector<int> twos(count, 2);
  return thrust::reduce(twos.begin(), twos.end());
}
