/* The 6-bit floating-point formats and their conversions. */
#pragma once
#pragma GCC system_header

#include "cuda_fp8.h"

typedef enum __nv_fp6_interpretation_t { __NV_E2M3, __NV_E3M2 } __nv_fp6_interpretation_t;
typedef unsigned char __nv_fp6_storage_t;
typedef unsigned short __nv_fp6x2_storage_t;
typedef unsigned int __nv_fp6x4_storage_t;

#ifdef __cplusplus
namespace __anywarp {
using E2M3 = TinyFormat<2, 3, 0x1F>;
using E3M2 = TinyFormat<3, 2, 0x1F>;
}  // namespace __anywarp

ANYWARP_TINY_TYPES(fp6, e2m3, __anywarp::E2M3)
ANYWARP_TINY_TYPES(fp6, e3m2, __anywarp::E3M2)

#define ANYWARP_TO_FP6(one, One, two, Two)                                                  \
  ANYWARP_INLINE __nv_fp6_storage_t __nv_cvt_##one##_to_fp6(                                \
      One x, __nv_fp6_interpretation_t format, cudaRoundMode mode) {                        \
    return format == __NV_E2M3 ? __anywarp::E2M3::encode(__anywarp::unpack(x), true, mode)  \
                               : __anywarp::E3M2::encode(__anywarp::unpack(x), true, mode); \
  }                                                                                         \
  ANYWARP_INLINE __nv_fp6x2_storage_t __nv_cvt_##two##_to_fp6x2(                            \
      Two x, __nv_fp6_interpretation_t format, cudaRoundMode mode) {                        \
    return format == __NV_E2M3 ? __anywarp::encode_pair<__anywarp::E2M3>(x, true, mode)     \
                               : __anywarp::encode_pair<__anywarp::E3M2>(x, true, mode);    \
  }
ANYWARP_TINY_SOURCES(ANYWARP_TO_FP6)
#undef ANYWARP_TO_FP6

ANYWARP_INLINE __half_raw __nv_cvt_fp6_to_halfraw(__nv_fp6_storage_t x,
                                                  __nv_fp6_interpretation_t format) {
  return format == __NV_E2M3 ? __anywarp::decode_half<__anywarp::E2M3>(x)
                             : __anywarp::decode_half<__anywarp::E3M2>(x);
}
ANYWARP_INLINE __half2_raw __nv_cvt_fp6x2_to_halfraw2(__nv_fp6x2_storage_t x,
                                                      __nv_fp6_interpretation_t format) {
  return format == __NV_E2M3 ? __anywarp::decode_half2<__anywarp::E2M3>(x)
                             : __anywarp::decode_half2<__anywarp::E3M2>(x);
}
#endif
