// Barriers and fences. __syncthreads itself is one of Clang's builtins.
#pragma once

#include "../host_defines.h"

static ANYWARP_DEVICE_INLINE int __syncthreads_count(int predicate) {
  return __nvvm_bar0_popc(predicate);
}
static ANYWARP_DEVICE_INLINE int __syncthreads_and(int predicate) {
  return __nvvm_bar0_and(predicate);
}
static ANYWARP_DEVICE_INLINE int __syncthreads_or(int predicate) {
  return __nvvm_bar0_or(predicate);
}
static ANYWARP_DEVICE_INLINE void __syncwarp(unsigned int mask = 0xffffffff) {
  __nvvm_bar_warp_sync(mask);
}
static ANYWARP_DEVICE_INLINE void __barrier_sync(unsigned int barrier) {
  __nvvm_barrier_sync(barrier);
}
static ANYWARP_DEVICE_INLINE void __barrier_sync_count(unsigned int barrier, unsigned int threads) {
  __nvvm_barrier_sync_cnt(barrier, threads);
}

static ANYWARP_DEVICE_INLINE void __threadfence_block() { __nvvm_membar_cta(); }
static ANYWARP_DEVICE_INLINE void __threadfence() { __nvvm_membar_gl(); }
static ANYWARP_DEVICE_INLINE void __threadfence_system() { __nvvm_membar_sys(); }

#if !defined(__CUDA_ARCH__) || ANYWARP_ARCH >= 700
static ANYWARP_DEVICE_INLINE void __nanosleep(unsigned int nanoseconds) {
  asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds) : "memory");
}
#endif

// For kernels whose launches overlap. Before sm_90 none do, so there is nothing to wait for.
static ANYWARP_DEVICE_INLINE void cudaGridDependencySynchronize() {
#if ANYWARP_ARCH >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}
static ANYWARP_DEVICE_INLINE void cudaTriggerProgrammaticLaunchCompletion() {
#if ANYWARP_ARCH >= 900
  asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
#endif
}
