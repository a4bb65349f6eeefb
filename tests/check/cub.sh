#!/usr/bin/env bash
# CUB may read ahead in shared memory, wherever its headers lie and however it is built. The code
# around it may not.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=../script_helpers.sh
source "$here/../script_helpers.sh"

cat >sort.cu <<'END'
#include <cub/block/block_merge_sort.cuh>
struct Less {
  __device__ bool operator()(int a, int b) const { return a < b; }
};
namespace cub {
__device__ int get(const int* tile, int index) { return tile[index]; }
}
// All that a macro expands to has one line and column.
#define SORT_AND_PEEK() Sort(storage).Sort(keys, Less{}); if (peeks) keys[0] += unset[threadIdx.x]
__global__ void sort(int* out, bool peeks) {
  using Sort = CUB_NS_QUALIFIER::BlockMergeSort<int, 32, 2>;
  __shared__ Sort::TempStorage storage;
  __shared__ int unset[64];
  if (threadIdx.x == 0) unset[63] = 0;
  int keys[2] = {int(threadIdx.x * 7 % 32), int(threadIdx.x * 5 % 32)};
  SORT_AND_PEEK();
  if (peeks) keys[1] += cub::get(unset, threadIdx.x);
  out[2 * threadIdx.x] = keys[0];
  out[2 * threadIdx.x + 1] = keys[1];
}
int main(int count, char**) {
  int* out;
  cudaMallocManaged(&out, 64 * sizeof(int));
  sort<<<1, 32>>>(out, count > 1);
  cudaDeviceSynchronize();
  for (int i = 0; i < 64; ++i)
    if (out[i] != i / 2) return 2;
  cudaFree(out);
}
END
mkdir -p _deps/cccl-src/cub
cp -rL "$(anywarp run printenv CUDA_HOME)/include/cccl/cub" _deps/cccl-src/cub/

is_clean() {
  anywarp-cc "$@" sort.cu -o sort
  anywarp check ./sort 2>report || fail "$*: $(cat report)"
}

for folder in . _deps/cccl-src/cub; do
  is_clean --for-check "-I$folder"
  if anywarp check ./sort peek 2>report; then fail "no finding"; fi
  has '^sort.cu:16: error: .*\[uninitialized\]' report
  has '^sort.cu:6: error: .*\[uninitialized\]' report
done
is_clean -O2 -rdc=true -I_deps/cccl-src/cub -DCUB_WRAPPED_NAMESPACE=wrapped
is_clean -G -I_deps/cccl-src/cub
is_clean --for-check -DCUB_DISABLE_NAMESPACE_MAGIC -DCUB_IGNORE_NAMESPACE_MAGIC_ERROR
