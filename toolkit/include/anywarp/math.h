// CUDA's float and double functions, with their C++ overloads. The device code is in libmath.bc.
#pragma once

// Must precede <cmath>, whose constexpr functions would otherwise claim the device as well.
// Clang's pow is set aside here and below: its pow(float, int) is float, where nvcc's is double.
#define pow __anywarp_unused_pow
#include <__clang_cuda_math_forward_declares.h>
#undef pow
static __inline__ __attribute__((device)) float pow(float, float);
static __inline__ __attribute__((device)) double pow(double, double);
namespace std {
using ::pow;
}

#ifndef __CUDACC_RTC__
#include <math.h>
#include <stdlib.h>
#include <cmath>
#include <cstdlib>
#endif
#include <limits>

#include <host_defines.h>

#pragma push_macro("__DEVICE__")
#include <__clang_cuda_libdevice_declares.h>
#pragma pop_macro("__DEVICE__")

// Without debug information of their own, these count as the line that calls them.
#pragma clang attribute push(__attribute__((nodebug)), apply_to = hasType(functionType))
#define __ANYWARP_MATH static __device__ __inline__ __attribute__((always_inline))

#include <anywarp/math_intrinsics.h>

// A shape is a macro of (type, name, function that it calls).
#define __ANYWARP_1(T, name, to) \
  __ANYWARP_MATH T name(T __x) { return to(__x); }
#define __ANYWARP_2(T, name, to) \
  __ANYWARP_MATH T name(T __x, T __y) { return to(__x, __y); }
#define __ANYWARP_3(T, name, to) \
  __ANYWARP_MATH T name(T __x, T __y, T __z) { return to(__x, __y, __z); }
#define __ANYWARP_4(T, name, to) \
  __ANYWARP_MATH T name(T __x, T __y, T __z, T __w) { return to(__x, __y, __z, __w); }
#define __ANYWARP_SCALE(T, name, to) \
  __ANYWARP_MATH T name(T __x, int __n) { return to(__x, __n); }
#define __ANYWARP_SCALE_LONG(T, name, to)                                            \
  __ANYWARP_MATH T name(T __x, long __n) {                                           \
    return to(__x, __n < -9999 ? -9999 : __n > 9999 ? 9999 : static_cast<int>(__n)); \
  }
#define __ANYWARP_ORDER(T, name, to) \
  __ANYWARP_MATH T name(int __n, T __x) { return to(__n, __x); }
#define __ANYWARP_ARRAY(T, name, to) \
  __ANYWARP_MATH T name(int __n, const T* __values) { return to(__n, __values); }
#define __ANYWARP_TO_INT(T, name, to) \
  __ANYWARP_MATH int name(T __x) { return to(__x); }
#define __ANYWARP_TO_LONG(T, name, to) \
  __ANYWARP_MATH long name(T __x) { return to(__x); }
#define __ANYWARP_TO_LONG_LONG(T, name, to) \
  __ANYWARP_MATH long long name(T __x) { return to(__x); }
#define __ANYWARP_EXPONENT(T, name, to) \
  __ANYWARP_MATH T name(T __x, int* __exponent) { return to(__x, __exponent); }
#define __ANYWARP_WHOLE(T, name, to) \
  __ANYWARP_MATH T name(T __x, T* __whole) { return to(__x, __whole); }
#define __ANYWARP_QUOTIENT(T, name, to) \
  __ANYWARP_MATH T name(T __x, T __y, int* __quotient) { return to(__x, __y, __quotient); }
#define __ANYWARP_PAIR(T, name, to) \
  __ANYWARP_MATH void name(T __x, T* __sine, T* __cosine) { to(__x, __sine, __cosine); }
#define __ANYWARP_TAG(T, name, to)                          \
  __ANYWARP_MATH T name(const char* __tag) {                \
    return to(reinterpret_cast<const signed char*>(__tag)); \
  }
// Products are within pow's bound, and many times faster.
#define __ANYWARP_POWER(T, name, to)                                   \
  __ANYWARP_MATH T name(T __x, T __y) {                                \
    if (__builtin_constant_p(__y) && __y == 2) return __x * __x;       \
    if (__builtin_constant_p(__y) && __y == 3) return __x * __x * __x; \
    return to(__x, __y);                                               \
  }

