#!/usr/bin/env bash
# What stops a kernel on a GPU stops it here, in every tier and at every width, and its lawful twin
# runs. Each kernel is on one line, which the message has to name.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

cat >faults.cu <<'END'
#include <mma.h>

#include <cstdio>

#define KERNEL(name) extern "C" __global__ void name(char* p, int n)
#define T threadIdx.x
extern __shared__ __align__(16) char dynamic[];
using namespace nvcuda::wmma;
#define ROWS(to, address) asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(to) : "l"(__cvta_generic_to_shared(address)))

KERNEL(vector) { const float4 v = ((float4*)p)[T]; ((float*)p)[1024 + T] = v.x + v.y + v.z + v.w; }
KERNEL(stepping) { for (int i = 0; i < 40 + n; ++i) *(double*)(p + 8 * T + i * n) += 1; }
KERNEL(word) { *(int*)(p + n * T) = 1; }
KERNEL(loaded) { if (T == 37) *(short*)(p + ((int*)p)[T] + n) = 1; }
KERNEL(idle_lanes) { if (T % n == 0) *(int2*)(p + 4 * T) = {n, n}; }
KERNEL(never_entered) { _Pragma("unroll 1") for (int i = 0; i < n; ++i) *(volatile double*)(p + 4) = i; }
KERNEL(shared_vector) { *(int4*)(dynamic + 16 * T + n) = {n, n, n, n}; }
KERNEL(generic) { *(volatile long*)((T % 2 ? p : dynamic) + n) = 1; }
KERNEL(atomic) { asm volatile("red.add.u64 [%0], 1;" ::"l"(p + n)); }
KERNEL(copy) { asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"l"(__cvta_generic_to_shared(dynamic + 16 * T)), "l"(p + n)); }
KERNEL(copy_of_nothing) { asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"l"(__cvta_generic_to_shared(dynamic + 16 * T)), "l"(4L), "r"(n)); }
KERNEL(wild_copy) { asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"l"(__cvta_generic_to_shared(dynamic + 16 * T)), "l"(n ? nullptr : p)); }
KERNEL(rows) { int r; ROWS(r, dynamic + 16 * T + (T == n)); ((int*)p)[T] = r; }
KERNEL(tile) { fragment<accumulator, 16, 16, 16, float> c; fill_fragment(c, 1); store_matrix_sync((float*)p, c, n, mem_row_major); }
KERNEL(shared_store) { dynamic[n + T] = 1; }
KERNEL(shared_load) { p[T] = dynamic[n + T]; }
KERNEL(shared_edge) { if (T < n) ((double*)dynamic)[124 + 4 * T] += 1; }
KERNEL(polling_store) { dynamic[n + T] = 1; while (*(volatile int*)p != 0) {} }

template <int kInts> __device__ __noinline__ int frame(int n) { volatile int a[kInts]; a[n] = n; return a[n]; }
__device__ __noinline__ int outer(int n) { volatile int a[80002]; a[n] = frame<80000>(n); return a[n]; }
KERNEL(frames_in_turn) { if (T == 0) *p = frame<80000>(n) + frame<80001>(n); }
KERNEL(frames_at_once) { if (T == 0) *p = outer(n); }

void run(const char* name, void (*kernel)(char*, int), int offset, int n) {
  char* p = nullptr;
  cudaMalloc(&p, 1 << 16);
  cudaMemset(p, 0, 1 << 16);
  kernel<<<2, 64, 1024>>>(p + offset, n);
  const cudaError_t launch = cudaGetLastError();
  std::printf("%s %s\n", name, cudaGetErrorName(launch != cudaSuccess ? launch : cudaDeviceSynchronize()));
  cudaDeviceReset();
  cudaGetLastError();
}
#define GOOD(kernel, ...) run("good " #kernel, kernel, __VA_ARGS__)
#define BAD(kernel, ...) run("bad " #kernel, kernel, __VA_ARGS__)
#define BOTH(kernel, good, bad) GOOD(kernel, 0, good), BAD(kernel, 0, bad)

int main() {
  GOOD(vector, 16, 0), BAD(vector, 8, 0);
  BOTH(stepping, 8, 4), BOTH(word, 4, 6), BOTH(loaded, 2, 1), BOTH(idle_lanes, 2, 3);
  BOTH(never_entered, 0, 2), BOTH(shared_vector, 0, 8), BOTH(generic, 8, 4), BOTH(atomic, 8, 4);
  BOTH(copy, 16, 8), BOTH(copy_of_nothing, 0, 4), BOTH(wild_copy, 0, 1), BOTH(rows, 8, 7);
  BOTH(tile, 20, 17), BOTH(shared_store, 960, 961), BOTH(shared_load, 960, 2048);
  run("far shared_load", shared_load, 0, 1 << 30), run("far shared_store", shared_store, 0, -(1 << 30));
  BOTH(shared_edge, 1, 2), BOTH(polling_store, 960, 961);
  GOOD(frames_in_turn, 0, 1), BAD(frames_at_once, 0, 1);
}
END
anywarp-cc -arch=sm_80 faults.cu -o faults

line_of() { grep -n "^KERNEL($1)" faults.cu | cut -d: -f1; }

for build in quick:8 plain:1 plain:16 tuned:32; do
  ANYWARP_TIER=${build%:*} ANYWARP_WIDTH=${build#*:} ./faults >results 2>errors
  prints 19 grep -c '^good .* cudaSuccess$' results
  for kernel in vector stepping word loaded idle_lanes never_entered shared_vector generic atomic \
    copy copy_of_nothing rows tile; do
    has "^bad $kernel cudaErrorMisalignedAddress" results
    has "kernel $kernel, block .*: misaligned address" errors
    [[ $kernel == tile ]] || has "faults.cu:$(line_of $kernel): kernel $kernel," errors
  done
  for kernel in wild_copy shared_store shared_load shared_edge polling_store; do
    has "^bad $kernel cudaErrorIllegalAddress" results
  done
  prints 2 grep -c '^far .* cudaErrorIllegalAddress$' results
  has "faults.cu:$(line_of wild_copy): kernel wild_copy," errors
  has "kernel shared_store: illegal store at byte 1024 of shared memory.* gave it 1024" errors
  has "faults.cu:$(line_of shared_load): kernel shared_load,.* of shared memory" errors
  has "^bad frames_at_once cudaErrorInvalid" results
  has "kernel frames_at_once needs 6400.. bytes of local memory" errors
done
