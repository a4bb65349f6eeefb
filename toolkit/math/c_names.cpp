// The C library's names, which __builtin_expf and its kind call under -fmath-errno.
#include "common.h"

// Each shape is a macro of (type, C name, libdevice's name).
#define UNARY(T, name, source) \
  INLINE T name(T x) { return source(x); }
#define BINARY(T, name, source) \
  INLINE T name(T x, T y) { return source(x, y); }
#define TERNARY(T, name, source) \
  INLINE T name(T x, T y, T z) { return source(x, y, z); }
#define WITH_INT(T, name, source) \
  INLINE T name(T x, int n) { return source(x, n); }
#define WITH_LONG(T, name, source) \
  INLINE T name(T x, long n) { return source(x, n < -9999 ? -9999 : n > 9999 ? 9999 : int(n)); }
#define TO_INT(T, name, source) \
  INLINE int name(T x) { return source(x); }
#define TO_LONG(T, name, source) \
  INLINE long name(T x) { return source(x); }
#define TO_LONG_LONG(T, name, source) \
  INLINE long long name(T x) { return source(x); }
#define WITH_QUOTIENT(T, name, source) \
  INLINE T name(T x, T y, int* quotient) { return source(x, y, quotient); }
#define SINE_AND_COSINE(T, name, source) \
  INLINE void name(T x, T* sine, T* cosine) { source(x, sine, cosine); }

#define RENAMED(shape, name, source) \
  shape(float, name##f, __nv_##source##f) shape(double, name, __nv_##source)
#define BOTH(shape, name) RENAMED(shape, name, name)

BOTH(UNARY, acos)
BOTH(UNARY, acosh)
BOTH(UNARY, asin)
BOTH(UNARY, asinh)
BOTH(UNARY, atan)
BOTH(UNARY, atanh)
BOTH(UNARY, cbrt)
BOTH(UNARY, cos)
BOTH(UNARY, cosh)
BOTH(UNARY, erf)
BOTH(UNARY, erfc)
BOTH(UNARY, exp)
BOTH(UNARY, exp10)
BOTH(UNARY, exp2)
BOTH(UNARY, expm1)
BOTH(UNARY, lgamma)
BOTH(UNARY, log)
BOTH(UNARY, log10)
BOTH(UNARY, log1p)
BOTH(UNARY, log2)
BOTH(UNARY, logb)
BOTH(UNARY, sin)
BOTH(UNARY, sinh)
BOTH(UNARY, sqrt)
BOTH(UNARY, tan)
BOTH(UNARY, tanh)
BOTH(UNARY, tgamma)
BOTH(BINARY, atan2)
BOTH(BINARY, fdim)
BOTH(BINARY, fmod)
BOTH(BINARY, hypot)
BOTH(BINARY, nextafter)
BOTH(BINARY, pow)
BOTH(BINARY, remainder)
BOTH(TERNARY, fma)
BOTH(WITH_INT, ldexp)
BOTH(WITH_INT, scalbn)
RENAMED(WITH_LONG, scalbln, scalbn)
BOTH(TO_INT, ilogb)
BOTH(TO_LONG_LONG, llrint)
BOTH(TO_LONG_LONG, llround)
RENAMED(TO_LONG, lrint, llrint)
RENAMED(TO_LONG, lround, llround)
BOTH(WITH_QUOTIENT, remquo)
BOTH(SINE_AND_COSINE, sincos)
BOTH(SINE_AND_COSINE, sincospi)