// The C pair: name(double) and namef(float). With CXX, also name(float), where Clang has none.
#define __ANYWARP_C_AS(shape, name, to) \
  __ANYWARP_##shape(double, name, __nv_##to) __ANYWARP_##shape(float, name##f, __nv_##to##f)
#define __ANYWARP_CXX_AS(shape, name, to) \
  __ANYWARP_C_AS(shape, name, to) __ANYWARP_##shape(float, name, __nv_##to##f)
#define __ANYWARP_C(shape, name) __ANYWARP_C_AS(shape, name, name)
#define __ANYWARP_CXX(shape, name) __ANYWARP_CXX_AS(shape, name, name)

// The C pair of a function that --use_fast_math turns into its intrinsic.
#ifdef __CLANG_GPU_APPROX_TRANSCENDENTALS__
#define __ANYWARP_FAST(shape, name) \
  __ANYWARP_##shape(double, name, __nv_##name) __ANYWARP_##shape(float, name##f, __##name##f)
#else
#define __ANYWARP_FAST(shape, name) __ANYWARP_C(shape, name)
#endif

// clang-format off
__ANYWARP_FAST(1, cos)      __ANYWARP_FAST(1, exp)       __ANYWARP_FAST(1, exp10)
__ANYWARP_FAST(1, log)      __ANYWARP_FAST(1, log10)     __ANYWARP_FAST(1, log2)
__ANYWARP_FAST(1, sin)      __ANYWARP_FAST(1, tan)       __ANYWARP_FAST(1, tanh)
__ANYWARP_FAST(POWER, pow)  __ANYWARP_FAST(PAIR, sincos)
__ANYWARP_1(float, exp10, exp10f)  __ANYWARP_1(float, log2, log2f)
__ANYWARP_2(float, pow, powf)      __ANYWARP_PAIR(float, sincos, sincosf)

__ANYWARP_C(1, acos)        __ANYWARP_C(1, asin)         __ANYWARP_C(1, atan)
__ANYWARP_C(1, ceil)        __ANYWARP_C(1, cosh)         __ANYWARP_C(1, fabs)
__ANYWARP_C(1, floor)       __ANYWARP_C(1, sinh)         __ANYWARP_C(1, sqrt)
__ANYWARP_C(2, atan2)       __ANYWARP_C(2, fmod)         __ANYWARP_C(2, rhypot)
__ANYWARP_C(3, norm3d)      __ANYWARP_C(3, rnorm3d)      __ANYWARP_C(4, norm4d)
__ANYWARP_C(4, rnorm4d)     __ANYWARP_C(ARRAY, norm)     __ANYWARP_C(ARRAY, rnorm)
__ANYWARP_C(SCALE, ldexp)   __ANYWARP_C(EXPONENT, frexp) __ANYWARP_C(WHOLE, modf)
__ANYWARP_C(TAG, nan)

__ANYWARP_CXX(1, acosh)     __ANYWARP_CXX(1, asinh)      __ANYWARP_CXX(1, atanh)
__ANYWARP_CXX(1, cbrt)      __ANYWARP_CXX(1, cospi)      __ANYWARP_CXX(1, cyl_bessel_i0)
__ANYWARP_CXX(1, erf)       __ANYWARP_CXX(1, erfc)       __ANYWARP_CXX(1, cyl_bessel_i1)
__ANYWARP_CXX(1, erfcinv)   __ANYWARP_CXX(1, erfcx)      __ANYWARP_CXX(1, erfinv)
__ANYWARP_CXX(1, exp2)      __ANYWARP_CXX(1, expm1)      __ANYWARP_CXX(1, j0)
__ANYWARP_CXX(1, j1)        __ANYWARP_CXX(1, lgamma)     __ANYWARP_CXX(1, log1p)
__ANYWARP_CXX(1, logb)      __ANYWARP_CXX(1, nearbyint)  __ANYWARP_CXX(1, normcdf)
__ANYWARP_CXX(1, rcbrt)     __ANYWARP_CXX(1, rint)       __ANYWARP_CXX(1, normcdfinv)
__ANYWARP_CXX(1, round)     __ANYWARP_CXX(1, rsqrt)      __ANYWARP_CXX(1, sinpi)
__ANYWARP_CXX(1, tgamma)    __ANYWARP_CXX(1, trunc)      __ANYWARP_CXX(1, y0)
__ANYWARP_CXX(1, y1)        __ANYWARP_CXX(2, copysign)   __ANYWARP_CXX(2, fdim)
__ANYWARP_CXX(2, fmax)      __ANYWARP_CXX(2, fmin)       __ANYWARP_CXX(2, hypot)
__ANYWARP_CXX(2, nextafter) __ANYWARP_CXX(2, remainder)  __ANYWARP_CXX(3, fma)
__ANYWARP_CXX(ORDER, jn)    __ANYWARP_CXX(ORDER, yn)     __ANYWARP_CXX(SCALE, scalbn)
__ANYWARP_CXX(TO_INT, ilogb)         __ANYWARP_CXX(QUOTIENT, remquo)
__ANYWARP_CXX(PAIR, sincospi)        __ANYWARP_CXX_AS(SCALE_LONG, scalbln, scalbn)
__ANYWARP_CXX(TO_LONG_LONG, llrint)  __ANYWARP_CXX_AS(TO_LONG, lrint, llrint)
__ANYWARP_CXX(TO_LONG_LONG, llround) __ANYWARP_CXX_AS(TO_LONG, lround, llround)

