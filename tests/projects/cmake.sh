#!/usr/bin/env bash
# A CMake project with only its CUDA compiler changed.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(user CXX)

include(CheckLanguage)
check_language(CUDA)
enable_language(CUDA)
find_package(CUDAToolkit 13.0 REQUIRED)

add_library(separable STATIC twice.cu caller.cu)
set_target_properties(separable PROPERTIES POSITION_INDEPENDENT_CODE ON
  CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON CUDA_ARCHITECTURES "60-real;75-virtual")

add_executable(static_runtime main.cpp)
target_link_libraries(static_runtime separable CUDA::toolkit CUDA::nvtx3 CUDA::cuda_driver CUDA::nvjpeg)

add_executable(shared_runtime main.cpp)
set_target_properties(shared_runtime PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
target_link_libraries(shared_runtime separable CUDA::cudart)

add_executable(no_kernels no_kernels.cpp)
target_link_libraries(no_kernels CUDA::cudart_static)

add_library(as_ptx OBJECT twice.cu)
set_target_properties(as_ptx PROPERTIES
  CUDA_SEPARABLE_COMPILATION ON CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES native)

add_executable(needs_npp EXCLUDE_FROM_ALL no_kernels.cpp)
target_compile_options(needs_npp PRIVATE -include npp.h)
target_link_libraries(needs_npp CUDA::nppc)
END
echo '__device__ int twice(int x) { return 2 * x; }' >twice.cu
cat >caller.cu <<'END'
__device__ int twice(int x);

static __global__ void apply(int* x) { *x = twice(*x); }

void double_on_device(int* x) { apply<<<1, 1>>>(x); }
END
cat >main.cpp <<'END'
#include <cuda_runtime_api.h>
#include <stdio.h>

void double_on_device(int* x);

int main() {
  int value = 21;
  void* device = nullptr;
  cudaMalloc(&device, sizeof value);
  cudaMemcpy(device, &value, sizeof value, cudaMemcpyHostToDevice);
  double_on_device(static_cast<int*>(device));
  cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);
  printf("%d\n", value);
}
END
cat >no_kernels.cpp <<'END'
#include <cuda_runtime_api.h>
#include <stdio.h>

int main() {
  int count = 0;
  cudaGetDeviceCount(&count);
  printf("%d\n", count);
}
END

cmake . -DCMAKE_CUDA_COMPILER=anywarp-cc -DCMAKE_CXX_COMPILER=g++
cmake --build . 2>warnings
has 'anywarp does not provide nvJPEG' warnings
prints 42 ./static_runtime
prints 42 ./shared_runtime
prints 1 ./no_kernels
readelf -d shared_runtime >needed
has libanywarp_cudart.so needed
has '^.target sm_75' CMakeFiles/as_ptx.dir/twice.ptx
if cmake --build . --target needs_npp &>errors; then fail "a target that needs NPP was built"; fi
has 'error.*anywarp does not provide <npp.h>' errors
