/* __nv_bfloat16, __nv_bfloat162 and their functions. C gets only the raw types. */
#pragma once
#pragma GCC system_header

#include "cuda_fp16.h"

/* Libraries test for these. */
#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

typedef struct {
  unsigned short x;
} __nv_bfloat16_raw;
typedef struct {
  __align__(4) unsigned short x;
  unsigned short y;
} __nv_bfloat162_raw;

#ifdef __cplusplus
#define ANYWARP_T __nv_bfloat16
#define ANYWARP_T2 __nv_bfloat162
#define ANYWARP_RAW __nv_bfloat16_raw
#define ANYWARP_RAW2 __nv_bfloat162_raw
#define ANYWARP_OTHER __half
#define ANYWARP_FORMAT __anywarp::Bfloat16
#define ANYWARP_NAME(before, after) before##bfloat16##after
#ifdef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define ANYWARP_CONVERTS 0
#else
#define ANYWARP_CONVERTS 1
#endif
#ifdef __CUDA_NO_BFLOAT16_OPERATORS__
#define ANYWARP_OPERATORS 0
#else
#define ANYWARP_OPERATORS 1
#endif
#ifdef __CUDA_NO_BFLOAT162_OPERATORS__
#define ANYWARP_PAIR_OPERATORS 0
#else
#define ANYWARP_PAIR_OPERATORS 1
#endif
#include "anywarp/float16.inc"

ANYWARP_INLINE __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 a) { return {a, a}; }

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7F80U)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7FFFU)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001U)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7F7FU)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000U)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000U)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3F80U)

ANYWARP_INLINE __half::__half(__nv_bfloat16 other)
    : __half(__float2half(__bfloat162float(other))) {}
ANYWARP_INLINE __nv_bfloat16::__nv_bfloat16(__half other)
    : __nv_bfloat16(__float2bfloat16(__half2float(other))) {}

#ifdef __CUDA__
namespace __anywarp {
template <class Value>
ANYWARP_DEVICE_INLINE Value atomic_add_bfloat16(Value* address, Value value) {
  using Bits = decltype(__anywarp::bits(value));
  Bits* const word = reinterpret_cast<Bits*>(address);
  Bits old = __anywarp::bits(*address), expected;
  do {
    expected = old;
    old = atomicCAS(word, expected, Bfloat16::add(expected, __anywarp::bits(value)));
  } while (old != expected);
  return bits_as<Value>(old);
}
}  // namespace __anywarp

ANYWARP_DEVICE_INLINE __nv_bfloat162 atomicAdd(__nv_bfloat162* address, __nv_bfloat162 value) {
  return __anywarp::atomic_add_bfloat16(address, value);
}
#if !defined(__CUDA_ARCH__) || ANYWARP_ARCH >= 700
ANYWARP_DEVICE_INLINE __nv_bfloat16 atomicAdd(__nv_bfloat16* address, __nv_bfloat16 value) {
  return __anywarp::atomic_add_bfloat16(address, value);
}
#endif
#endif

#ifndef CUDA_NO_BFLOAT16
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
#endif
#endif
