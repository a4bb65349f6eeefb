#!/usr/bin/env bash
# Each step of the tuned tier fires on a kernel that it is for, and leaves a like one alone. No
# result would show it if one stopped firing.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

cat >kernels.cu <<'END'
#include <cuda_fp16.h>

#define KERNEL(name, T) extern "C" __global__ void name(const T* in, T* out, int n, int width)
#define I int(blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(guarded, int) { if (I < n) out[I] = in[I]; }
KERNEL(by_data, int) { if (in[I] < n) out[I] = 1; }
KERNEL(clamped_early, int) {
  const int left = max(I - 1, 0);
  out[I] = in[left];
  __syncthreads();
  out[I] += in[left];
}
KERNEL(rows, int) { out[I] = in[I / width * 2 * width + I % width]; }
KERNEL(short_rows, int) { out[I] = in[I / 5 * width + I % 5]; }
KERNEL(stencil, int) { out[I] = in[I * n] + in[I * n + 1]; }
KERNEL(loaded_index, int) { out[in[0] + I] = 1; }

__device__ void add_window(const int* in, int* out, int length) {
#pragma unroll 1
  for (int k = 0, at = I; k < length; ++k, at += 3) if (at < 2345) out[I] += in[at];
}
KERNEL(short_window, int) { add_window(in, out, width); }
KERNEL(long_window, int) { add_window(in, out, n); }

KERNEL(doubling, int) {
#pragma unroll 1
  for (int step = 1; step < width; step *= 2) out[I] += __shfl_down_sync(~0u, in[I], step);
}
KERNEL(doubling_by_data, int) {
#pragma unroll 1
  for (int step = 1, last = in[0]; step < last; step *= 2) out[I] += in[I + step];
}

KERNEL(sharpen, unsigned char) { out[I] = max(0, min(255, in[I] * width / 64 - in[I + 1] * 3)); }
KERNEL(gain, unsigned char) { out[I] = max(0, min(255, in[I] * n - in[I + 1] * 3)); }

__device__ void sum_row(const int* in, int* out) {
  for (int k = 0, total = 0; k < 4; ++k) out[I * 9 + k] = total += in[I * 9 + k];
}
KERNEL(apart, int) { sum_row(in, out); }
KERNEL(overlapping, int) { sum_row(in, out); }

KERNEL(half_sum, __half) {
  __half total = 0;
#pragma unroll 1
  for (int k = 0; k < n; ++k) total = __hfma(in[I + k], in[k], total);
  out[I] = total;
}
KERNEL(half_bits, __half) {
  unsigned short bits = 0;
#pragma unroll 1
  for (int k = 0; k < n; ++k) bits ^= __half_as_ushort(in[I + k]);
  out[I] = __hadd(__ushort_as_half(bits), in[0]);
}

