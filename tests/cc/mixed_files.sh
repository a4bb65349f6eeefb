#!/usr/bin/env bash
# Programs from several kinds of file, with awkward names.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

mkdir 'é a' b
# Two sources with one name, each with a static kernel of one name. The first is as Windows saves it.
source='static __global__ void put(int* x) { *x = VALUE; }
int NAME() {
  int *device, host = 0;
  cudaMalloc(&device, sizeof host);
  put<<<1, 1>>>(device);
  cudaMemcpy(&host, device, sizeof host, cudaMemcpyDeviceToHost);
  return host;
}'
printf '\xef\xbb\xbf#define NAME first\n#define VALUE 1\n%s\n' "$source" | sed 's/$/\r/' >'é a/k;.cu'
printf '#define NAME second\n#define VALUE __CUDA_ARCH_OR_0\n%s\n' "$source" >'b/k;.cu'
printf '#ifdef __CUDA_ARCH__\n#define __CUDA_ARCH_OR_0 __CUDA_ARCH__\n#else\n%s\n#endif\n' \
  '#define __CUDA_ARCH_OR_0 0' >arch.h
echo "$source" >third.txt
printf '#include <cuda_runtime.h>\nint from_c(void) { int new = make_int2(4, 0).x; return new; }\n' >c.c
cat >main.cpp <<'END'
#include <cuda_runtime.h>
#include <cstdio>
int first(), second(), third();
extern "C" int from_c();
int main() { std::printf("%d %d %d %d %s\n", first(), second(), third(), from_c(), TEXT); }
END

echo "-include arch.h '-DTEXT=\"a, b\"'" >flags
anywarp-cc -x cu -DNAME=third,VALUE=3 -arch=sm_60 -shared third.txt -cudart shared -o libthird.so
anywarp-cc -lib c.c -o libc_part.a
anywarp-cc --options-file flags -arch=sm_90 main.cpp 'é a/k;.cu' 'b/k;.cu' libc_part.a \
  -cudart shared -L. -lthird -lcudart -Xlinker -rpath,"$PWD"
prints '1 800 3 4 a, b' ./a.out

anywarp-cc --dryrun main.cpp -o never 2>commands
has '^#\$ .*clang.* main.cpp' commands
[[ ! -e never ]] || fail "a dry run made a file"
no_temporary_files
