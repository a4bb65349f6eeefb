#!/usr/bin/env bash
# cuRAND's headers serve C, plain C++, old CUDA C++ and NVRTC, and kernels need no library.
# shellcheck source=../../script_helpers.sh
source "$(dirname "$0")/../../script_helpers.sh"
toolkit=$(dirname "$(command -v anywarp-cc)")/../lib/anywarp

# All of them print the first word for this seed, as an H100 does.
cat >host.c <<'END'
#include <curand.h>
#include <stdio.h>
int main(void) {
  curandGenerator_t generator;
  unsigned word = 0;
  curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandSetPseudoRandomGeneratorSeed(generator, 1234);
  curandGenerate(generator, &word, 1);
  printf("%u\n", word);
  return curandDestroyGenerator(generator);
}
END
gcc -std=c99 -Wall -Wextra -pedantic -Werror -I"$toolkit/include" host.c -L"$toolkit/lib" -lcurand -o c
prints 624778773 ./c

cat >plain.cpp <<'END'
#include <curand_kernel.h>
#include <curand_mtgp32_host.h>
#include <stdio.h>
int main() {
  curandState state;
  curand_init(1234, 0, 0, &state);
  printf("%u\n", curand(&state));
}
END
g++ -std=c++11 -Wall -Wextra -Werror -I"$toolkit/include" plain.cpp -o plain
prints 624778773 ./plain

cat >kernel.cuh <<'END'
#include <curand_kernel.h>
extern "C" __global__ void first(unsigned long long subsequence) {
  curandState state;
  curand_init(1234, subsequence, 0, &state);
  printf("%u\n", curand(&state));
}
END
cat >old.cu <<'END'
#include "kernel.cuh"
int main() { return first<<<1, 1>>>(0), cudaDeviceSynchronize(); }
END
anywarp-cc -std=c++11 old.cu -o old
prints 624778773 ./old

# A program carries only the jump table that it reads.
anywarp-cc -O2 -ptx old.cu -o old.ptx
prints 1 grep -c '\.global.*table' old.ptx

cat >rtc.cpp <<'END'
#include <cuda.h>
#include <nvrtc.h>
#include <string>
int main(int, char** argv) {
  nvrtcProgram program;
  size_t size = 0;
  nvrtcCreateProgram(&program, argv[1], "first.cu", 0, nullptr, nullptr);
  if (nvrtcCompileProgram(program, 0, nullptr) != NVRTC_SUCCESS) return 1;
  nvrtcGetPTXSize(program, &size);
  std::string ptx(size, 0);
  nvrtcGetPTX(program, &ptx[0]);
  CUcontext context;
  CUmodule module;
  CUfunction kernel;
  unsigned long long subsequence = 0;
  void* arguments[] = {&subsequence};
  return cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
         cuModuleLoadData(&module, ptx.c_str()) || cuModuleGetFunction(&kernel, module, "first") ||
         cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr) ||
         cuCtxSynchronize();
}
END
anywarp-cc rtc.cpp -lnvrtc -lcuda -o rtc
prints 624778773 anywarp run ./rtc "$(cat kernel.cuh)"
