#!/usr/bin/env bash
# A Makefile that takes its toolkit from CUDA_HOME, and links with g++.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

cat >kernel.cu <<'END'
__global__ void greet() { printf("%d\n", NUMBER); }
extern "C" int launch() {
  greet<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
END
echo 'int launch(void); int main(void) { return launch(); }' >main.c
cat >Makefile <<'END'
CUDA_HOME ?= /usr/local/cuda
.RECIPEPREFIX = >
all: shared static
kernel.o: kernel.cu
> $(CUDA_HOME)/bin/nvcc -t0 -std=c++03 -Xcompiler -fPIC -c $<
libkernel.so: kernel.o
> g++ -shared $< -L$(CUDA_HOME)/lib64 -lcudart -o $@
shared: main.o libkernel.so
> gcc $< -L. -lkernel -Wl,-rpath,$(CURDIR) -o $@
static: main.o kernel.o
> g++ $^ -L$(CUDA_HOME)/lib64 -lcudart_static -lcuda -lcudadevrt -o $@
END
NVCC_APPEND_FLAGS=-DNUMBER=7 anywarp run make
prints 7 ./shared
prints 7 ./static

printf '#include <cuda.h>\nint main(void) { return cuInit(0); }\n' >driver.c
toolkit=$(anywarp run printenv CUDA_HOME)
gcc driver.c -I"$toolkit/include" -L"$toolkit/lib64" -lcuda -o driver
anywarp run ./driver

# Another runtime must not be given our device code.
nm -u kernel.o | awk '/cuda/ && !/anywarp/ { print "void " $2 "(void) {}" }' >other_runtime.c
refuses 'undefined reference to .*needs_anywarp_runtime' gcc main.o kernel.o other_runtime.c

anywarp-cc main.o kernel.o -lnvjpeg 2>warnings
has 'warning: anywarp does not provide -lnvjpeg' warnings
anywarp run nvcc --version >version
prints 'Cuda compilation tools, release 13.0, V13.0.0' sed -n 4p version
anywarp-cc --list-gpu-code >codes
has '^sm_80$' codes
refuses 'cannot run no-such-g' anywarp-cc -ccbin no-such-g++ -c main.c
