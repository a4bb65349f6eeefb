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

# The grid barrier as the headers of anywarp 0.1 had it.
cat >old_barrier.cu <<'END'
extern "C" {
__device__ __attribute__((weak)) unsigned __anywarp_grid_workspace[2];
}
ANYWARP_DEVICE_INLINE volatile unsigned* workspace() { return __anywarp_grid_workspace; }
__device__ int arrived;
__global__ void meet() {
  if (workspace()[1] == 0) return (void)printf("alone ");
  atomicAdd(&arrived, 1);
  __threadfence();
  if (atomicAdd(__anywarp_grid_workspace, 1) == 1) atomicAdd(__anywarp_grid_workspace, 0x7ffffffe);
  while (workspace()[0] >> 31 == 0) {}
  if (blockIdx.x == 0) printf("%d ", atomicAdd(&arrived, 0));
}
int main() {
  meet<<<1, 1>>>();
  for (int i = 0; i < 2; ++i) cudaLaunchCooperativeKernel(meet, 2, 1, nullptr);
  return cudaDeviceSynchronize();
}
END
for flag in -O2 -G; do
  anywarp-cc $flag old_barrier.cu -o old_barrier
  prints 'alone 2 4 ' ./old_barrier
done
