#!/usr/bin/env bash
# anywarp explain says what each line became, and why.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

mkdir library
echo '__device__ inline float at(const float* p, int i) { return p[i]; }' >library/at.h
cat >'my kernels.cu' <<'END'
#include <at.h>
#include <stdio.h>
__global__ void accesses(float* out, const float* in, const int* index, int n) {
  int first = blockIdx.x * blockDim.x;
  int i = first + threadIdx.x;
  int j = index[i];
  float sum = in[j];
  sum += in[i * 33];
  sum += in[n];
  sum += at(in, i * n);
  out[j] = sum;
  atomicAdd(out + i, sum);
}
__global__ void __launch_bounds__(64) control(int* out, long long* wide, int n) {
  int k = threadIdx.x;
  if (out[k] > n) {
    printf("%d\n", k);
    k = 0;
  }
  __syncthreads();
  wide[threadIdx.x] = wide[k] / n;
  if (n > 7)
    out[threadIdx.x] = 1;
}
__global__ void rows(float* out) { out[threadIdx.y * 1000 + threadIdx.x] = STEP; }
__global__ void fields(float3* out, float x) { out[threadIdx.x] = make_float3(x, 1, 2); }
int main() { return puts("the program ran"); }
END
sed -i 's/$/\r/' 'my kernels.cu'

# under TEXT NOTE: one of the notes below the line that has the text matches.
under() {
  TEXT=$1 awk '$1 ~ /^[0-9]+$/ { on = index($0, ENVIRON["TEXT"]) } on' report >notes
  has "\^ $2" notes
}

anywarp explain -isystem library -DSTEP=1 'my kernels.cu' >report
lacks $'the program ran|at\\.h|\r' report
has '^Kernel +accesses\(float\*, ' report
has '^Block +256 x 1 x 1 \(assumed' report
has '^Block +64 x 1 x 1 \(from its launch bounds' report
has '^Width +[0-9]+ lanes' report
has '^ +4 uniform \|   int first' report
has '^ +5 strided \|   int i' report
under 'index[i]' 'vector 4-byte load: contiguous'
under 'in[j]' 'gather .*loaded from memory at line 6'
under 'in[i * 33]' 'gather .*stride of 132 bytes'
under 'in[n]' 'scalar 4-byte load'
under 'at(in' 'gather .*known only at run time, from line 10'
under 'out[j]' 'lane loop for 4-byte store.*line 6'
under 'atomicAdd' 'lane loop for 4-byte atomic'
under 'out[k] > n' 'divergent branch.*loaded from memory at line 16'
under 'printf(' 'lane loop for printf'
under '__syncthreads' 'cut: a barrier'
under 'wide[k]' 'gather .*merged after the divergent branch at line 16'
under 'wide[k]' 'tested when it runs'
under 'wide[k]' 'lane loop for 64-bit division'
under 'n > 7' 'uniform branch'
under 'void fields' 'vector 12-byte store: contiguous'

ANYWARP_WIDTH=32 anywarp explain -isystem library -DSTEP=1 --block 16,8 'my kernels.cu' >report
under 'void rows' 'vector 4-byte store: contiguous, in each of 2 rows of 16 lanes'
has 'launch bounds do not allow' report

cat >loops.cu <<'END'
#define EACH(k, n) for (int k = 0; k < n; ++k)
__global__ void loops(float* out, const float* in, const int* count, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += in[k * 512 + i];
  for (int k = 0; k < n; ++k) {
    sum *= in[k * 1024 + i];
  }
  for (int k = 0; k < 4; ++k) sum += in[k + i];
  int m = n;
  while (m-- > 0) sum -= in[m * 64 + i];
  EACH(k, n) {
    sum += in[k * 256 + i];
  }
  for (int k = 0; k < count[i]; ++k) sum += in[k];
  for (int k = 0; k < n; ++k) for (int j = i; j < n; j += 7) sum += in[j + k];
  for (int k = 0; k < count[i + n]; ++k) m += 3;
  out[i] = sum * m;  // for (ever)
}
END
anywarp explain loops.cu >report
# A loop's word is that of its bounds, whatever else is on its line, and even once it is unrolled.
for line in 5 6 9 11 12; do has "^ +$line uniform \|" report; done
for line in 7 13 15 16 17 18; do has "^ +$line varying \|" report; done

