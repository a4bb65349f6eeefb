#!/usr/bin/env bash
# A long kernel starts with quick code, and plain code replaces it when the kernel has earned that.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

cat >mix.cu <<'END'
#include <unistd.h>

#include <cstdio>

template <int kSteps>
__host__ __device__ unsigned mixed(unsigned value) {
#pragma unroll
  for (int step = 0; step < kSteps; ++step) value = (value ^ value >> 7) * (2 * step + 3);
  return value;
}
extern "C" __global__ void short_mix(unsigned* values) { values[threadIdx.x] = mixed<3>(threadIdx.x); }
extern "C" __global__ void long_mix(unsigned* values) {
  values[blockIdx.x * 64 + threadIdx.x] = mixed<150>(threadIdx.x);  // line 13
}

// Launches go on until the file exists that the argument names.
int main(int count, char** words) {
  unsigned* values;
  cudaMallocManaged(&values, 64 * 64 * sizeof *values);
  short_mix<<<1, 64>>>(values);
  cudaDeviceSynchronize();
  bool right = values[63] == mixed<3>(63);
  do {
    long_mix<<<64, 64>>>(getenv("WILD") != nullptr ? nullptr : values);
    if (cudaDeviceSynchronize() != cudaSuccess) return 1;
    right &= values[64 * 64 - 1] == mixed<150>(63);
  } while (count > 1 && access(words[1], F_OK) != 0);
  puts(right ? "right" : "wrong");
}
END
anywarp-cc mix.cu -o mix

ANYWARP_CACHE_DIR=first ANYWARP_DUMP=dump prints right ./mix
has 'call void @vector' dump/long_mix.64x1x1/*-vector-routines.ll
lacks 'call void @vector' dump/short_mix.64x1x1/*-generate.ll
# The store is in a routine that has no line, and its call has one.
WILD=1 ANYWARP_CACHE_DIR=first refuses 'mix.cu:13: .*illegal memory access' ./mix

# With one tier forced, only plain code gets into this cache. That shows under what name it is kept.
ANYWARP_CACHE_DIR=plain ANYWARP_TIER=plain prints right ./mix
ANYWARP_CACHE_DIR=earned ./mix stop >verdict &
kernels() { (cd "$1" && find . -name '*.kernel' | sort); }
earned() { [[ -n $(comm -12 <(kernels plain) <(kernels earned)) ]]; }
until [[ -d earned ]] && earned; do
  kill -0 $!
  sleep 0.1
done
touch stop
wait $!
has right verdict

# A later run finds the plain code, and so has no need of quick code.
# Which other code a run earns depends on the machine's load, so this looks inside the files.
has_quick_code() { grep -rqaE --include='*.kernel' '[[:cntrl:]]vector[._]' "$1"; }
has_quick_code first
ANYWARP_CACHE_DIR=plain prints right ./mix
if has_quick_code plain; then fail 'quick code beside plain code'; fi

# A store to every other word, by some of the threads, has a mask of 63 lanes.
cat >gaps.cu <<'END'
#include <cassert>
__global__ void store_with_gaps(unsigned chosen) {
  __shared__ unsigned words[64];
  const unsigned thread = threadIdx.x;
  words[thread] = words[thread + 32] = 0;
  __syncthreads();
  if (chosen >> thread & 1) words[2 * thread] = thread + 1;
  __syncthreads();
  assert(words[2 * thread] == (chosen >> thread & 1) * (thread + 1) && words[2 * thread + 1] == 0);
}
int main() {
  store_with_gaps<<<1, 32>>>(0xf000100f);
  return cudaDeviceSynchronize();
}
END
ANYWARP_TIER=quick prints "" anywarp run gaps.cu
