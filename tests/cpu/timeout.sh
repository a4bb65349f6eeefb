#!/usr/bin/env bash
# ANYWARP_KERNEL_TIMEOUT ends every kind of endless kernel. With none set, a terminal hears of one.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

cat >endless.cu <<'END'
#include <cstdio>
#include <cstdlib>
#define KERNEL(name) extern "C" __global__ void name(unsigned* p)
KERNEL(computes) { unsigned steps = 0; for (unsigned x = 1; blockIdx.x == 3 && x != p[0]; x *= 3) ++steps; p[1 + blockIdx.x * 64 + threadIdx.x] = steps; }
KERNEL(meets) { for (unsigned i = 0; i != p[0] + 1; i += 2) __syncthreads(); }
KERNEL(polls) { if (threadIdx.x == 0) while (*(volatile unsigned*)p == 0) {}
  __syncthreads(); }
KERNEL(allocates) { while (p[0] == 0) { void* volatile block = malloc(8); free(block); } }
KERNEL(ends) { p[1] = 1; }

int main(int, char** argv) {
  for (const char* which = argv[1]; *which != '\0'; ++which) {
    unsigned* p = nullptr;
    if (cudaMalloc(&p, 4096) != cudaSuccess) return 1;
    cudaMemset(p, 0, 4096);
    void (*kernels[])(unsigned*) = {computes, meets, polls, allocates, ends};
    kernels[*which - '0']<<<4, *which == '4' ? 1 : 64>>>(p);
    std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
    cudaDeviceReset();
  }
}
END
anywarp-cc endless.cu -o endless

for threads in 1 3; do
  ANYWARP_THREADS=$threads ANYWARP_KERNEL_TIMEOUT=0.2 ./endless 0123 >results 2>errors
  prints 4 grep -c cudaErrorLaunchTimeout results
  has 'kernel computes: stopped after 0.2 s by ANYWARP_KERNEL_TIMEOUT, with . of 4 blocks done' errors
  for line in 4 5 8; do has "endless.cu:$line: threads were running here" errors; done
  has 'endless.cu:6: 1 thread\(s\) of block .* poll memory' errors
  has 'endless.cu:7: 63 thread\(s\) of block .* wait at a barrier' errors
done
ANYWARP_KERNEL_TIMEOUT=1000 prints cudaSuccess ./endless 4
ANYWARP_KERNEL_TIMEOUT=0.2 anywarp check ./endless 0 >results 2>&1 || true
has 'kernel computes: stopped after' results
has cudaErrorLaunchTimeout results
lacks 'invalid-pointer' results
cat >unseen.cu <<'END'
__global__ void counts(unsigned* count) { for (;;) atomicAdd(count, 1); }
__device__ unsigned count;
int main() {
  unsigned* address;
  cudaGetSymbolAddress((void**)&address, count);
  counts<<<1, 1>>>(address);
  cudaDeviceSynchronize();
}
END
ANYWARP_KERNEL_TIMEOUT=0.2 anywarp check unseen.cu 2>results && fail 'no findings'
has 'ran past ANYWARP_KERNEL_TIMEOUT.*failed-call' results
# The host never hears of the end before the checker does, wherever the worker is at that moment.
cat >handled.cu <<'END'
__global__ void many() {}
__global__ void later_blocks_stay() { while (blockIdx.x > 10000) asm volatile(""); }
int main() {
  for (int round = 0; round < 4; ++round) {
    (round < 3 ? many : later_blocks_stay)<<<dim3(1 << 30, 1 << 15), 32>>>();
    if (cudaDeviceSynchronize() != cudaErrorLaunchTimeout) return 2;
    cudaDeviceReset();
  }
}
END
ANYWARP_KERNEL_TIMEOUT=0.01 anywarp check handled.cu 2>results || fail "$(cat results)"
for value in 0 -1 5s nan; do
  ANYWARP_KERNEL_TIMEOUT=$value refuses "ANYWARP_KERNEL_TIMEOUT is '$value'" ./endless 4
done

needs script
script -qefc 'echo $$ >pid; exec ./endless 0' screen </dev/null >/dev/null &
until grep -qsE 'kernel computes has run for [0-9]+ s, with . of 4 blocks done' screen; do
  kill -0 $!
  sleep 0.1
done
kill "$(cat pid)"
wait $! || true
