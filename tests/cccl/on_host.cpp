// Thrust and NVTX in plain C++, with no CUDA compiler.
#include <thrust/host_vector.h>
#include <thrust/reduce.h>

#include <nvtx3/nvtx3.hpp>

int sum_on_host(const thrust::host_vector<int>& values) {
  const nvtx3::scoped_range range("sum");
  return thrust::reduce(values.begin(), values.end());
}
