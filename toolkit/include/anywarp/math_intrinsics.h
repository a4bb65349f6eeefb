// The float, double and type-casting intrinsics. Part of <anywarp/math.h>.
#pragma once

extern "C" __device__ float __nv_fast_tanhf(float);

// __name calls __nv_name, or __nv_fast_name if `kind` is fast_.
#define __ANYWARP_INTRINSIC_1(Result, T, kind, name) \
  __ANYWARP_MATH Result __##name(T __x) { return __nv_##kind##name(__x); }
#define __ANYWARP_INTRINSIC_2(Result, T, kind, name) \
  __ANYWARP_MATH Result __##name(T __x, T __y) { return __nv_##kind##name(__x, __y); }
#define __ANYWARP_INTRINSIC_3(T, name) \
  __ANYWARP_MATH T __##name(T __x, T __y, T __z) { return __nv_##name(__x, __y, __z); }

// clang-format off
#define __ANYWARP_ARITHMETIC(T, letter, mode)                      \
  __ANYWARP_INTRINSIC_2(T, T, , letter##add_##mode)                \
  __ANYWARP_INTRINSIC_2(T, T, , letter##sub_##mode)                \
  __ANYWARP_INTRINSIC_2(T, T, , letter##mul_##mode)                \
  __ANYWARP_INTRINSIC_2(T, T, , letter##div_##mode)                \
  __ANYWARP_INTRINSIC_1(T, T, , letter##rcp_##mode)                \
  __ANYWARP_INTRINSIC_1(T, T, , letter##sqrt_##mode)

#define __ANYWARP_CONVERSIONS(T, name, mode)                       \
  __ANYWARP_INTRINSIC_1(T, float, , float2##name##_##mode)         \
  __ANYWARP_INTRINSIC_1(T, double, , double2##name##_##mode)       \
  __ANYWARP_INTRINSIC_1(float, T, , name##2float_##mode)

#define __ANYWARP_ROUNDED(mode)                                    \
  __ANYWARP_ARITHMETIC(float, f, mode)                             \
  __ANYWARP_ARITHMETIC(double, d, mode)                            \
  __ANYWARP_INTRINSIC_3(float, fmaf_##mode)                        \
  __ANYWARP_INTRINSIC_3(float, fmaf_ieee_##mode)                   \
  __ANYWARP_INTRINSIC_3(double, fma_##mode)                        \
  __ANYWARP_CONVERSIONS(int, int, mode)                            \
  __ANYWARP_CONVERSIONS(unsigned, uint, mode)                      \
  __ANYWARP_CONVERSIONS(long long, ll, mode)                       \
  __ANYWARP_CONVERSIONS(unsigned long long, ull, mode)             \
  __ANYWARP_INTRINSIC_1(double, long long, , ll2double_##mode)     \
  __ANYWARP_INTRINSIC_1(double, unsigned long long, , ull2double_##mode) \
  __ANYWARP_INTRINSIC_1(float, double, , double2float_##mode)

__ANYWARP_ROUNDED(rn)
__ANYWARP_ROUNDED(rz)
__ANYWARP_ROUNDED(ru)
__ANYWARP_ROUNDED(rd)

__ANYWARP_INTRINSIC_1(float, float, , frsqrt_rn)
__ANYWARP_INTRINSIC_1(float, float, , saturatef)
__ANYWARP_INTRINSIC_1(double, int, , int2double_rn)
__ANYWARP_INTRINSIC_1(double, unsigned, , uint2double_rn)

__ANYWARP_INTRINSIC_1(int, float, , float_as_int)
__ANYWARP_INTRINSIC_1(unsigned, float, , float_as_uint)
__ANYWARP_INTRINSIC_1(float, int, , int_as_float)
__ANYWARP_INTRINSIC_1(float, unsigned, , uint_as_float)
__ANYWARP_INTRINSIC_1(long long, double, , double_as_longlong)
__ANYWARP_INTRINSIC_1(double, long long, , longlong_as_double)
__ANYWARP_INTRINSIC_1(int, double, , double2hiint)
__ANYWARP_INTRINSIC_1(int, double, , double2loint)
__ANYWARP_INTRINSIC_2(double, int, , hiloint2double)

__ANYWARP_INTRINSIC_1(float, float, fast_, cosf)
__ANYWARP_INTRINSIC_1(float, float, fast_, exp10f)
__ANYWARP_INTRINSIC_1(float, float, fast_, expf)
__ANYWARP_INTRINSIC_1(float, float, fast_, log10f)
__ANYWARP_INTRINSIC_1(float, float, fast_, log2f)
__ANYWARP_INTRINSIC_1(float, float, fast_, logf)
__ANYWARP_INTRINSIC_1(float, float, fast_, sinf)
__ANYWARP_INTRINSIC_1(float, float, fast_, tanf)
__ANYWARP_INTRINSIC_1(float, float, fast_, tanhf)
__ANYWARP_INTRINSIC_2(float, float, fast_, fdividef)
__ANYWARP_INTRINSIC_2(float, float, fast_, powf)

__ANYWARP_MATH void __sincosf(float __x, float* __sine, float* __cosine) {
  __nv_fast_sincosf(__x, __sine, __cosine);
}
// clang-format on
