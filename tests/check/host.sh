#!/usr/bin/env bash
# The findings about host code are exactly those that host_bugs.cu marks, and host_idioms.cu has none.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=../script_helpers.sh
source "$here/../script_helpers.sh"

finds() { if anywarp check "$@" 2>report; then fail "no finding"; fi; }

cp "$here"/host_{bugs,idioms}.cu .
for flags in -O0 '-O2 -cudart shared'; do
  # shellcheck disable=SC2086
  anywarp-cc --for-check $flags host_bugs.cu -o bugs
  finds --json found.json ./bugs
  python3 - <<'END'
import json, re
marked = {(match[1], number) for number, line in enumerate(open("host_bugs.cu"), 1)
          if (match := re.search(r"// ([a-z-]+)$", line))}
context = re.compile("(allocated|launched) here|the value is used")
found = {(finding["kind"], place["line"]) for finding in json.load(open("found.json"))["findings"]
         for place in finding["locations"]
         if not context.match(place["label"]) or finding["kind"] == "failed-call"}
assert found == marked, f"missed {sorted(marked - found)}, invented {sorted(found - marked)}"
END
  # shellcheck disable=SC2086
  anywarp-cc --for-check $flags host_idioms.cu -o idioms
  anywarp check ./idioms >output 2>report || fail "$(cat output report)"
  has 'no findings$' report
  prints PASS ./idioms
done

# An ordinary build still shows its refused launches, and each result has a place with no line tables.
anywarp-cc -O2 host_bugs.cu -o plain
finds --sarif found.sarif ./plain
has 'kernel never runs: a block has 2048 threads, and this kernel allows 1024 \[failed-call\]' report
python3 - <<'END'
import json
places = [result["locations"][0] for result in json.load(open("found.sarif"))["runs"][0]["results"]]
assert {place["physicalLocation"]["artifactLocation"]["uri"] for place in places} == {"plain", "host_bugs.cu"}
END

cat >late.cu <<'END'
#include <sys/mman.h>
__global__ void spill(int* data) {
  for (int i = 0; i < 5; ++i) data[4 * blockIdx.x + i] = blockIdx.x;
}
int main(int argc, char**) {
  while (argc > 1 && pkey_alloc(0, 0) >= 0) {}
  int* data;
  cudaMalloc(&data, 64 * sizeof(int));
  spill<<<16, 1>>>(data);
  for (int i = 0; i < 3000; ++i) cudaMemset(data, 0, 4);
  const int value = data[0];
  cudaFree(data);
  return value;
}
END
anywarp-cc --for-check late.cu -o late
# With protection keys, if there are any, and with none left.
for argument in '' no-keys; do
  finds ./late $argument
  prints '[out-of-bounds] [race] [invalid-pointer]' xargs < <(grep -oE '\[[a-z-]+\]$' report)
done

cat >dying.cu <<'END'
#include <cassert>
__global__ void insist(int value) { assert(value == 0); }
__global__ void parent(bool looks) {
  insist<<<1, 2048>>>(0);
  if (looks) cudaGetLastError();
}
int main(int argc, char**) {
  parent<<<1, 2>>>(argc > 1);
  insist<<<1, 32>>>(1);
  cudaDeviceSynchronize();
  cudaFree(nullptr);
  return argc > 1 && cudaDeviceSynchronize() != cudaErrorAssert;
}
END
anywarp-cc --for-check -rdc=true dying.cu -o dying
finds ./dying
has '^dying.cu:2: error: the kernel dies: the assertion .*\[failed-call\]' report
has '^dying.cu:4: error: .* its child never runs \[failed-call\]' report
has ' 2 findings$' report
anywarp check ./dying looks 2>report || fail "$(cat report)"
