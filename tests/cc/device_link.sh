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
