#!/usr/bin/env bash
# Few tests of alignment are left in plain code, and none where tuned code knows its arguments. No
# result would show it if they came back.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

cat >kernels.cu <<'END'
extern "C" __global__ void sums(const float4* in, float* out, int n) {
  __shared__ float tile[64];
  tile[threadIdx.x] = 0;
  __syncthreads();
#pragma unroll 1
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    const float4 a = in[i], b = in[i + 1];
    out[i] = a.x + a.y + a.z + a.w + b.x + b.y + b.z + b.w + tile[i % 64];
  }
}
extern "C" __global__ void by_data(const int* in, char* out) { *(int*)(out + in[threadIdx.x]) = 1; }

int main() {
  float* memory = nullptr;
  cudaMalloc(&memory, 1 << 16);
  cudaMemset(memory, 0, 1 << 16);
  sums<<<1, 64>>>((float4*)memory, memory + 8192, 200);
  by_data<<<1, 64>>>((int*)memory, (char*)(memory + 8192));
  return cudaDeviceSynchronize();
}
END
anywarp-cc kernels.cu -o kernels
for tier in plain tuned; do ANYWARP_TIER=$tier ANYWARP_DUMP=dump ./kernels; done

prints 2 grep -c 'call.*require_aligned' dump/sums.*.plain/*-reduce-tests.ll
lacks 'call.*require_aligned' dump/sums.*.tuned/*-reduce-tests.ll
has 'call.*require_aligned' dump/by_data.*.tuned/*-reduce-tests.ll