__ANYWARP_1(int, abs, __builtin_abs)
__ANYWARP_1(long, labs, __builtin_labs)
__ANYWARP_1(long long, llabs, __builtin_llabs)

__ANYWARP_TO_INT(float, __isnanf, __nv_isnanf)      __ANYWARP_TO_INT(double, __isnan, __nv_isnand)
__ANYWARP_TO_INT(float, __isinff, __nv_isinff)      __ANYWARP_TO_INT(double, __isinf, __nv_isinfd)
__ANYWARP_TO_INT(float, __signbitf, __nv_signbitf)  __ANYWARP_TO_INT(float, __finitef, __nv_finitef)
__ANYWARP_TO_INT(double, __signbit, __nv_signbitd)  __ANYWARP_TO_INT(double, __finite, __nv_isfinited)
__ANYWARP_TO_INT(double, __signbitd, __nv_signbitd)
__ANYWARP_TO_INT(double, __isfinited, __nv_isfinited)
__ANYWARP_TO_INT(float, isnanf, __nv_isnanf)        __ANYWARP_TO_INT(float, isinff, __nv_isinff)

__ANYWARP_MATH float fdividef(float __x, float __y) { return __x / __y; }
// clang-format on

// The other float overloads, integer promotion and the std:: names; then _Complex * and /.
#define pow __anywarp_unused_pow
#define powi __nv_powi
#define powif __nv_powif
#ifdef __CUDACC_RTC__
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#endif
#include <__clang_cuda_cmath.h>
#ifdef __CUDACC_RTC__
#undef FP_NAN
#undef FP_INFINITE
#undef FP_ZERO
#undef FP_SUBNORMAL
#undef FP_NORMAL
#endif
#undef pow
#undef powi
#undef powif
#include <__clang_cuda_complex_builtins.h>

template <class _Base, class _Exponent>
__ANYWARP_MATH typename __clang_cuda_enable_if<std::numeric_limits<_Base>::is_specialized &&
                                                   std::numeric_limits<_Exponent>::is_specialized,
                                               double>::type pow(_Base __x, _Exponent __y) {
  return pow(static_cast<double>(__x), static_cast<double>(__y));
}
namespace std {
using ::pow;
}

// NVPTX cannot compile these two builtins. The others become calls into libmath.bc.
#ifdef __CUDA_ARCH__
#define __ANYWARP_BUILTIN(T, Second, name) \
  __host__ __ANYWARP_MATH T __anywarp_##name(T __x, Second __y) { return __nv_##name(__x, __y); }
// clang-format off
__ANYWARP_BUILTIN(float, float*, modff)  __ANYWARP_BUILTIN(double, double*, modf)
__ANYWARP_BUILTIN(float, int, powif)     __ANYWARP_BUILTIN(double, int, powi)
// clang-format on
#define __builtin_modff(...) __anywarp_modff(__VA_ARGS__)
#define __builtin_modf(...) __anywarp_modf(__VA_ARGS__)
#define __builtin_powif(...) __anywarp_powif(__VA_ARGS__)
#define __builtin_powi(...) __anywarp_powi(__VA_ARGS__)
#endif

#pragma clang attribute pop

#ifndef __CUDACC_RTC__
#include <anywarp/math_host.h>
#endif
