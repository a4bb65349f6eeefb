#!/usr/bin/env bash
# Counts that follow from the hardware's rules, and a page in which source stays text.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

cat >'a <i>.cu' <<'END'
// </script><img id="planted" src=x onerror="document.title='run'">
__constant__ float table[32];
template <int N> __global__ void access(const float4* in, float* out, int step) {
  __shared__ double tile[64 * N];
  const float4 value = in[threadIdx.x];
  tile[threadIdx.x * step] = value.x * value.w;
  __syncthreads();
  if (threadIdx.x % 2 == 0)
    out[threadIdx.x * 8] = tile[0] + table[threadIdx.x % 4];
  atomicAdd(&out[1 + threadIdx.x % 2], 1.0F);
}
int main() {
  float4* memory;
  cudaMalloc(&memory, 4096);
  for (int i = 0; i < 3; ++i) access<2><<<5, 64>>>(memory, &memory[64].x, 2);
  cudaFree(memory);
}
END
anywarp-cc 'a <i>.cu' -o program
anywarp profile --json counts.json --html page.html sh -c './program; ./program' 2>table
python3 <<'END'
import json
[kernel] = json.load(open("counts.json"))["kernels"]
warps = 2 * 3 * 5 * 2
wanted = dict(name="access<2>", launches=6, barriers=warps, divergent_branches=warps,
              global_store_requests=warps, global_store_sectors=16 * warps,
              shared_store_conflicts=2 * warps, shared_load_conflicts=0,
              constant_replays=warps, atomic_requests=warps, atomic_conflicts=30 * warps,
              float_operations=(32 + 16) * warps)
assert {key: kernel[key] for key in wanted} == wanted, kernel
assert kernel["global_load_sectors"] == 16 * kernel["global_load_requests"] > 0
[store] = [line for line in kernel["lines"] if line["line"] == 9]
assert store["thread_instructions"] == 16 * store["instructions"] > 0
END
has '^ +6 .* access<2>$' table
has '^1\. a <i>\.cu:10, in access<2>: 30\.0 lanes of an atomic' table

needs chromium
chromium --headless --no-sandbox --disable-gpu --disable-background-networking --user-data-dir=browser \
  --dump-dom "file://$PWD/page.html#access%3C2%3E:6" 2>/dev/null >shown
has '<title>anywarp profile</title>' shown
has '<td[^>]*>// &lt;/script&gt;&lt;img' shown
lacks '<img|<i>' <(sed 's/ title="[^"]*"//g' shown)
has 'Shared stores: 60 requests, 120 bank conflicts' shown
has '<svg[^>]*aria-label="2 bank conflicts"' shown
