#!/usr/bin/env bash
# What the flags and the headers do to the PTX.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

cat >k.cu <<'END'
__global__ void arithmetic(float* x) {
  x[0] = x[1] * x[2] + x[3];
  x[4] = x[5] / x[6];
  x[7] = sqrtf(x[8]);
}
__global__ void count(int* totals, const float4* in, float4* out) {
  __shared__ int bins[32];
  totals[1] = atomicAdd(&bins[threadIdx.x], 1);
  totals[2] = atomicCAS(&bins[totals[3]], 1, 2);
  atomicMax(totals, __CUDACC_VER_MAJOR__);
  atomicOr_block(totals, 1);
  atomicXor_system(totals, 1);
  *out = __ldg(in);
}
END

anywarp-cc -O0 -ptx k.cu
has '^\.target sm_75$' k.ptx
has 'fma\.rn\.f32' k.ptx
has 'div\.rn\.f32' k.ptx
has 'sqrt\.rn\.f32' k.ptx
has '\.loc.1 3 ' k.ptx
lacks '\.local|call|membar|fence' k.ptx
has 'atom\.shared\.add' k.ptx
has 'atom.*\.shared\.cas' k.ptx
has 'atom\.global\.max\.s32.*, 13;' k.ptx
has 'atom\.relaxed\.cta\.or' k.ptx
has 'atom\.relaxed\.sys\.xor' k.ptx
has 'ld\.global\.nc\.v' k.ptx

anywarp-cc --use_fast_math -arch=sm_90 -ptx k.cu
has '^\.target sm_90$' k.ptx
has 'div\.approx\.ftz\.f32' k.ptx
has 'sqrt\.approx\.ftz\.f32' k.ptx

anywarp-cc -fmad=false -prec-div=false -arch=sm_52 -ptx k.cu
has 'mul\.rn\.f32' k.ptx
has 'div\.full\.f32' k.ptx
lacks 'fma|ftz|relaxed' k.ptx

cat >copies.cu <<'END'
__device__ int undefined();
__device__ int unused() { return undefined(); }
__global__ void copies(float4* x) {
  x[threadIdx.x] = x[2 * threadIdx.x];
  float4 value = x[100];
  value.x += 1;
  x[200] = value;
  x[300] = float4{};
}
END
anywarp-cc -c -keep copies.cu
lacks 'unused|\.local|(ld|st)\.global\.b' copies.ptx

cat >casts.cu <<'END'
template <class T> __global__ void casts(int4* x) {
  extern __shared__ short parts[];
  *(T*)&parts[8 * threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = reinterpret_cast<int4&>(parts[16 * threadIdx.x]);
}
template __global__ void casts<int4>(int4*);
END
anywarp-cc -ptx casts.cu
has 'st\.shared\.v' casts.ptx
lacks '\.b16' casts.ptx

cat >limits.cu <<'END'
struct Table { int values[2048]; };
extern "C" {
__global__ void by_flag(Table) {}
__global__ void __maxnreg__(56) by_attribute() {}
__global__ void __launch_bounds__(64) by_bounds() {}
__global__ void waits(const int* flag, int* out) {
  while (*flag == 0) {}
  *out = 1;
}
}
END
anywarp-cc -maxrregcount=40 -ptx limits.cu
has '^\.version 8\.1$' limits.ptx
prints $'.maxnreg 40\n.maxnreg 56\n.maxntid 64\n.maxnreg 40' grep -E '^\.max' limits.ptx
has 'bra' limits.ptx

# A loop whose length each thread reads for itself is unrolled only on request.
additions() { # PRAGMA LENGTH
  printf '%s\n' '__global__ void sum(const int* lengths, const float* in, float* out) {' \
    "float total = 0; int length = $2;" "$1" \
    'for (int k = 0; k < length; ++k) total += in[k]; out[threadIdx.x] = total; }' >list.cu
  anywarp-cc -ptx list.cu
  grep -cE 'add(\.rn)?\.f32' list.ptx
}
prints 1 additions '' 'lengths[threadIdx.x]'
prints 3 additions '#pragma unroll 2' 'lengths[threadIdx.x]'
(($(additions '' 'lengths[0]') > 1))

anywarp-cc -G -ptx k.cu -o debug.ptx
has '^\.target sm_75, debug$' debug.ptx

echo 'is __CUDA_ARCH__ of __CUDA_ARCH_LIST__ by __NVCC__' >macros.cu
anywarp-cc -E -arch=sm_120 macros.cu >macros.ii
has '^is 1200 of 800,1200 by __NVCC__$' macros.ii
no_temporary_files
