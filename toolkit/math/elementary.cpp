// Rounding, classification and the other functions of a few instructions.
#include "common.h"

namespace anywarp::math {
namespace {

template <class T>
T round_half_away(T x) {
  const T below_half = from_bits(bits_of(T{0.5}) - 1);
  return __builtin_elementwise_trunc(add(x, with_sign(below_half, x)));
}

template <class T>
T whole_and_fraction(T x, T* whole) {
  *whole = __builtin_elementwise_trunc(x);
  return with_sign(magnitude(x) == kInfinity ? 0 : add(flush(x), -*whole), x);
}

template <class T>
T fraction_and_exponent(T x, int* exponent) {
  const Pair<T, int> parts = split(flush(x));
  *exponent = parts.second;
  return parts.first;
}

template <class T>
int exponent_of(T x) {
  if (x == 0 || x != x) return -__INT_MAX__ - 1;
  return is_finite(x) ? split(x).second - 1 : __INT_MAX__;
}

/// The quiet NaN whose payload is the C integer in `tag`, or zero if it is anything else.
template <class T>
T tagged_nan(const signed char* tag) {
  using Bits = typename Format<T>::Bits;
  const bool is_hexadecimal = tag[0] == '0' && (tag[1] | ' ') == 'x';
  const int radix = is_hexadecimal ? 16 : tag[0] == '0' ? 8 : 10;
  Bits payload = 0;
  for (tag += is_hexadecimal ? 2 : 0; *tag != 0; ++tag) {
    const int letter = (*tag | ' ') - 'a';
    const int digit = *tag >= '0' && *tag <= '9' ? *tag - '0' : letter >= 0 ? letter + 10 : radix;
    if (digit >= radix) return kNan;
    payload = payload * radix + digit;
  }
  return from_bits(bits_of(T{kNan}) | (payload & ((Bits{1} << Format<T>::kFractionBits) - 1)));
}

}  // namespace

#define FOR_TYPE(T, f)                                                                      \
  INLINE T __nv_fabs##f(T x) { return magnitude(x); }                                       \
  INLINE T __nv_copysign##f(T x, T y) { return with_sign(x, y); }                           \
  INLINE T __nv_fmin##f(T x, T y) { return __builtin_fmin##f(x, y); }                       \
  INLINE T __nv_fmax##f(T x, T y) { return __builtin_fmax##f(x, y); }                       \
  INLINE T __nv_fdim##f(T x, T y) { return x <= y ? 0 : flush(add(x, -y)); }                \
  INLINE T __nv_fma##f(T x, T y, T z) { return fused(x, y, z); }                            \
  INLINE T __nv_sqrt##f(T x) { return __builtin_elementwise_sqrt(x); }                      \
  INLINE T __nv_ceil##f(T x) { return __builtin_elementwise_ceil(x); }                      \
  INLINE T __nv_floor##f(T x) { return __builtin_elementwise_floor(x); }                    \
  INLINE T __nv_trunc##f(T x) { return __builtin_elementwise_trunc(x); }                    \
  INLINE T __nv_rint##f(T x) { return __builtin_elementwise_rint(x); }                      \
  INLINE T __nv_nearbyint##f(T x) { return __builtin_elementwise_rint(x); }                 \
  INLINE T __nv_round##f(T x) { return round_half_away(x); }                                \
  INLINE long long __nv_llrint##f(T x) { return __nv_##T##2ll_rn(x); }                      \
  INLINE long long __nv_llround##f(T x) { return __nv_##T##2ll_rz(round_half_away(x)); }    \
  INLINE T __nv_modf##f(T x, T* whole) { return whole_and_fraction(x, whole); }             \
  INLINE T __nv_frexp##f(T x, int* exponent) { return fraction_and_exponent(x, exponent); } \
  INLINE T __nv_ldexp##f(T x, int n) { return flush(scale(flush(x), n)); }                  \
  INLINE T __nv_scalbn##f(T x, int n) { return __nv_ldexp##f(x, n); }                       \
  INLINE int __nv_ilogb##f(T x) { return exponent_of(x); }                                  \
  INLINE T __nv_nan##f(const signed char* tag) { return tagged_nan<T>(tag); }

FOR_TYPE(float, f)
FOR_TYPE(double, )

INLINE float __nv_exp2f(float x) {
  return BY_FTZ(__nvvm_ex2_approx_ftz_f(x), __nvvm_ex2_approx_f(x));
}
INLINE float __nv_rsqrtf(float x) {
  return BY_FTZ(__nvvm_rsqrt_approx_ftz_f(x), __nvvm_rsqrt_approx_f(x));
}
INLINE double __nv_rsqrt(double x) { return __nvvm_rsqrt_approx_d(x); }

INLINE int __nv_isnanf(float x) { return x != x; }
INLINE int __nv_isnand(double x) { return x != x; }
INLINE int __nv_isinff(float x) { return magnitude(x) == kInfinity; }
INLINE int __nv_isinfd(double x) { return magnitude(x) == kInfinity; }
INLINE int __nv_finitef(float x) { return is_finite(x); }
INLINE int __nv_isfinited(double x) { return is_finite(x); }
INLINE int __nv_signbitf(float x) { return static_cast<int>(bits_of(x) >> 31); }
INLINE int __nv_signbitd(double x) { return static_cast<int>(bits_of(x) >> 63); }

}  // namespace anywarp::math
