#!/usr/bin/env bash
# What the compiler's plugin writes in the side table of an object's bundle.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

cat >table.cu <<'EOF'
extern "C" {
__device__ int elsewhere(int);
__device__ int never_called(int);
extern __device__ int far;
__device__ int near;
__managed__ int both;
static __device__ __noinline__ int own(int x) { return x + near + both; }
__device__ __attribute__((weak)) int replaceable(int x) { return own(x); }

struct Span { int size; float* data; };
struct Nested : Span { long count; Span parts[2]; char text[1000]; };
struct __attribute__((packed)) Packed { char tag; int* data; };
union Either { int* data; long number; };
struct Mixed { Either either; int* sure; };
struct Empty {};
__global__ void kinds(int* a, long b, Nested c, Packed d, Mixed e, Empty f, bool g, const int& h) {
  extern __shared__ int dynamic[];
  dynamic[0] =
      elsewhere(1) +
      far;
}
}
template <class F> __global__ void apply(F f) { f(); }
void launch(int n, int* p) { apply<<<1, 1>>>([n, p] __device__() { *p = n; }); }
EOF

for flag in -O3 -G; do
  anywarp-cc -arch=sm_80 -dc $flag table.cu
  tr '\0' '\n' <table.o | grep -aE '^(kernel|function|variable|managed|parameter) ' >table
  prints "kernel strong kinds
parameter 8 0
parameter 8
parameter 1056 8 32 48
parameter 9 1
parameter 16 8
parameter 1
parameter 1
parameter 8 0" grep -A8 'kernel strong kinds' table
  has '^parameter 16 8$' <(grep -A1 '^kernel .* _Z5apply' table)
  has '^function undefined elsewhere .*/table.cu:19:7$' table
  has '^variable undefined far .*/table.cu:20:7$' table
  has '^variable strong near$' table
  has '^managed strong __anywarp_managed_v1_both$' table
  has '^function weak replaceable$' table
  lacks 'never_called|own|dynamic|llvm|threadIdx' <(cut -d' ' -f3 table)
done
