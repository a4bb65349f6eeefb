#!/usr/bin/env bash
# Bad input gets one message, at the user's line, and leaves nothing behind.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

cat >bad.cu <<'END'
__global__ void kernel() { undeclared(); }
#ifdef __CUDA_ARCH__
#error device side
#else
#error host side
#endif
END
refuses '^bad.cu:1:28: error' anywarp-cc -c bad.cu
refuses '^bad.cu:5:2: error: host side' anywarp-cc -arch=sm_90 bad.cu

cat >undefined.cu <<'END'
__device__ int elsewhere(int);
__global__ void kernel(int* x) { *x = elsewhere(*x); }
int main() { kernel<<<1, 1>>>(nullptr); }
END
refuses "undefined.cu:2:39: error: .*'elsewhere\(int\)'.*-rdc=true" anywarp-cc -c undefined.cu
refuses 'undefined.*elsewhere\(int\)' anywarp-cc -rdc=true undefined.cu

echo '__managed__ int number; __device__ int* pointer = &number;' >managed.cu
refuses "managed.cu: .*'number' has no constant address" anywarp-cc -c managed.cu

echo '__global__ void kernel() { int unused; }' >warning.cu
refuses 'error: unused variable' anywarp-cc -c -Xcompiler -Wall -Werror all-warnings warning.cu
echo '#include <cudnn.h>' >library.cu
refuses 'error: "anywarp does not provide <cudnn.h>"' anywarp-cc -ptx library.cu
prints "" find . -type f ! -name "*.cu"

echo 'texture<float, 2> image;' >reference.cu
refuses 'removed texture and surface references' anywarp-cc -ptx reference.cu
refuses 'cannot read missing.cu: No such file' anywarp-cc missing.cu
refuses 'both an input and the output' anywarp-cc -c warning.cu -o ./warning.cu
refuses 'each of the 2 sources' anywarp-cc -c warning.cu bad.cu -o both.o
refuses 'no/folder' anywarp-cc -c warning.cu -o no/folder/warning.o
printf '\177ELF.nv_fatbin\0\x50\xed\x55\xba\x01\0' >foreign.o
refuses "foreign.o holds device code from NVIDIA's compiler" anywarp-cc foreign.o
# nested COUNT TEXT: a kernel with that many of the text before a variable.
nested() { python3 -c "print('__global__ void kernel(int* x) {\n*x = ' + '$2' * $1 + '*x; }')" >deep.cu; }
nested 10000 '~'
anywarp-cc -w -ptx deep.cu
nested 1000000 '~'
refuses 'deep.cu:2:.*nests too deeply: the limit is' anywarp-cc -c deep.cu
nested 3000 '('
refuses 'deep.cu:2:.*maximum of 2048' anywarp-cc -c deep.cu

echo @loop >loop
refuses 'nest 16 deep' anywarp-cc @loop
no_temporary_files

# The source is a pipe, which holds the compiler until the signal comes.
mkfifo stuck.cu
anywarp-cc -ptx stuck.cu &
exec 3>stuck.cu
kill -TERM $!
status=0
wait $! || status=$?
prints 143 echo $status
no_temporary_files