cat >costs.cu <<'END'
#include <assert.h>
__global__ void costs(float* out, const float* in, const int* index, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  assert(i < n);
  float sum = in[index[i]];
#if FORM
#pragma unroll 1
  for (int k = 0; k < n; ++k) {
    sum += in[k * 256 + i];
    sum += in[index[k * 256 + i]];
  }
#elif TRIPS
#pragma unroll 1
  for (int k = 0; k < 300; ++k) sum += in[k * 256 + i];
#pragma unroll 1
  for (int k = 0; k < 900; ++k) sum += in[k * 256 + i];
#elif DEPTH
  for (int k = 0; k < n; ++k) {
    sum += in[index[k * 256 + i]];
    for (int j = 0; j < n; ++j) sum += in[(j + k) * 256 + i];
  }
#elif CLAMP
  for (int k = -3; k <= 3; ++k) sum += in[min(max(i + k, 0), n - 1)];
#elif ATOMIC
  atomicAdd(out + index[i], sum);
#endif
  out[i] = sum;
}
END
# rank FLAG...: leaves the whole report, and its ranked lines, and the first of those.
rank() {
  ANYWARP_WIDTH=32 anywarp explain "$@" costs.cu >report
  grep -E '^ +[0-9]+%  ' report >ranking
  head -1 ranking >dearest
}
rank
has '^Likely to cost most \(an estimate' report
has '^Tier +plain; a hot kernel gets tuned code' report
has 'costs.cu:5: (gathers|lane loops) with an index that comes from data$' dearest
has '^ +Order the data so that' report
lacks 'for a call' ranking
rank -DFORM
has 'costs.cu:10: .*comes from data, in a loop' dearest
rank -DTRIPS
has '^ +7[45]%  costs.cu:16: ' dearest
has '^ +2[45]%  costs.cu:14: ' ranking
rank -DDEPTH
has 'costs.cu:20: vector' dearest
rank -DCLAMP
has 'costs.cu:23: .*clamped or divided index' dearest
has '^ +Tuning already turns' report
rank -DATOMIC
has 'costs.cu:25: atomics' dearest
# Code for a debugger is never tuned.
rank -DCLAMP -G
lacks 'Tier|Tuning' report

# A function that stays a call costs as often as it is called: line 4 is short, but in a loop.
cat >calls.cu <<'END'
#define STEPS(n) _Pragma("unroll") for (int k = 0; k < n; ++k) x = x * x + k
#define FUNCTION __device__ __noinline__ float
FUNCTION seldom(float x) { STEPS(600); return x; }
FUNCTION often(float x) { STEPS(500); return x; }
__global__ void calls(float* out, int n) {
  float x = seldom(seldom(seldom(seldom(out[threadIdx.x]))));
  for (int k = 0; k < n; ++k) x = often(often(often(often(often(x)))));
  out[threadIdx.x] = x;
}
END
anywarp explain calls.cu >report
has 'call to often.*not inlined' report
has '^ +9[0-9]%  calls.cu:4: vector arithmetic' report

cat >fast.cu <<'END'
__global__ void halve(float* x) { x[0] = x[1] * x[2] * 0.3 + x[3]; }
__global__ void scale(float* x, double by) { x[0] = x[1] * x[2] * by; }
END
anywarp explain --use_fast_math -arch=sm_90 --block=1 fast.cu >report
if ! grep -q 'this CPU has no mode' report; then
  has '^Flush +free' report
  has '^Flush +slow: mul.*f64 at fast.cu:2' report
fi

echo 'template <class T> __global__ void unused(T) {}' >none.cu
refuses 'none.cu has no kernel' anywarp explain none.cu
echo '__global__ void k() { asm volatile("pmevent 1;"); }' >unsupported.cu
refuses 'pmevent.*not supported' anywarp explain unsupported.cu
for block in 0 1025 32,33 1,1,65 1,1,1,1 '8,' 8x8 -1 ''; do
  refuses 'must be X' anywarp explain --block "$block" none.cu
done
refuses 'must be X' anywarp explain none.cu --block
refuses 'needs a CUDA source file' anywarp explain
refuses 'one CUDA source file' anywarp explain none.cu fast.cu
refuses 'leaves no files' anywarp explain -o out none.cu
refuses 'cannot read missing.cu' anywarp explain missing.cu
no_temporary_files
