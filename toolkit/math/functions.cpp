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

// An origin is ocml_NAME, or corrected_NAME for one in corrections.cpp.
#define FLOAT(shape, name, origin) shape(float, __nv_##name##f, __##origin##_f32)
#define DOUBLE(shape, name, origin) shape(double, __nv_##name, __##origin##_f64)
#define RENAMED(shape, name, origin) FLOAT(shape, name, origin) DOUBLE(shape, name, origin)
#define BOTH(shape, name) RENAMED(shape, name, ocml_##name)
#define CORRECTED(shape, name) RENAMED(shape, name, corrected_##name)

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
CORRECTED(UNARY, cospi)
BOTH(UNARY, erf)
BOTH(UNARY, erfc)
BOTH(UNARY, erfcinv)
FLOAT(UNARY, erfcx, ocml_erfcx)
DOUBLE(UNARY, erfcx, corrected_erfcx)
FLOAT(UNARY, erfinv, corrected_erfinv)
DOUBLE(UNARY, erfinv, ocml_erfinv)
BOTH(UNARY, exp)
BOTH(UNARY, exp10)
DOUBLE(UNARY, exp2, ocml_exp2)
CORRECTED(UNARY, expm1)
BOTH(UNARY, j0)
CORRECTED(UNARY, j1)
BOTH(UNARY, lgamma)
BOTH(UNARY, log)
BOTH(UNARY, log10)
CORRECTED(UNARY, log1p)
BOTH(UNARY, log2)
BOTH(UNARY, logb)
BOTH(UNARY, rcbrt)
BOTH(UNARY, sin)
BOTH(UNARY, sinh)
CORRECTED(UNARY, sinpi)
BOTH(UNARY, tan)
BOTH(UNARY, tanh)
CORRECTED(UNARY, tgamma)
BOTH(UNARY, y0)
BOTH(UNARY, y1)
RENAMED(UNARY, cyl_bessel_i0, ocml_i0)
RENAMED(UNARY, cyl_bessel_i1, corrected_i1)
RENAMED(UNARY, normcdf, ocml_ncdf)
RENAMED(UNARY, normcdfinv, corrected_ncdfinv)
BOTH(BINARY, atan2)
BOTH(BINARY, fmod)
BOTH(BINARY, hypot)
CORRECTED(BINARY, nextafter)
BOTH(BINARY, pow)
BOTH(BINARY, remainder)
BOTH(BINARY, rhypot)
RENAMED(TERNARY, norm3d, ocml_len3)
RENAMED(TERNARY, rnorm3d, ocml_rlen3)
RENAMED(QUATERNARY, norm4d, ocml_len4)
RENAMED(QUATERNARY, rnorm4d, ocml_rlen4)
RENAMED(WITH_INTEGER, powi, ocml_pown)
BOTH(SINE_AND_COSINE, sincos)
CORRECTED(SINE_AND_COSINE, sincospi)
BOTH(WITH_QUOTIENT, remquo)

}  // namespace anywarp::math
