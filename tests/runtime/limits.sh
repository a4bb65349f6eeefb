#!/usr/bin/env bash
# The CPU device keeps within its container's memory and the process's limits.
checkout=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=../script_helpers.sh
source "$checkout/tests/script_helpers.sh"

cat >answer.cu <<'END'
__global__ void count(int* out) { atomicAdd(out, 1); }
int main() {
  int* out;
  void* large;
  cudaMallocManaged(&out, sizeof *out);
  count<<<1000, 1>>>(out);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("%d %s\n", *out, cudaGetErrorName(cudaMalloc(&large, 512 << 20)));
}
END
anywarp-cc answer.cu -o answer
for limit in -v -d; do
  (ulimit "$limit" 2000000 && ANYWARP_THREADS=64 prints "1000 cudaSuccess" ./answer 2>errors)
  has 'using [1-9] of 64 workers' errors
done

# This shows a program the files under ./system in place of those that describe its cgroup.
cat >redirect.c <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
FILE* fopen64(const char* path, const char* mode) {
  FILE* (*open_file)(const char*, const char*) = dlsym(RTLD_NEXT, "fopen64");
  char moved[4096];
  snprintf(moved, sizeof moved, "system%s", path);
  return open_file(strstr(path, "/cgroup") != NULL ? moved : path, mode);
}
END
cat >memory.c <<'END'
#include <cuda_runtime_api.h>
#include <stdio.h>
int main(void) {
  size_t available, total, taken = 0;
  void* memory;
  cudaMemGetInfo(&available, &total);
  while (cudaMalloc(&memory, 1 << 20) == cudaSuccess) ++taken;
  printf("%zu of %zu, got %zu\n", available >> 20, total >> 20, taken);
}
END
cc -shared -fPIC redirect.c -o redirect.so -ldl
anywarp-cc memory.c -o memory
in_container() { LD_PRELOAD=$PWD/redirect.so ./memory; }
mebibytes() { echo $(($1 << 20)); }

mkdir -p system/proc/self system/sys/fs/cgroup/{outer/inner,memory}
echo "0::/outer/inner" >system/proc/self/cgroup
folder=system/sys/fs/cgroup/outer
echo max >$folder/inner/memory.max
mebibytes 512 >$folder/memory.max
mebibytes 400 >$folder/memory.current
prints "112 of 512, got 112" in_container
printf '%s %d\n' file "$(mebibytes 200)" inactive_file "$(mebibytes 60)" \
  active_file "$(mebibytes 40)" shmem "$(mebibytes 100)" >$folder/memory.stat
prints "212 of 512, got 212" in_container

echo "4:memory:/hidden/from/the/container" >system/proc/self/cgroup
folder=system/sys/fs/cgroup/memory
mebibytes 256 >$folder/memory.limit_in_bytes
mebibytes 200 >$folder/memory.usage_in_bytes
printf '%s %d\n' total_inactive_file "$(mebibytes 30)" total_active_file "$(mebibytes 10)" \
  >$folder/memory.stat
prints "96 of 256, got 96" in_container
