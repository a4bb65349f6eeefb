#!/usr/bin/env bash
# A CMake project with only its CUDA compiler changed.
project=$(cd "$(dirname "$0")/cmake" && pwd)
# shellcheck source=../script_helpers.sh
source "$project/../../script_helpers.sh"

cmake -S "$project" -B . -DCMAKE_CUDA_COMPILER=anywarp-cc -DCMAKE_CXX_COMPILER=g++
cmake --build . 2>warnings
has 'anywarp does not provide cuBLAS' warnings
prints 42 ./static_runtime
prints 42 ./shared_runtime
prints 1 ./no_kernels
readelf -d shared_runtime >needed
has libanywarp_cudart.so needed
has '^.target sm_80' CMakeFiles/as_ptx.dir/twice.ptx
if cmake --build . --target needs_cufft &>errors; then fail "a target that needs cuFFT was built"; fi
has 'error.*anywarp does not provide <cufft.h>' errors
