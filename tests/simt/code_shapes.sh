#!/usr/bin/env bash
# What the widened code looks like, and that its cache is harmless.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

cat >shapes.cu <<'END'
extern "C" {
__global__ void coalesced(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i] + 1;
}
__global__ void uniform_branch(const float* in, float* out) {
  if (in[0] > 0) out[threadIdx.x] = 1;
}
__global__ void divergent_branch(const float* in, float* out) {
  if (in[threadIdx.x] > 0) out[threadIdx.x] = 1;
}
__global__ void indirect(const float* in, float* out) { out[threadIdx.x] = in[int(out[threadIdx.x])]; }
__global__ void barrier(const float* in, float* out) {
  __shared__ float tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = __shfl_xor_sync(~0U, tile[63 - threadIdx.x], 1);
}
__global__ void shared_atomic(const float* in, float* out) {
  __shared__ int bins[64];
  bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[int(in[threadIdx.x])], 1);
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}
}
int main() {
  float *in, *out;
  cudaMalloc(&in, 1024), cudaMalloc(&out, 1024);
  cudaMemset(in, 0, 1024), cudaMemset(out, 0, 1024);
  for (auto kernel : {coalesced, uniform_branch, divergent_branch, indirect, barrier, shared_atomic})
    kernel<<<1, 64>>>(in, out);
  return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
END
anywarp-cc -include initializer_list shapes.cu -o shapes
ANYWARP_WIDTH=32 ANYWARP_VERIFY=1 ANYWARP_DUMP=dump ./shapes
has '^; verify-thread took' dump/barrier.*/*-verify-thread.ll
for folder in dump/*; do
  kernel=${folder#dump/}
  sed -n '/^define.*anywarp_block/,/^}/p' "$folder"/*-permutes.ll >"${kernel%%.*}.ll"
done

prints 1 grep -c 'load <32 x float>' coalesced.ll
prints 1 grep -c 'store <32 x float>' coalesced.ll
lacks 'masked|lanes\.' coalesced.ll

condition=$(sed -nE 's/ *(%[^ ]+) = fcmp [a-z]+ float .*/\1/p' uniform_branch.ll)
has "br i1 $condition," uniform_branch.ll
lacks 'masked|select|x i1>' uniform_branch.ll

has 'fcmp [a-z]+ <32 x float>' divergent_branch.ll
has 'masked.store' divergent_branch.ll
has 'masked.gather' indirect.ll
has 'shufflevector' barrier.ll
lacks 'anywarp_release|gather' barrier.ll
lacks 'atomicrmw|cmpxchg' shared_atomic.ll

./shapes
entries=$(find "$ANYWARP_CACHE_DIR" -path '*kernel*' -type f | wc -l)
((entries >= 6)) || fail "only $entries kernels are cached"
find "$ANYWARP_CACHE_DIR" -type f -exec truncate -s 100 {} +
./shapes
ANYWARP_CACHE_DIR=/dev/null/unwritable ./shapes

ANYWARP_WIDTH=3 ./shapes 2>errors && fail "width 3 is accepted"
has "ANYWARP_WIDTH is '3'" errors
