/* Half precision: __half, __half2 and their functions. C gets only the raw types. */
#pragma once
#pragma GCC system_header

#include "vector_functions.h"
#include "vector_types.h"

/* Libraries test for these. */
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

typedef struct {
  unsigned short x;
} __half_raw;
typedef struct {
  __align__(4) unsigned short x;
  unsigned short y;
} __half2_raw;

#ifdef __cplusplus
#include "anywarp/float16_formats.h"

struct __nv_bfloat16;

#define ANYWARP_T __half
#define ANYWARP_T2 __half2
#define ANYWARP_RAW __half_raw
#define ANYWARP_RAW2 __half2_raw
#define ANYWARP_OTHER __nv_bfloat16
#define ANYWARP_FORMAT __anywarp::Half
#define ANYWARP_NAME(before, after) before##half##after
#ifdef __CUDA_NO_HALF_CONVERSIONS__
#define ANYWARP_CONVERTS 0
#else
#define ANYWARP_CONVERTS 1
#endif
#ifdef __CUDA_NO_HALF_OPERATORS__
#define ANYWARP_OPERATORS 0
#else
#define ANYWARP_OPERATORS 1
#endif
#ifdef __CUDA_NO_HALF2_OPERATORS__
#define ANYWARP_PAIR_OPERATORS 0
#else
#define ANYWARP_PAIR_OPERATORS 1
#endif
#include "anywarp/float16.inc"

ANYWARP_INLINE __half2 __half2half2(__half a) { return {a, a}; }

#define CUDART_INF_FP16 __ushort_as_half(0x7C00U)
#define CUDART_NAN_FP16 __ushort_as_half(0x7FFFU)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001U)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7BFFU)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000U)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0000U)
#define CUDART_ONE_FP16 __ushort_as_half(0x3C00U)

// Programs define atomicAdd themselves for architectures that lack the instruction.
#if defined(__CUDA__) && (!defined(__CUDA_ARCH__) || ANYWARP_ARCH >= 600)
ANYWARP_DEVICE_INLINE __half2 atomicAdd(__half2* address, __half2 value) {
  unsigned int old;
  asm volatile("atom.add.noftz.f16x2 %0, [%1], %2;"
               : "=r"(old)
               : "l"(address), "r"(__anywarp::bits(value))
               : "memory");
  return __anywarp::bits_as<__half2>(old);
}
#endif
#if defined(__CUDA__) && (!defined(__CUDA_ARCH__) || ANYWARP_ARCH >= 700)
ANYWARP_DEVICE_INLINE __half atomicAdd(__half* address, __half value) {
  unsigned short old;
  asm volatile("atom.add.noftz.f16 %0, [%1], %2;"
               : "=h"(old)
               : "l"(address), "h"(__anywarp::bits(value))
               : "memory");
  return __ushort_as_half(old);
}
#endif

#ifndef CUDA_NO_HALF
typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;
#endif
#endif
