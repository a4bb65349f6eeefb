#!/usr/bin/env bash
# The findings are the same however many threads check a launch's blocks.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=../script_helpers.sh
source "$here/../script_helpers.sh"

anywarp-cc --for-check -rdc=true "$here/company.cu" -o company
cat >judge.py <<'EOF'
import json
report = json.load(open("all.json"))
found = {(finding["kernel"], finding["kind"]) for finding in report["findings"]}
races = """of_writes with_a_read in_the_table with_an_atomic of_bytes behind_a_byte
           in_a_block""".split()
wanted = {(f"race_{name}", "race") for name in races} | {("out_of_bounds", "out-of-bounds")}
assert found == wanted, f"missed {wanted - found}, invented {found - wanted}"
assert any(note["kernel"] == "same_value" for note in report["notes"])
EOF
for threads in 1 2 5; do
  for blocks in "1500 1501" "2001 1990" "900 2999" "2998 2999"; do
    # shellcheck disable=SC2086
    ANYWARP_THREADS=$threads anywarp check --json all.json ./company $blocks >output 2>report &&
      fail 'no findings'
    has '^cudaSuccess' output
    python3 judge.py || fail "$threads threads, blocks $blocks: $(cat report)"
  done
done

# An atomic that changes nothing is no progress.
cat >stuck.cu <<'EOF'
__device__ int go, is_waiting;
__global__ void stuck() {
  while (*(volatile int*)&go == 0) atomicExch(&is_waiting, 1);
}
int main() {
  stuck<<<1, 1>>>();
  cudaDeviceSynchronize();
}
EOF
anywarp-cc --for-check stuck.cu -o stuck
anywarp check ./stuck 2>report && fail 'no deadlock'
has 'deadlock' report
