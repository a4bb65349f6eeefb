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

# Lanes may read what others wrote in an earlier vector loop, but not in the same one.
cat >vectors.c <<'END'
int main(void) {
  int a[64], b[65] = {0};
#pragma acc parallel num_gangs(1) create(a) copy(b)
  {
#pragma acc loop vector
    for (int i = 0; i < 64; ++i) a[i] = i;
#pragma acc loop vector
    for (int i = 0; i < 64; ++i) b[i] = a[63 - i];
    b[64] = b[5];
#pragma acc loop vector
    for (int i = 0; i < 63; ++i) b[i + 1] += b[i];
  }
}
END
build -fopenacc vectors.c
if anywarp check ./program 2>findings; then fail "no race among vector lanes"; fi
has '^vectors.c:11.*race' findings
lacks '^vectors.c:[689]' findings

cat >private.c <<'END'
#include <stdio.h>
int main(void) {
  int a[100], twice;
#pragma omp target map(from : a, twice)
#pragma omp teams distribute parallel for lastprivate(twice)
  for (int i = 0; i < 100; i++) a[i] = twice = 2 * i;
  printf("%d\n", twice);
}
END
build -fopenmp private.c
prints 198 anywarp check ./program

# The runtime's memset stays a function of its own here, and must not be taken for the host's.
cat >lanes.c <<'END'
#include <math.h>
int main(int count, char** words) {
  int cells[65] = {0};
  double most = 0;
  if (count > 1) {
#pragma omp target teams distribute parallel for simd reduction(max : most) map(most)
    for (int i = 0; i < 1000; i++) most = fmax(most, sqrt(i));
  }
#pragma omp target parallel map(cells) num_threads(2)
  {
#pragma omp critical
    ++cells[0];
#pragma omp barrier
#pragma omp single
#pragma omp simd
    for (int i = 0; i < 64; ++i) cells[i + 1] = cells[i] + 1;
  }
}
END
build -fopenmp -foffload-options=-lm lanes.c -lm
if anywarp check ./program 2>findings; then fail "no race among SIMD lanes"; fi
has '^lanes.c:16.*race' findings
lacks 'lanes.c:12|illegal' findings

# The user's code is not the runtime's, whatever its folder and its functions are called.
mkdir libgomp
cat >libgomp/team.c <<'END'
#pragma omp declare target
__attribute__((noipa)) void gomp_init_affinity(int* bins, int i) { bins[i % 2] += i; }
#pragma omp end declare target
int main(void) {
  int bins[2] = {0};
#pragma omp target teams distribute map(bins)
  for (int i = 0; i < 64; ++i) gomp_init_affinity(bins, i);
}
END
build -fopenmp "$PWD/libgomp/team.c"
if anywarp check ./program 2>findings; then fail "no race in a folder called libgomp"; fi
has '^libgomp/team.c:2.*race between blocks' findings

# Only GCC's own note at the end of a vector loop is a barrier.
cat >comment.c <<'END'
int main(void) {
  int a[32] = {0}, b[32];
#pragma acc parallel loop vector num_gangs(1) copy(a) copyout(b)
  for (int i = 0; i < 32; ++i) {
    a[i] = i;
    __asm__ volatile("// joining 4;" ::: "memory");
    b[i] = a[31 - i];
  }
}
END
build -fopenacc comment.c
if anywarp check ./program 2>findings; then fail "a comment ordered the lanes"; fi
has '^comment.c:[57].*race' findings
