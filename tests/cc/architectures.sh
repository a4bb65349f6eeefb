#!/usr/bin/env bash
# Which PTX a program holds, and which of it a GPU gets. A stand-in for NVIDIA's driver has the
# compute capability in $GPU, and saves what it is given.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

mkdir driver
cat >driver.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
enum { kMajor = 75, kMinor = 76, kErrorLog = 5, kInvalidPtx = 218 };
static void* context;
int cuInit(unsigned flags) { return 0; }
int cuDriverGetVersion(int* version) { return *version = 13000, 0; }
int cuDeviceGetCount(int* count) { return *count = 1, 0; }
int cuDeviceGetAttribute(int* value, int which, int device) {
  const int gpu = atoi(getenv("GPU"));
  return *value = which == kMajor ? gpu / 10 : which == kMinor ? gpu % 10 : 0, 0;
}
int cuDevicePrimaryCtxRetain(void** primary, int device) { return *primary = &context, 0; }
int cuCtxSetCurrent(void* current) { return context = current, 0; }
int cuCtxGetCurrent(void** current) { return *current = context, 0; }
int cuModuleLoadDataEx(void** module, const char* ptx, unsigned count, int* keys, char** values) {
  FILE* file = fopen("loaded.ptx", "w");
  fputs(ptx, file);
  fclose(file);
  const char* slip = strstr(ptx, "no.such");
  if (slip == NULL || keys[0] != kErrorLog) return *module = &context, 0;
  int line = 1;
  for (const char* at = ptx; at != slip; ++at) line += *at == '\n';
  sprintf(values[0], "ptxas application ptx input, line %d; error : unknown instruction", line);
  return kInvalidPtx;
}
int cuModuleGetFunction(void** function, void* module, const char* name) {
  return *function = module, 0;
}
int cuLaunchKernel() { return 0; }
END
anywarp-cc -shared -cudart none -w driver.c -o driver/libcuda.so.1

cat >main.cu <<'END'
__global__ void kernel(int* out) {
#if defined(READS) && defined(__CUDA_ARCH__)
  *out = __CUDA_ARCH__;
#elif defined(NEEDS_80)
  *out = __reduce_add_sync(1, 5);
#elif defined(ASSEMBLY)
  asm volatile(ASSEMBLY);
#endif
}
int main() {
  int* out = nullptr;
  cudaMalloc(&out, sizeof *out);
  cudaGetLastError();
  kernel<<<1, 1>>>(out);
  puts(cudaGetErrorName(cudaGetLastError()));
}
END

on() { GPU=$1 ANYWARP_DEVICE=${2:-auto} LD_LIBRARY_PATH=$PWD/driver ./a.out; }

# gets GPU TARGET
gets() {
  rm -f loaded.ptx
  prints cudaSuccess on "$1"
  has "^\.target $2$" loaded.ptx
}

falls_back() {
  rm -f loaded.ptx
  prints cudaSuccess on "$1" 2>errors
  [[ ! -e loaded.ptx && $(wc -l <errors) == 1 ]] || fail "the GPU ran it, or: $(cat errors)"
  has "running on the CPU.*-arch=sm_$1" errors
  prints cudaErrorNoKernelImageForDevice on "$1" gpu 2>errors
}

device_passes() { anywarp-cc -v -c "$@" main.cu 2>&1 | grep -c cuda-device-only; }

# The default serves a T4 with the same PTX, with its own, or not at all.
anywarp-cc main.cu
gets 75 sm_75
gets 90 sm_80
prints 1 device_passes
anywarp-cc -DREADS main.cu
gets 75 sm_75
has ', 750;' loaded.ptx
for flag in -DNEEDS_80 '-DASSEMBLY="cp.async.wait_all;"'; do
  prints "" anywarp-cc "$flag" main.cu 2>&1
  gets 86 sm_80
  falls_back 75
done

cat >stages.cu <<'END'
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
__device__ int stages[2];
#else
__device__ int stages[4];
#endif
#include "main.cu"
END
anywarp-cc stages.cu
falls_back 75

GPU=89 LD_LIBRARY_PATH=$PWD/driver anywarp-cc -arch=native main.cu
gets 89 sm_89

# Each entry is there, and takes a pass only if it could differ.
entries=()
for number in 75 80 86 90 120; do entries+=("-gencode=arch=compute_$number,code=sm_$number"); done
prints 1 device_passes "${entries[@]}"
anywarp-cc "${entries[@]}" main.cu
gets 120 sm_120
has '^\.version 8\.7$' loaded.ptx
anywarp-cc -DREADS "${entries[@]}" -gencode=arch=compute_100f,code=sm_100 main.cu
gets 89 sm_86
gets 90 sm_90
has ', 900;' loaded.ptx
gets 103 sm_100f

# The CPU's code is not for a GPU, whose kernels might be empty there.
anywarp-cc -arch=sm_90a main.cu
gets 90 sm_90a
gets 100 sm_90
falls_back 86

# A build that asks only for PTX leaves the last word to the driver.
anywarp-cc -arch=compute_80 -w '-DASSEMBLY="no.such;"' main.cu
prints cudaErrorInvalidPtx on 80 2>errors
has 'unknown instruction \(at .*main\.cu:7\)' errors
no_temporary_files
