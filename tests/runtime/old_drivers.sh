#!/usr/bin/env bash
# The manual names every call that needs a driver newer than CUDA 12.0, and the others work on that.
checkout=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=../script_helpers.sh
source "$checkout/tests/script_helpers.sh"
lib=$(cd "$(dirname "$(command -v anywarp)")/../lib" && pwd)

# Lines of "VERSION FUNCTION", for the functions that a driver for CUDA 12.0 lacks.
awk -F '[ ()]' '/^\/\/ Since/ { since = $4 } /^ANYWARP_FUNCTION/ && since != "12.0" { print since, $2 }' \
  "$checkout/src/abi/driver_functions.inc" >newer
has '^12.8 cuStreamGetDevice$' newer

# Those that the runtime calls are exactly those in the manual's table, under the same versions.
grep -rhoE '(\.|Driver::)cu[A-Z]\w+' "$checkout/src/runtime" | grep -oE 'cu[A-Z]\w+' | sort -u >called
grep -wFf called newer | sort >needed
grep -E '^\| 1[2-9]\.[0-9] \|' "$checkout/docs/reference/runtime.md" | while IFS='|' read -r _ version _ functions; do
  grep -oE 'cu[A-Z]\w+' <<<"$functions" | sed "s/^/${version// /} /"
done | sort >in_manual
diff needed in_manual

# A driver for CUDA 12.0: it passes each function that it has on to the CPU device. The first
# revisions of these two are old.
cut -d ' ' -f 2 newer | sed 's/.*/^&(_v[0-9])?(_pt..)?$/' >lacking
nm -D --defined-only "$lib/libanywarp_cpu.so" | awk '$3 ~ /^cu[A-Z]/ { print $3 }' | grep -vEf lacking >kept
printf '%s\n' cuMemPrefetchAsync cuMemAdvise >>kept
{
  echo '#include <dlfcn.h>'
  echo '#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k'
  echo '#define PASS(name) int name(ARGUMENTS) long ARGUMENTS; { return ((int (*)())dlsym(dlopen(CPU, RTLD_NOW), #name))(ARGUMENTS); }'
  sed 's/.*/PASS(&)/' kept
} >driver.c
cc -std=gnu11 -w -shared -fPIC -DCPU="\"$lib/libanywarp_cpu.so\"" driver.c -o libcuda.so.1 -ldl

cat >main.cu <<'END'
__global__ void answer(int* out) { *out = 42; }
void show(cudaError_t error) { printf("%d ", error); }
int main() {
  int *out, device = -1, on_host = 0;
  const char* name = "";
  cudaStream_t stream;
  cudaKernel_t kernel;
  cudaDeviceProp properties;
  cudaFuncAttributes attributes;
  show(cudaMallocManaged(&out, sizeof *out));
  show(cudaStreamCreate(&stream));
  show(cudaStreamGetDevice(stream, &device));
  show(cudaMemAdvise(out, sizeof *out, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId));
  show(cudaMemRangeGetAttribute(&on_host, 4, cudaMemRangeAttributePreferredLocation, out, 4));
  show(cudaMemPrefetchAsync(out, sizeof *out, 0, stream));
  show(cudaGetDeviceProperties(&properties, 0));
  show(cudaFuncGetAttributes(&attributes, answer));
  show(cudaFuncGetName(&name, answer));
  show(cudaGetKernel(&kernel, answer));
  answer<<<1, 1, 0, stream>>>(out);
  show(cudaDeviceSynchronize());
  printf("%d %d %s %d ", device, on_host, name, *out);
  size_t offset, bytes;
  puts(cudaGetErrorName(cudaFuncGetParamInfo((void*)answer, 0, &offset, &bytes)));
}
END
anywarp-cc main.cu -o main
ANYWARP_DEVICE=gpu LD_LIBRARY_PATH=$PWD \
  prints "0 0 0 0 0 0 0 0 0 0 0 0 -1 _Z6answerPi 42 cudaErrorCallRequiresNewerDriver" ./main 2>errors
has 'needs a newer NVIDIA driver.* cuFuncGetParamInfo' errors
