#!/usr/bin/env bash
# A finding in host code is shown at the innermost frame that is the user's, whatever that is called.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=../script_helpers.sh
source "$here/../script_helpers.sh"

mkdir -p lib/anywarp/include
cat >lib/anywarp/include/mine.h <<'END'
inline void in_folder(int** p) { cudaMalloc(p, 4); }
END
cat >leaks.cu <<'END'
#include <utility>
#include "lib/anywarp/include/mine.h"
int* p;
void cudaSafeMalloc() { cudaMalloc(&p, 4); }
extern "C" void cuAllocate() { cudaMalloc(&p, 4); }
namespace mystd { void allocate() { cudaMalloc(&p, 4); } }
namespace thrust { void mine() { cudaMalloc(&p, 4); } }
template <class T> std::pair<T, T> pair_of() { cudaMalloc(&p, 4); return {}; }
__global__ void count(int* total) { *total += threadIdx.x; }
void launch() {
  cudaLaunchConfig_t config{.gridDim = 1, .blockDim = 1};
  cudaStreamCreateWithFlags(&config.stream, cudaStreamNonBlocking);
  count<<<1, 1>>>(p);
  cudaLaunchKernelEx(&config, count, p);
  cudaDeviceSynchronize();
}
extern "C" void allocate_elsewhere();
int main() {
  cudaSafeMalloc(), cuAllocate(), mystd::allocate(), thrust::mine(), pair_of<int>(), in_folder(&p);
  cudaMemset(p, 0, 4);
  launch();
  allocate_elsewhere();
}
END
cat >other.cpp <<'END'
#include <cuda_runtime.h>
extern "C" void allocate_elsewhere() { void* p; cudaMalloc(&p, 4); }
END
anywarp-cc -g -shared -Xcompiler -fPIC other.cpp -o mylibanywarp_cpu.so
check_leaks() {
  anywarp-cc -w -std=c++20 "$@" leaks.cu "$PWD/mylibanywarp_cpu.so" -o leaks
  if anywarp check ./leaks 2>report; then fail "no finding"; fi
}

check_leaks --for-check
for place in leaks.cu:{4..8} lib/anywarp/include/mine.h:1 other.cpp:2; do
  has "^$place: error: .*\[leak\]" report
done
has '^  leaks.cu:13: launched here' report
has '^  leaks.cu:14: launched here' report

# With no line tables there are only the functions' names.
check_leaks -O0
for function in 'cudaSafeMalloc\(\)' cuAllocate 'mystd::allocate\(\)' 'thrust::mine\(\)' '.* pair_of<int>\(\)'; do
  has "^  in $function \(build with -g for the line\): allocated here" report
done
prints 2 grep -c '^  in launch() .*: launched here' report
