// Host versions of the functions that CUDA adds to the C library's. Part of <anywarp/math.h>.
#pragma once

// Computed in long double, whose spare bits keep the rounded results within an ulp.
namespace __anywarp_host {

constexpr long double __pi = 3.14159265358979323846264338327950288L;
constexpr long double __root_pi = 1.77245385090551602729816748334114518L;
constexpr long double __root_two = 1.41421356237309504880168872420969808L;

inline long double __rsqrt(long double __x) { return 1 / sqrtl(__x); }
inline long double __rcbrt(long double __x) { return 1 / cbrtl(__x); }

inline long double __sinpi(long double __x) {
  const long double __turn = remainderl(__x, 2);
  const long double __folded = fminl(fabsl(__turn), 1 - fabsl(__turn));
  return __folded == 0 ? copysignl(0, __x) : copysignl(sinl(__pi * __folded), __turn);
}

inline long double __cospi(long double __x) {
  return sinl(__pi * (0.5L - fabsl(remainderl(__x, 2))));
}

inline long double __erfcx(long double __x) {
  if (__x > 100) {  // erfc would underflow; the asymptotic series is exact enough from here.
    long double __sum = 1;
    for (int __k = 6; __k > 0; --__k) __sum = 1 - __sum * (__k - 0.5L) / (__x * __x);
    return __sum / (__x * __root_pi);
  }
  if (__x < -100) return HUGE_VALL;
  const long double __square = __x * __x;
  return expl(__square) * (1 + fmal(__x, __x, -__square)) * erfcl(__x);
}

/// Newton's method on erf, for |y| <= 1/2.
inline long double __central_erfinv(long double __y) {
  long double __x = __y * __root_pi / 2;
  for (int __i = 0; __i < 5 && __x != 0; ++__i) {
    __x -= (erfl(__x) - __y) * expl(__x * __x) * __root_pi / 2;
  }
  return __x;
}

/// Newton's method on log(erfc), for y < 1/2.
inline long double __tail_erfcinv(long double __y) {
  long double __x = sqrtl(-logl(__y));
  for (int __i = 0; __i < 7 && __y != 0; ++__i) {
    const long double __value = erfcl(__x);
    __x += logl(__value / __y) * __value * expl(__x * __x) * __root_pi / 2;
  }
  return __x;
}

inline long double __erfinv(long double __y) {
  if (fabsl(__y) <= 0.5L) return __central_erfinv(__y);
  return copysignl(__tail_erfcinv(1 - fabsl(__y)), __y);
}

inline long double __erfcinv(long double __y) {
  return __y < 0.5L ? __tail_erfcinv(__y) : __erfinv(1 - __y);
}

inline long double __normcdf(long double __x) { return erfcl(-__x / __root_two) / 2; }
inline long double __normcdfinv(long double __p) { return 0 - __root_two * __erfcinv(2 * __p); }

template <class _Type>
using __if_integer =
    typename __clang_cuda_enable_if<std::numeric_limits<_Type>::is_integer, double>::type;

}  // namespace __anywarp_host

// These are templates so that a program's or a newer C library's own version takes precedence.
#define __ANYWARP_HOST_FOR(T, name, to)             \
  template <class = void>                           \
  inline T name(T __x) {                            \
    return static_cast<T>(__anywarp_host::to(__x)); \
  }

#define __ANYWARP_INTEGER(name)                                                    \
  template <class _Type>                                                           \
  __host__ __device__ inline __anywarp_host::__if_integer<_Type> name(_Type __n) { \
    return name(static_cast<double>(__n));                                         \
  }

// clang-format off
#define __ANYWARP_HOST(name)                      \
  __ANYWARP_HOST_FOR(double, name, __##name)      \
  __ANYWARP_HOST_FOR(float, name, __##name)       \
  __ANYWARP_HOST_FOR(float, name##f, __##name)    \
  __ANYWARP_INTEGER(name)

#define __ANYWARP_HOST_SINCOSPI(T, name)                    \
  template <class = void>                                   \
  inline void name(T __x, T* __sine, T* __cosine) {         \
    *__sine = static_cast<T>(__anywarp_host::__sinpi(__x)); \
    *__cosine = static_cast<T>(__anywarp_host::__cospi(__x)); \
  }

__ANYWARP_HOST(rsqrt)    __ANYWARP_HOST(rcbrt)    __ANYWARP_HOST(sinpi)
__ANYWARP_HOST(cospi)    __ANYWARP_HOST(erfcx)    __ANYWARP_HOST(erfinv)
__ANYWARP_HOST(erfcinv)  __ANYWARP_HOST(normcdf)  __ANYWARP_HOST(normcdfinv)

__ANYWARP_INTEGER(exp10) __ANYWARP_INTEGER(j0) __ANYWARP_INTEGER(j1)
__ANYWARP_INTEGER(y0)    __ANYWARP_INTEGER(y1)

__ANYWARP_HOST_SINCOSPI(double, sincospi)
__ANYWARP_HOST_SINCOSPI(float, sincospi)
__ANYWARP_HOST_SINCOSPI(float, sincospif)

template <class = void>
inline void sincos(float __x, float* __sine, float* __cosine) { sincosf(__x, __sine, __cosine); }
// clang-format on
