#!/usr/bin/env bash
# GCC's OpenACC and OpenMP use the CPU device, and check finds their races at the C line.
checkout=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=../script_helpers.sh
source "$checkout/tests/script_helpers.sh"
needs x86_64-linux-gnu-accel-nvptx-none-gcc-12

build() {
  gcc-12 -O2 -g -foffload=nvptx-none -foffload-options='-latomic -Wa,--no-verify' \
    -fcf-protection=none -fno-stack-protector -no-pie "$@" -o program
}

for model in openacc openmp; do
  build "-f$model" "$checkout/tests/clients/offload.c"
  prints PASS anywarp run ./program
  build "-f$model" "$checkout/examples/offload/$model.c"
  prints PASS anywarp check ./program
done
refuses 'no GPU can be used' env ANYWARP_DEVICE=gpu CUDA_VISIBLE_DEVICES= anywarp run ./program

cat >race.c <<'END'
int main(void) {
  int bins[2] = {0};
#pragma acc parallel loop gang copy(bins)
#pragma omp target teams distribute map(bins)
  for (int i = 0; i < 64; ++i)
    bins[i % 2] += i;
}
END
for model in openacc openmp; do
  build "-f$model" race.c
  if anywarp check ./program 2>findings; then fail "no finding in $model"; fi
  has '^race.c:6.*race between blocks' findings
  lacks libgomp findings
done
