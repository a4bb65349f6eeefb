#!/usr/bin/env bash
# The findings in kernels.cu are exactly those that it marks, and loads that are dropped give none.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=../script_helpers.sh
source "$here/../script_helpers.sh"

cp "$here/kernels.cu" .
anywarp-cc --for-check kernels.cu -o kernels
# shellcheck disable=SC2016
anywarp check --json all.json sh -c './kernels; for end in spin stack null call; do ./kernels $end; done' \
  2>report && fail 'no findings'
python3 - <<'END' || fail "$(cat report)"
import json, re
lines = open("kernels.cu").read().splitlines()
marked = {(kind, number) for number, line in enumerate(lines, 1)
          if (mark := re.search(r"[;{}] +// ([a-z -]+)$", line)) for kind in mark[1].split()}
report = json.load(open("all.json"))
context = re.compile("(allocated|launched) here|the value is used")
found = {(finding["kind"], place["line"]) for finding in report["findings"]
         for place in finding["locations"] if not context.match(place["label"])}
# The reader that runs first also finds no value.
found -= {("uninitialized", number) for kind, number in marked if kind == "race"}
assert found == marked, f"missed {sorted(marked - found)}, invented {sorted(found - marked)}"
[counting] = [f for f in report["findings"] if f["kernel"] == "count_in_block"]
assert "between warps" in counting["message"] and "syncwarp" not in counting["advice"], counting
[note] = [n for n in report["notes"] if "registers" in n["message"]]
assert note["kernel"] == "hoard" and "1024 threads" in note["message"], note
END
has 'kernels.cu:11: error: .*race|kernels.cu:12: error: .*race' report
has 'kernels.cu:14: called from here' report
has 'the kernel dies: stack overflow' report

cat >dropped.cu <<'END'
__global__ void first_thread_only(int* out, int n) {
  __shared__ int kept;
  int value = 0;
  if (threadIdx.x == 0) kept = n;
  if (threadIdx.x == 0 && n != 0) value = kept;
  out[threadIdx.x] = value;
}
__global__ void last_thread_only(int* out, int n) {
  __shared__ int kept;
  int value = 0;
  if (threadIdx.x == 63) kept = n;
  if (threadIdx.x == READER && n != 0) value = 3 * kept + 1;
  out[threadIdx.x] = value;
}
__global__ void fetch_ahead(int* out, int n) {
  __shared__ int tile[128];
  tile[threadIdx.x] = n;
  __syncthreads();
  int next = tile[0], sum = 0;
  for (int i = 0; i < n; ++i) {
    const int now = next;
    next = tile[i + 1];
    sum += now * i;
  }
  out[threadIdx.x] = sum;
}
int main() {
  int* out = nullptr;
  cudaMalloc(&out, 256);
  first_thread_only<<<1, 64>>>(out, 8);
  last_thread_only<<<1, 64>>>(out, 8);
  fetch_ahead<<<1, 64>>>(out, 64);
  cudaFree(out);
}
END
for build in -O2 --for-check; do
  anywarp-cc "$build" -DREADER=63 dropped.cu -o dropped
  anywarp check ./dropped 2>report || fail "$(cat report)"
done
anywarp-cc -O2 -DREADER=1 dropped.cu -o used
anywarp check ./used 2>report && fail 'no findings'
has 'read by thread 1 of block 0' report