char* memory;
template <class T>
void launch(void (*kernel)(const T*, T*, int, int), int distance = 1 << 23) {
  kernel<<<8, 128>>>((T*)memory, (T*)(memory + distance), 1000, 250);
}
int main() {
  cudaMalloc(&memory, 1 << 24);
  cudaMemset(memory, 0, 1 << 24);
  for (auto kernel : {guarded, by_data, clamped_early, rows, short_rows, stencil, loaded_index,
                      short_window, long_window, doubling, doubling_by_data, apart})
    launch(kernel);
  launch(sharpen), launch(gain), launch(half_sum), launch(half_bits), launch(overlapping, 4);
  return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
END
anywarp-cc -arch=sm_80 -include initializer_list kernels.cu -o kernels
ANYWARP_TIER=tuned ANYWARP_WIDTH=32 ANYWARP_DUMP=dump ./kernels

# after KERNEL PASS [TIER]: the file with its code after the last run of that pass.
after() { printf '%s\n' dump/"$1".*."${3:-tuned}"/*[0-9]-"$2".ll | tail -1; }

has 'icmp .*, 1000,' "$(after guarded arguments)"
lacks 'icmp .*, 1000,' "$(after guarded simplify-thread plain)"

# With 1024 threads and 250 steps, no index comes to the bound.
lacks 'icmp .*, 234[45],' "$(after short_window comparisons)"
has 'icmp .*, 234[45],' "$(after long_window comparisons)"

has 'call .*simt\.whole_gang' "$(after guarded waits)"
lacks 'call .*simt\.whole_gang' "$(after by_data waits)"
prints 2 grep -c 'call .*simt\.whole_gang' "$(after clamped_early whole-gangs)"

has 'call .*simt\.first_lane' "$(after rows waits)"
lacks 'call .*simt\.first_lane' "$(after short_rows waits)"

has 'simt\.no_wrap' "$(after stencil addresses)"
lacks 'simt\.no_wrap' "$(after loaded_index addresses)"

lacks ' phi ' "$(after doubling unroll)"
has ' phi ' "$(after doubling_by_data unroll)"

has 'max\.i16' "$(after sharpen narrow)"
lacks 'max\.i16' "$(after gain narrow)"

# Whether a thread's loads have all come before its stores.
accesses() { grep -oE '(load|store) i32.*addrspace\(1\)' "$(after "$1" records)" | cut -c1 | tr -d '\n'; }
prints llllssss accesses apart
prints lslslsls accesses overlapping
has 'store <4 x i32>' "$(after apart widen)"
lacks 'store <4 x i32>' "$(after overlapping widen)"

# A sum stays a float from one step to the next.
lacks 'phi (i16|half)' "$(after half_sum halves)"
has 'phi (i16|half)' "$(after half_sum normalize)"
diff <(tail -n +2 "$(after half_bits normalize)") <(tail -n +2 "$(after half_bits halves)")

# A null argument is a constant too, and the access must still fault.
cat >null.cu <<'END'
#include <cstdio>
__global__ void reports(const int* in, int* flag) { if (in[threadIdx.x] == 0) *flag = 1; }
int main() {
  int* zeros;
  cudaMalloc(&zeros, 256);
  cudaMemset(zeros, 0, 256);
  reports<<<1, 64>>>(zeros, nullptr);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
END
anywarp-cc null.cu -o null
ANYWARP_TIER=tuned prints cudaErrorIllegalAddress ./null

# A worker collects the last atomics of its blocks, unless a thread could tell.
cat >atomics.cu <<'END'
#include "buffers.h"

#define KERNEL(name) extern "C" __global__ void name(float* total, float* seen)

KERNEL(two_totals) {
  const float mine = seen[threadIdx.x] + 1;
  atomicAdd(total, mine);
  atomicAdd(total, __shfl_xor_sync(~0u, mine, 1));
}
KERNEL(reads_back) {
  atomicAdd(total, 1);
  __syncthreads();
  seen[threadIdx.x] = *total;
}
KERNEL(tells_warp) {
  if (threadIdx.x < 32) {
    atomicAdd(total, 1);
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    seen[threadIdx.x - 32] = *total;
  }
}
KERNEL(tells_lanes) {
  if (threadIdx.x < 16) {
    atomicAdd(total, 1);
    __syncwarp();
  } else {
    asm volatile("bar.warp.sync -1;" ::: "memory");
    seen[threadIdx.x - 16] = *total;
  }
}
// The last warp goes first, so each block is put aside, and any worker may take it up again.
KERNEL(takes_turns) {
  __shared__ int turn;
  if (threadIdx.x == 0) turn = blockDim.x / 32 - 1;
  __syncthreads();
  while (atomicAdd(&turn, 0) != threadIdx.x / 32) {}
  __syncwarp();
  if (threadIdx.x % 32 == 0) atomicSub(&turn, 1);
  atomicAdd(total, 1);
}

void run(void (*kernel)(float*, float*), int blocks, int threads, float total, float seen) {
  float* memory = upload(std::vector<float>(256));
  kernel<<<blocks, threads>>>(memory, memory + 128);
  same("total and seen", {download(memory), download(memory + 128)}, std::vector{total, seen});
  release(memory);
}
int main() {
  run(two_totals, 1000, 64, 128000, 0);
  run(reads_back, 1, 64, 64, 64);
  run(tells_warp, 1, 64, 32, 32);
  run(tells_lanes, 1, 32, 16, 16);
  run(takes_turns, 20000, 128, 2560000, 0);
}
END
anywarp-cc -O2 -std=c++17 -arch=sm_80 -I"$(dirname "$0")/../harness" atomics.cu -o atomics
ANYWARP_TIER=tuned ANYWARP_DUMP=dump ./atomics
has 'simt\.deferred' "$(after two_totals deferred-atomics)"
lacks 'simt\.deferred' "$(after takes_turns deferred-atomics)"
