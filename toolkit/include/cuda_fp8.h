/* The 8-bit floating-point formats and their conversions. */
#pragma once
#pragma GCC system_header

#include "cuda_bf16.h"

/* Libraries test for these. */
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;
typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned int __nv_fp8x4_storage_t;

#ifdef __cplusplus
#include "anywarp/tiny_floats.h"

namespace __anywarp {

using E4M3 = TinyFormat<4, 3, 0x7E, 0x7F, 0x7F>;
using E5M2 = TinyFormat<5, 2, 0x7B, 0x7F, 0x7C>;

/// A power of two with no sign, from 2^-127. It rounds up or else towards zero.
struct E8M0 {
  static constexpr int kStride = 8;

  static ANYWARP_INLINE unsigned char encode(const Unpacked& x, bool saturate = true,
                                             cudaRoundMode mode = cudaRoundPosInf) {
    if (x.nan) return 0xFF;
    if (x.significand == 0) return 0;
    const bool up = mode == cudaRoundPosInf && (x.significand & (x.significand - 1)) != 0;
    const int field = 63 - __builtin_clzll(x.significand) + x.exponent + 127 + (up ? 1 : 0);
    if (x.infinite || (field > 0xFE && mode == cudaRoundPosInf)) return saturate ? 0xFE : 0xFF;
    return static_cast<unsigned char>(field < 0 ? 0 : field > 0xFE ? 0xFE : field);
  }

  static ANYWARP_INLINE float decode(unsigned int bits) {
    const unsigned int field = bits & 0xFF;
    return bits_as<float>(field == 0xFF ? 0x7FFFFFFF : field == 0 ? 1U << 22 : field << 23);
  }
};

}  // namespace __anywarp

// clang-format off
ANYWARP_TINY_TYPES(fp8, e4m3, __anywarp::E4M3)
ANYWARP_TINY_TYPES(fp8, e5m2, __anywarp::E5M2)
ANYWARP_TINY_TYPES(fp8, e8m0, __anywarp::E8M0)

#define ANYWARP_TO_FP8(one, One, two, Two)                                                       \
  ANYWARP_INLINE __nv_fp8_storage_t __nv_cvt_##one##_to_fp8(                                     \
      One x, __nv_saturation_t saturate, __nv_fp8_interpretation_t format) {                     \
    return format == __NV_E4M3 ? __anywarp::E4M3::encode(__anywarp::unpack(x), saturate)         \
                               : __anywarp::E5M2::encode(__anywarp::unpack(x), saturate);        \
  }                                                                                              \
  ANYWARP_INLINE __nv_fp8x2_storage_t __nv_cvt_##two##_to_fp8x2(                                 \
      Two x, __nv_saturation_t saturate, __nv_fp8_interpretation_t format) {                     \
    return format == __NV_E4M3 ? __anywarp::encode_pair<__anywarp::E4M3>(x, saturate)            \
                               : __anywarp::encode_pair<__anywarp::E5M2>(x, saturate);           \
  }
#define ANYWARP_TO_E8M0(one, One, two, Two)                                                      \
  ANYWARP_INLINE __nv_fp8_storage_t __nv_cvt_##one##_to_e8m0(                                    \
      One x, __nv_saturation_t saturate, cudaRoundMode mode) {                                   \
    return __anywarp::E8M0::encode(__anywarp::unpack(x), saturate, mode);                        \
  }                                                                                              \
  ANYWARP_INLINE __nv_fp8x2_storage_t __nv_cvt_##two##_to_e8m0x2(                                \
      Two x, __nv_saturation_t saturate, cudaRoundMode mode) {                                   \
    return __anywarp::encode_pair<__anywarp::E8M0>(x, saturate, mode);                           \
  }
ANYWARP_TINY_SOURCES(ANYWARP_TO_FP8)
ANYWARP_TO_E8M0(float, float, float2, float2)
ANYWARP_TO_E8M0(double, double, double2, double2)
ANYWARP_TO_E8M0(bfloat16raw, __nv_bfloat16_raw, bfloat162raw, __nv_bfloat162_raw)
#undef ANYWARP_TO_E8M0
#undef ANYWARP_TO_FP8

ANYWARP_INLINE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x,
                                                  __nv_fp8_interpretation_t format) {
  // clang-format on
  return format == __NV_E4M3 ? __anywarp::decode_half<__anywarp::E4M3>(x)
                             : __anywarp::decode_half<__anywarp::E5M2>(x);
}
ANYWARP_INLINE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x,
                                                      __nv_fp8_interpretation_t format) {
  return format == __NV_E4M3 ? __anywarp::decode_half2<__anywarp::E4M3>(x)
                             : __anywarp::decode_half2<__anywarp::E5M2>(x);
}
ANYWARP_INLINE __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
  return __float2bfloat16(__anywarp::E8M0::decode(x));
}
ANYWARP_INLINE __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t x) {
  return __floats2bfloat162_rn(__anywarp::E8M0::decode(x), __anywarp::E8M0::decode(x >> 8));
}
#endif
