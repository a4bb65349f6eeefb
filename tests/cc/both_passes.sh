#!/usr/bin/env bash
# The host's pass and the device's see the same macros, and any disagreement between them is an error.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

# macros PASS FLAG...: those that Clang and the flags define for it.
macros() {
  local command
  command=$(anywarp-cc --dryrun -arch=sm_80 -c "${@:2}" empty.cu 2>&1 | grep -- "--cuda-$1-only")
  command=${command#'#$ '}
  eval "${command%% empty.cu *} -E -dM empty.cu" | grep -E '^#define __[A-Z_a-z0-9]*__ ' | sort
}
touch empty.cu
for flags in "-O0" "-O2 -G" "-Xcompiler=-Os,-march=native,-fPIC,-fsanitize=address,-funsigned-char"; do
  read -ra words <<<"$flags"
  macros host "${words[@]}" >host.txt
  macros device "${words[@]}" >device.txt
  has __SIZEOF_LONG_DOUBLE__ device.txt
  diff host.txt device.txt | grep '^[<>]' |
    grep -vE '__(CUDA_ARCH|BITINT_MAXWIDTH|PIE|pie|code_model_[a-z]*)__ ' >differences || true
  lacks . differences
done

cat >main.cu <<'END'
struct Pair {
  int first;
#if defined(__CUDA_ARCH__) && defined(SIZE)
  int second;
#endif
#if defined(__CUDA_ARCH__) && defined(ALIGNMENT)
  alignas(8)
#endif
  int last;
};
template <class T> __global__ void kernel(T) {}
#ifdef VARIABLE
__device__ Pair shared;
#endif
void launch(int a, int b) {
#if defined(CAPTURES)
  kernel<<<1, 1>>>([=] __host__ __device__ {
#ifdef __CUDA_ARCH__
    return a - b;
#else
    return -b + a;
#endif
  });
#elif defined(MISSING) && !defined(__CUDA_ARCH__)
  kernel<<<1, 1>>>(1.5);
#elif !defined(VARIABLE)
  kernel<<<1, 1>>>(Pair());
#endif
}
#ifndef __CUDA_ARCH__
__global__ void never_launched() {}
#endif
END
anywarp-cc -c main.cu
refuses "main.cu:11:.*kernel 'kernel' is laid out in two ways" anywarp-cc -c -DSIZE main.cu
[[ ! -e main.o ]] || fail "the object stays"
refuses 'for sm_[0-9]+, its parameters have 12 bytes' anywarp-cc -c -DSIZE main.cu
refuses '16 bytes aligned to 8' anywarp-cc -dc -DALIGNMENT main.cu
refuses "main.cu:13:.*variable 'shared'" anywarp-cc -c -DSIZE -DVARIABLE main.cu
refuses 'for the host, .*capturing b, capturing a' anywarp-cc -c -DCAPTURES main.cu
refuses 'missing from the device code' anywarp-cc -c -DMISSING main.cu

# What is defined for host code is so in plain C++ too, and a program's own annotations stay.
cat >plain.cpp <<'END'
#include <cstdio>
template <int kBits> [[clang::annotate("")]] unsigned mask() { return (1u << kBits) - 1; }
int main() { std::printf("%x", mask<32>()); }
END
prints ffffffff anywarp run -w -O2 plain.cpp

cat >quad.cu <<'END'
constexpr __float128 twice(__float128 x) { return x + x; }
__global__ void kernel(double* x) {
#ifdef REACHED
  *x = static_cast<double>(twice(*x));
#endif
}
END
anywarp-cc -c quad.cu
refuses 'quad.cu:4:.*__float128 is not supported' anywarp-cc -c -DREACHED quad.cu
no_temporary_files
