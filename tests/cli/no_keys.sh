#!/usr/bin/env bash
# On a machine without protection keys, `info` says what is unguarded, and all else works.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"
needs cc

cat >no_keys.c <<'END'
#define _GNU_SOURCE
#include <errno.h>
#include <sys/mman.h>
__attribute__((constructor)) static void take_all_keys(void) {
  while (pkey_alloc(0, 0) >= 0) {}
}
// Such a machine refuses even the key of ordinary pages.
int pkey_mprotect(void* start, size_t bytes, int protection, int key) {
  errno = EINVAL;
  return -1;
}
END
cc -shared -fPIC no_keys.c -o no_keys.so
without_keys() { LD_PRELOAD=$PWD/no_keys.so "$@"; }

without_keys anywarp info >facts
has "^Unguarded +the host's use of device memory" facts
has "^Unguarded +a kernel's use of another device's memory" facts
lacks '^Guards|overruns' facts

cat >program.cu <<'END'
#include <cstdio>
#include <string>
__global__ void store(int* data, int index) { data[index] = 7; }
int main(int, char** argv) {
  const std::string mistake = argv[1];
  int value = 0;
  int* data;
  cudaMalloc(&data, sizeof value);
  store<<<1, 1>>>(mistake == "host-pointer" ? &value : data, mistake == "overrun" ? 1 << 30 : 0);
  const cudaError_t error = cudaMemcpy(&value, data, sizeof value, cudaMemcpyDeviceToHost);
  if (mistake == "host-read") value += *data;
  cudaFree(data);
  std::printf("%s %d\n", cudaGetErrorName(error), value);
}
END
anywarp-cc --for-check program.cu -o program
prints 'cudaSuccess 7' without_keys ./program none
prints 'cudaSuccess 14' without_keys ./program host-read
prints 'cudaErrorIllegalAddress 0' without_keys ./program host-pointer
prints 'cudaErrorIllegalAddress 0' without_keys ./program overrun

prints 'cudaSuccess 7' without_keys anywarp check ./program none
refuses 'error: .*host.*\[invalid-pointer\]' without_keys anywarp check ./program host-read
