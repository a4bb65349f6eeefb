// The parts of the C and C++ libraries that kernels may call. These overloads precede the standard
// headers, whose using-declarations then bring them into namespace std.
#pragma once

#include <stddef.h>

#include "../host_defines.h"

extern "C" {
// The device supplies these four; Clang turns a call of printf into one of vprintf.
__device__ int vprintf(const char* format, const char* arguments);
__device__ void* malloc(size_t bytes) __attribute__((nothrow, malloc));
__device__ void free(void* memory) __attribute__((nothrow));
__device__ void __assertfail(const char* condition, const char* file, unsigned int line,
                             const char* function, size_t character_bytes);
__device__ int printf(const char* format, ...);

static ANYWARP_DEVICE_INLINE void __assert_fail(const char* condition, const char* file,
                                                unsigned int line, const char* function) {
  __assertfail(condition, file, line, function, sizeof(char));
}

#ifdef __CUDA_ARCH__
// Virtual tables name these two.
inline __device__ void __cxa_pure_virtual() { __builtin_trap(); }
inline __device__ void __cxa_deleted_virtual() { __builtin_trap(); }
#endif
}

static ANYWARP_DEVICE_INLINE void* memcpy(void* to, const void* from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}
static ANYWARP_DEVICE_INLINE void* memset(void* to, int byte, size_t bytes) {
  return __builtin_memset(to, byte, bytes);
}
static ANYWARP_DEVICE_INLINE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
static ANYWARP_DEVICE_INLINE long clock() { return clock64(); }

static ANYWARP_DEVICE_INLINE __attribute__((noreturn)) void __trap() { __builtin_trap(); }
static ANYWARP_DEVICE_INLINE void __brkpt() { asm volatile("brkpt;"); }
