#!/usr/bin/env bash
# The note about registers is given only for blocks that a GPU refuses.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

# Each comment has the count of NVIDIA's assembler for sm_80. A block of 1024 threads allows 64.
cat >pressure.cu <<'END'
#include <initializer_list>
template <int kCount, class T>
__device__ __forceinline__ void accumulate(float* data, int n) {
  T sums[kCount] = {};
  for (int k = 0; k < n; ++k) {
    const T x = data[k];
#pragma unroll
    for (int i = 0; i < kCount; ++i) sums[i] = sums[i] * x + i;
  }
#pragma unroll
  for (int i = 0; i < kCount; ++i) data[(i + 1) * 1024 + threadIdx.x] = sums[i];
}
__global__ void many_doubles(float* data, int n) { accumulate<48, double>(data, n); }  // 110
__global__ void few_floats(float* data, int n) { accumulate<40, float>(data, n); }  // 46
__global__ void phases(float* data, int n) {  // 44
  accumulate<32, float>(data, n);
  accumulate<33, float>(data, n);
  accumulate<34, float>(data, n);
}
__global__ void staged(float* data, int n) {  // 30
  for (int k = 0; k < n; ++k) {
    float values[96], sum = 0;
    for (int i = 0; i < 96; ++i) values[i] = data[k + i];
    for (int i = 0; i < 96; ++i) sum += values[i];
    data[1024 + threadIdx.x] += sum;
  }
}
__global__ void history(float* data, int n) {  // 18
  float values[128] = {};
  for (int k = 0; k < n; ++k) values[k] = values[k / 2] + data[k];
  data[1024 + threadIdx.x] = values[1];
}
__global__ void rolled(float* data, int n) {  // 12
  float sums[96] = {};
  for (int k = 0; k < n; ++k) {
#pragma unroll 1
    for (int i = 0; i < 96; ++i) sums[i] += data[k + i];
  }
  data[1024 + threadIdx.x] = sums[1];
}
int main() {
  float* data;
  cudaMalloc(&data, 1 << 18);
  cudaMemset(data, 0, 1 << 18);
  for (const auto kernel : {many_doubles, few_floats, phases, staged, history, rolled})
    kernel<<<1, 1024>>>(data, 2);
  many_doubles<<<1, 512>>>(data, 2);
  cudaFree(data);
}
END
for flag in --for-check -O2; do
  anywarp-cc $flag pressure.cu -o pressure
  anywarp check --json found.json ./pressure 2>report || fail "$(cat report)"
  python3 - <<'END'
import json
[note] = [n for n in json.load(open("found.json"))["notes"] if "registers" in n["message"]]
assert note["kernel"] == "many_doubles" and "1024 threads" in note["message"], note
END
done
