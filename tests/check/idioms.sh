#!/usr/bin/env bash
# Correct code gets no finding, however it is built and scheduled, and computes what it always does.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=../script_helpers.sh
source "$here/../script_helpers.sh"

cp "$here/idioms.cu" .
anywarp-cc -O2 idioms.cu -o optimised
for arguments in idioms.cu '--seed 3 ./optimised'; do
  # shellcheck disable=SC2086
  anywarp check --json found.json $arguments >output 2>report || fail "$(cat report)"
  prints 'cudaSuccess 8 320' cat output
  has 'note: several threads store the same value' report
  has 'no findings, 1 note$' report
  has '"findings": \[\]' found.json
done

cat >fields.cu <<'END'
struct Fields { unsigned a : 3, b : 5, c : 9; };
__global__ void set(Fields* all) { all[threadIdx.x].a = 1, all[threadIdx.x].b = 2, all[threadIdx.x].c = 3; }
int main() {
  Fields* all;
  cudaMalloc(&all, 32 * sizeof *all);
  set<<<1, 32>>>(all);
  cudaFree(all);
}
END
anywarp check fields.cu 2>report || fail "$(cat report)"

cat >order.cu <<'END'
#include <cstdio>
__global__ void show() { if (threadIdx.x % 32 == 0) printf("%d.%d ", blockIdx.x, threadIdx.x / 32); }
int main() { show<<<2, 64>>>(); }
END
prints '0.0 0.1 1.0 1.1 ' anywarp check order.cu
prints '1.1 1.0 0.1 0.0 ' anywarp check --seed 1 order.cu
