// The functions that OCML computes, under libdevice's names.
#include "common.h"

// Each shape is a macro of (type, exported name, OCML's name).
#define UNARY(T, name, source) \
  extern "C" T source(T);      \
  CALLED T name(T x) { return flush(source(flush(x))); }

#define BINARY(T, name, source) \
  extern "C" T source(T, T);    \
  CALLED T name(T x, T y) { return flush(source(flush(x), flush(y))); }

#define TERNARY(T, name, source) \
  extern "C" T source(T, T, T);  \
  CALLED T name(T x, T y, T z) { return flush(source(flush(x), flush(y), flush(z))); }

#define QUATERNARY(T, name, source)                               \
  extern "C" T source(T, T, T, T);                                \
  CALLED T name(T x, T y, T z, T w) {                             \
    return flush(source(flush(x), flush(y), flush(z), flush(w))); \
  }

#define WITH_INTEGER(T, name, source) \
  extern "C" T source(T, int);        \
  CALLED T name(T x, int n) { return flush(source(flush(x), n)); }

// The called part takes no pointer, so that the caller's variables stay in registers.
#define SINE_AND_COSINE(T, name, source)      \
  extern "C" T source(T, T*);                 \
  CALLED Pair<T> name##_pair(T x) {           \
    T cosine;                                 \
    const T sine = source(flush(x), &cosine); \
    return {flush(sine), cosine};             \
  }                                           \
  INLINE void name(T x, T* sine, T* cosine) { \
    const Pair<T> both = name##_pair(x);      \
    *sine = both.first;                       \
    *cosine = both.second;                    \
  }

#define WITH_QUOTIENT(T, name, source)                    \
  extern "C" T source(T, T, int*);                        \
  CALLED Pair<T, int> name##_pair(T x, T y) {             \
    int quotient;                                         \
    const T rest = source(flush(x), flush(y), &quotient); \
    return {flush(rest), quotient};                       \
  }                                                       \
  INLINE T name(T x, T y, int* quotient) {                \
    const Pair<T, int> both = name##_pair(x, y);          \
    *quotient = both.second;                              \
    return both.first;                                    \
  }

#define FLOAT(shape, name, source) shape(float, __nv_##name##f, __ocml_##source##_f32)
#define DOUBLE(shape, name, source) shape(double, __nv_##name, __ocml_##source##_f64)
#define RENAMED(shape, name, source) FLOAT(shape, name, source) DOUBLE(shape, name, source)
#define BOTH(shape, name) RENAMED(shape, name, name)

namespace anywarp::math {

BOTH(UNARY, acos)
BOTH(UNARY, acosh)
BOTH(UNARY, asin)
BOTH(UNARY, asinh)
BOTH(UNARY, atan)
BOTH(UNARY, atanh)
BOTH(UNARY, cbrt)
BOTH(UNARY, cos)
BOTH(UNARY, cosh)
BOTH(UNARY, cospi)
BOTH(UNARY, erf)
BOTH(UNARY, erfc)
BOTH(UNARY, erfcinv)
BOTH(UNARY, erfcx)
BOTH(UNARY, erfinv)
BOTH(UNARY, exp)
BOTH(UNARY, exp10)
DOUBLE(UNARY, exp2, exp2)
BOTH(UNARY, expm1)
BOTH(UNARY, j0)
BOTH(UNARY, j1)
BOTH(UNARY, lgamma)
BOTH(UNARY, log)
BOTH(UNARY, log10)
BOTH(UNARY, log1p)
BOTH(UNARY, log2)
BOTH(UNARY, logb)
BOTH(UNARY, rcbrt)
BOTH(UNARY, sin)
BOTH(UNARY, sinh)
BOTH(UNARY, sinpi)
BOTH(UNARY, tan)
BOTH(UNARY, tanh)
BOTH(UNARY, tgamma)
BOTH(UNARY, y0)
BOTH(UNARY, y1)
RENAMED(UNARY, cyl_bessel_i0, i0)
RENAMED(UNARY, cyl_bessel_i1, i1)
RENAMED(UNARY, normcdf, ncdf)
RENAMED(UNARY, normcdfinv, ncdfinv)
BOTH(BINARY, atan2)
BOTH(BINARY, fmod)
BOTH(BINARY, hypot)
BOTH(BINARY, nextafter)
BOTH(BINARY, pow)
BOTH(BINARY, remainder)
BOTH(BINARY, rhypot)
RENAMED(TERNARY, norm3d, len3)
RENAMED(TERNARY, rnorm3d, rlen3)
RENAMED(QUATERNARY, norm4d, len4)
RENAMED(QUATERNARY, rnorm4d, rlen4)
RENAMED(WITH_INTEGER, powi, pown)
BOTH(SINE_AND_COSINE, sincos)
BOTH(SINE_AND_COSINE, sincospi)
BOTH(WITH_QUOTIENT, remquo)

}  // namespace anywarp::math
