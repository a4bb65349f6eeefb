#!/usr/bin/env bash
# Code built against CUDA 13 is served, and code from anywarp 0.1 is served or told to rebuild.
checkout=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=../script_helpers.sh
source "$checkout/tests/script_helpers.sh"
lib=$(cd "$(dirname "$(command -v anywarp)")/../lib" && pwd)

# It declares what it calls, as a library built elsewhere has. With -DOLD, it also has what the
# headers of anywarp 0.1 left in each object.
cat >caller.c <<'END'
#include <stdio.h>
#ifdef OLD
__attribute__((weak, visibility("hidden"))) const char* __anywarp_header = "linkage.h";
#endif
int cudaGetDeviceCount(int* count);
int cudaGetDeviceProperties(int* properties, int device);
int main(int count, char** arguments) {
  int properties[1008 / 4];
  if (count > 1) return cudaGetDeviceCount(&count);
  if (cudaGetDeviceProperties(properties, 0) != 0) return 2;
  printf("%d %d\n", properties[308 / 4], properties[360 / 4]);
}
END
cc -c -fPIC caller.c -o foreign.o
cc -c -fPIC -DOLD caller.c -o old.o
anywarp-cc foreign.o -o foreign_static
prints "32 8" ./foreign_static
cc foreign.o -L"$lib/anywarp/lib" -l:libcudart.so.13 -o foreign_shared
prints "32 8" anywarp run ./foreign_shared

for runtime in static shared; do
  anywarp-cc -cudart $runtime old.o -o old
  refuses 'old calls cudaGetDeviceProperties .*rebuild' ./old
  ./old with no structure
done

# New code is served beside an old object.
cat >new.cu <<'END'
int main() {
  cudaDeviceProp properties;
  return cudaGetDeviceProperties(&properties, 0) != cudaSuccess || properties.warpSize != 32;
}
END
cc -c -fPIC -DOLD -Dmain=unused caller.c -o old_part.o
for runtime in static shared; do
  anywarp-cc -cudart $runtime new.cu old_part.o -o mixed
  ./mixed
done

# An old library has a runtime of its own, but the program's comes first.
cat >old_runtime.c <<'END'
const char __cuda_source_needs_anywarp_runtime = 0;
int cudaGetDeviceProperties(int* properties, int device) { return 0; }
END
cc -shared -fPIC -DOLD -Dmain=in_library caller.c old_runtime.c -o libold.so
echo 'extern "C" int in_library(int); int main() { cudaDeviceProp p; cudaGetDeviceProperties(&p, 0); return in_library(1); }' >host.cu
anywarp-cc host.cu -L. -lold -o host
LD_LIBRARY_PATH=. refuses 'libold.so calls cudaGetDeviceProperties .*rebuild' ./host

# A library loads only if all the names that it uses exist.
needs python3
anywarp run python3 - 2>errors <<'END'
import ctypes
runtime, driver = ctypes.CDLL("libcudart.so.13"), ctypes.CDLL("libcuda.so.1")
assert runtime.cudaProfilerStart() == 0
flags = ctypes.c_uint(9)
assert runtime.cudaStreamGetFlags_ptsz(None, ctypes.byref(flags)) == 0 and flags.value == 0
assert driver.cuStreamSynchronize_ptsz(None) == 0
assert runtime.cudaImportExternalMemory(None, None) == 801
END
has 'does not provide cudaImportExternalMemory' errors

# A cooperative kernel of anywarp 0.1 has a barrier that no launch prepares.
cat >old_barrier.cu <<'END'
extern "C" {
__device__ __attribute__((weak)) unsigned __anywarp_grid_workspace[2];
}
__global__ void meet() { atomicAdd(__anywarp_grid_workspace, 1); }
int main() {
  meet<<<1, 1>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 2;
  return cudaLaunchCooperativeKernel(meet, 1, 1, nullptr) != cudaSuccess;
}
END
anywarp-cc old_barrier.cu -o old_barrier
refuses 'older anywarp; rebuild' ./old_barrier
cat >by_driver.cu <<'END'
#define cudaLaunchCooperativeKernel(kernel, ...) launch((void*)kernel)
#include <cuda.h>
cudaError_t launch(void* kernel) {
  CUfunction function;
  cudaGetFuncBySymbol(&function, kernel);
  return (cudaError_t)cuLaunchCooperativeKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr);
}
#include "old_barrier.cu"
END
anywarp-cc by_driver.cu -o by_driver
refuses 'older anywarp; rebuild' ./by_driver
