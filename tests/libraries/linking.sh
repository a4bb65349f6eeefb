#!/usr/bin/env bash
# The ways in which programs reach a library: gcc, CMake, its soname, and a graph that holds its work.
source_root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"
toolkit=$(anywarp run printenv CUDA_HOME)

cat >axpy.c <<'EOF'
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <dirent.h>
#include <dlfcn.h>
#include <stdio.h>

/* The program's own BLAS, which anywarp's must not call. */
void cblas_saxpy(void) { puts("the program's own"); }

static int count_threads(void) {
  int count = -2;
  DIR* folder = opendir("/proc/self/task");
  while (readdir(folder) != NULL) ++count;
  closedir(folder);
  return count;
}

int main(void) {
  float* x;
  float factor = 2;
  cublasHandle_t handle;
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaGraphNode_t node;
  struct cudaKernelNodeParams kernel;
  size_t nodes = 1;
  if (cudaMallocManaged((void**)&x, 2 * sizeof *x, cudaMemAttachGlobal) != cudaSuccess) return 1;
  x[0] = x[1] = 1;
  const int threads = count_threads();
  if (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS || count_threads() != threads) return 2;
  if (dlsym(dlopen(NULL, RTLD_NOW), "scipy_cblas_saxpy") != NULL) return 3;
  cudaStreamCreate(&stream);
  cublasSetStream(handle, stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cublasSaxpy(handle, 1, &factor, x, 1, x + 1, 1);
  cudaStreamEndCapture(stream, &graph);
  factor = 100;
  cublasDestroy(handle);
  cudaGraphGetNodes(graph, &node, &nodes);
  if (cudaGraphKernelNodeGetParams(node, &kernel) != cudaErrorInvalidDeviceFunction) return 4;
  cudaGraphInstantiate(&exec, graph, 0);
  cudaGraphDestroy(graph);
  cudaGraphLaunch(exec, stream);
  cudaGraphLaunch(exec, stream);
  cudaStreamSynchronize(stream);
  printf("%g\n", x[1]);
  return 0;
}
EOF
gcc -std=c99 -Wall -Wextra -Werror -rdynamic axpy.c -I"$toolkit/include" -L"$toolkit/lib64" -lcublas -lcudart -o axpy
prints 5 ./axpy
readelf -d axpy >needs
lacks cublas needs

# As a program that was built elsewhere has it, with NVIDIA's soname and symbol versions.
gcc axpy.c -I"$toolkit/include" "$toolkit/run/cpu/libcublas.so.13" -L"$toolkit/lib64" -lcudart -o foreign
readelf -d --dyn-syms -W foreign >needs
has 'NEEDED.*\[libcublas.so.13\]' needs
has 'cublasSaxpy_v2@libcublas.so.13' needs
prints 5 anywarp run ./foreign

cat >CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.25)
project(axpy C CXX)
find_package(CUDAToolkit REQUIRED)
add_executable(axpy axpy.c)
target_link_libraries(axpy CUDA::cublas CUDA::cudart CUDA::cufft CUDA::curand CUDA::cusparse CUDA::cusolver)
add_executable(static axpy.c)
target_link_libraries(static CUDA::cublas_static CUDA::cudart_static)
EOF
anywarp run cmake -B out >log 2>&1 || fail "$(cat log)"
cmake --build out >log 2>&1 || fail "$(cat log)"
lacks warning log
prints 5 out/axpy
prints 5 out/static

# An absent function stops a build, and tells a caller that finds it by name.
absent=$(sed -n 's/^absent: *\([A-Za-z_0-9]*\)\( .*\)\?$/\1/p' "$source_root"/src/libraries/blas/*.api | head -1)
printf '#include <cublas_v2.h>\nint main() { return %s(); }\n' "$absent" >absent.cu
refuses "error: .*$absent" anywarp-cc absent.cu -lcublas
prints 15 anywarp run python3 -c "import ctypes; print(ctypes.CDLL('libcublas.so.13').$absent())" 2>errors
has "does not provide $absent" errors
