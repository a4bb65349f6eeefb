#!/usr/bin/env bash
# Device code linked across files and from static libraries, with -rdc=true.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

mkdir a b
cat >a/part.cu <<'END'
__device__ int base = 100;
static __device__ __noinline__ int own(int x) { return x + 1; }
__device__ int add_base(int x) { return own(x) + base; }
END
cat >b/part.cu <<'END'
extern __device__ int base;
__device__ int add_base(int);
static __device__ __noinline__ int own(int x) { return 2 * x; }
__device__ int compute(int x) { return add_base(own(x)) + base; }
END
cat >main.cu <<'END'
#include <cstdio>
extern __device__ int base;
__device__ int compute(int);
static __device__ int result;
static __global__ void kernel(int x) { result = compute(x); }
int main() {
  int value = 1000;
  cudaMemcpyToSymbol(base, &value, sizeof value);
  kernel<<<1, 1>>>(5);
  cudaMemcpyFromSymbol(&value, result, sizeof value);
  printf("%d %s\n", value, cudaGetErrorName(cudaGetLastError()));
}
END

(cd a && anywarp-cc -dc part.cu)
(cd b && anywarp-cc -dc part.cu)
anywarp-cc -dc main.cu
anywarp-cc -lib a/part.o b/part.o -o libparts.a
anywarp-cc -dlink main.o libparts.a -o link.o
anywarp-cc main.o link.o -L. -lparts -lcudadevrt
prints '2011 cudaSuccess' ./a.out

echo '__device__ int compute(int) { return 0; }' >again.cu
refuses 'duplicate symbol: compute\(int\)' anywarp-cc -rdc=true main.o {a,b}/part.o again.cu

# Only the device runtime's own names are left for the driver to supply.
echo '__device__ int cuda_scale = 7; __device__ int cudaTwice(int x) { return 2 * x; }' >scale.cu
cat >user.cu <<'END'
extern __device__ int cuda_scale;
__device__ int cudaTwice(int x);
__global__ void kernel() { printf("%d\n", cudaTwice(cuda_scale)); }
int main() {
  kernel<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
END
# LLVM's tools take a percent sign in a path for a pattern.
mkdir 'feature%2Fx' "$TMPDIR/100%"
export TMPDIR=$TMPDIR/100%
anywarp-cc -dc scale.cu -o 'feature%2Fx/scale.o'
anywarp-cc -lib 'feature%2Fx/scale.o' -o 'feature%2Fx/libscale.a'
anywarp-cc -rdc=true user.cu -L'feature%2Fx' -lscale -o 'feature%2Fx/100%'
prints 14 'feature%2Fx/100%'
prints 14 anywarp run -rdc=true user.cu scale.cu
prints 14 anywarp check -rdc=true user.cu scale.cu
no_temporary_files
