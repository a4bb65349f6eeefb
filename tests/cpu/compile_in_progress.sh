#!/usr/bin/env bash
# A compile holds up only the launches that need its code.
#
# Two of the compile's dump files are pipes, at which it stops until the program reads them. So the
# program knows that the compile has begun, and that it cannot end. A launch that waited for it
# would hang, and so would a second compile of the same code.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

cat >held.cu <<'END'
#include <cstdio>
#include <thread>

extern "C" __global__ void count(int* threads) { atomicAdd(threads, 1); }

int launch(int threads) {
  cudaStream_t stream;
  int* counted;
  cudaStreamCreate(&stream);
  cudaMallocManaged(&counted, sizeof(int));
  *counted = 0;
  count<<<1, threads, 0, stream>>>(counted);
  cudaStreamSynchronize(stream);
  return *counted;
}

void let_past(const char* pipe) {
  FILE* file = fopen(pipe, "r");
  while (fgetc(file) != EOF) {}
  fclose(file);
}

int main() {
  launch(64);
  int first = 0, second = 0;
  std::thread compiles([&] { first = launch(128); });
  let_past("dump/count.128x1x1/00-lower.ll");
  std::thread waits([&] { second = launch(128); });
  const int finished_shape = launch(64), new_shape = launch(32);
  let_past("dump/count.128x1x1/code.s");
  compiles.join(), waits.join();
  printf("%d %d %d %d\n", finished_shape, new_shape, first, second);
}
END
anywarp-cc held.cu -o held
mkdir -p dump/count.128x1x1
mkfifo dump/count.128x1x1/{00-lower.ll,code.s}
ANYWARP_DUMP=dump prints "64 32 128 128" ./held
