/* The 4-bit floating-point format and its conversions. */
#pragma once
#pragma GCC system_header

#include "cuda_fp6.h"

typedef enum __nv_fp4_interpretation_t { __NV_E2M1 } __nv_fp4_interpretation_t;
typedef unsigned char __nv_fp4_storage_t;
typedef unsigned char __nv_fp4x2_storage_t;
typedef unsigned short __nv_fp4x4_storage_t;

#ifdef __cplusplus
namespace __anywarp {
using E2M1 = TinyFormat<2, 1, 0x7>;
}  // namespace __anywarp

ANYWARP_TINY_TYPES(fp4, e2m1, __anywarp::E2M1)

#define ANYWARP_TO_FP4(one, One, two, Two)                                                        \
  ANYWARP_INLINE __nv_fp4_storage_t __nv_cvt_##one##_to_fp4(One x, __nv_fp4_interpretation_t,     \
                                                            cudaRoundMode mode) {                 \
    return __anywarp::E2M1::encode(__anywarp::unpack(x), true, mode);                             \
  }                                                                                               \
  ANYWARP_INLINE __nv_fp4x2_storage_t __nv_cvt_##two##_to_fp4x2(Two x, __nv_fp4_interpretation_t, \
                                                                cudaRoundMode mode) {             \
    return static_cast<unsigned char>(__anywarp::encode_pair<__anywarp::E2M1>(x, true, mode));    \
  }
ANYWARP_TINY_SOURCES(ANYWARP_TO_FP4)
#undef ANYWARP_TO_FP4

ANYWARP_INLINE __half_raw __nv_cvt_fp4_to_halfraw(__nv_fp4_storage_t x, __nv_fp4_interpretation_t) {
  return __anywarp::decode_half<__anywarp::E2M1>(x);
}
ANYWARP_INLINE __half2_raw __nv_cvt_fp4x2_to_halfraw2(__nv_fp4x2_storage_t x,
                                                      __nv_fp4_interpretation_t) {
  return __anywarp::decode_half2<__anywarp::E2M1>(x);
}
#endif
