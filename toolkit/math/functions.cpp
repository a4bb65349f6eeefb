// The functions that OCML computes, under libdevice's names.
#include "common.h"

// Each shape is a macro of (INLINE or CALLED, type, exported name, source).
#define UNARY(kind, T, name, source) \
  extern "C" T source(T);            \
  kind T name(T x) { return flush(source(flush(x))); }

#define BINARY(kind, T, name, source) \
  extern "C" T source(T, T);          \
  kind T name(T x, T y) { return flush(source(flush(x), flush(y))); }

#define TERNARY(kind, T, name, source) \
  extern "C" T source(T, T, T);        \
  kind T name(T x, T y, T z) { return flush(source(flush(x), flush(y), flush(z))); }

#define QUATERNARY(kind, T, name, source) \
  extern "C" T source(T, T, T, T);        \
  kind T name(T x, T y, T z, T w) { return flush(source(flush(x), flush(y), flush(z), flush(w))); }

#define WITH_INTEGER(kind, T, name, source) \
  extern "C" T source(T, int);              \
  kind T name(T x, int n) { return flush(source(flush(x), n)); }

#define SINE_AND_COSINE(kind, T, name, source) \
  extern "C" T source(T, T*);                  \
  kind void name(T x, T* sine, T* cosine) {    \
    T second;                                  \
    *sine = flush(source(flush(x), &second));  \
    *cosine = second;                          \
  }

// The called part takes no pointer, so that the caller's variable stays in a register.
#define WITH_QUOTIENT(kind, T, name, source)              \
  extern "C" T source(T, T, int*);                        \
  kind Pair<T, int> name##_pair(T x, T y) {               \
    int quotient;                                         \
    const T rest = source(flush(x), flush(y), &quotient); \
    return {flush(rest), quotient};                       \
  }                                                       \
  INLINE T name(T x, T y, int* quotient) {                \
    const Pair<T, int> both = name##_pair(x, y);          \
    *quotient = both.second;                              \
    return both.first;                                    \
  }

// A source is ocml_NAME, hot_NAME from hot_floats.cpp or corrected_NAME from corrections.cpp.
#define EXPORT(shape, name, float_kind, float_source, double_kind, double_source) \
  shape(float_kind, float, __nv_##name##f, __##float_source##_f32)                \
      shape(double_kind, double, __nv_##name, __##double_source##_f64)

namespace anywarp::math {

// clang-format off
EXPORT(UNARY,           acos,          INLINE, ocml_acos,           CALLED, ocml_acos)
EXPORT(UNARY,           acosh,         CALLED, ocml_acosh,          CALLED, ocml_acosh)
EXPORT(UNARY,           asin,          INLINE, ocml_asin,           CALLED, ocml_asin)
EXPORT(UNARY,           asinh,         CALLED, ocml_asinh,          CALLED, ocml_asinh)
EXPORT(UNARY,           atan,          INLINE, ocml_atan,           INLINE, ocml_atan)
EXPORT(UNARY,           atanh,         CALLED, ocml_atanh,          CALLED, ocml_atanh)
EXPORT(UNARY,           cbrt,          INLINE, ocml_cbrt,           CALLED, ocml_cbrt)
EXPORT(UNARY,           cos,           INLINE, ocml_cos,            INLINE, ocml_cos)
EXPORT(UNARY,           cosh,          CALLED, ocml_cosh,           CALLED, ocml_cosh)
EXPORT(UNARY,           cospi,         INLINE, corrected_cospi,     INLINE, corrected_cospi)
EXPORT(UNARY,           cyl_bessel_i0, CALLED, ocml_i0,             CALLED, ocml_i0)
EXPORT(UNARY,           cyl_bessel_i1, CALLED, corrected_i1,        CALLED, corrected_i1)
EXPORT(UNARY,           erf,           INLINE, ocml_erf,            CALLED, ocml_erf)
EXPORT(UNARY,           erfc,          INLINE, ocml_erfc,           CALLED, ocml_erfc)
EXPORT(UNARY,           erfcinv,       CALLED, ocml_erfcinv,        CALLED, ocml_erfcinv)
EXPORT(UNARY,           erfcx,         CALLED, ocml_erfcx,          CALLED, corrected_erfcx)
EXPORT(UNARY,           erfinv,        CALLED, corrected_erfinv,    CALLED, ocml_erfinv)
EXPORT(UNARY,           exp,           INLINE, ocml_exp,            INLINE, ocml_exp)
EXPORT(UNARY,           exp10,         INLINE, ocml_exp10,          INLINE, ocml_exp10)
EXPORT(UNARY,           expm1,         INLINE, corrected_expm1,     CALLED, corrected_expm1)
EXPORT(UNARY,           j0,            CALLED, ocml_j0,             CALLED, ocml_j0)
EXPORT(UNARY,           j1,            CALLED, corrected_j1,        CALLED, corrected_j1)
EXPORT(UNARY,           lgamma,        CALLED, ocml_lgamma,         CALLED, ocml_lgamma)
EXPORT(UNARY,           log,           INLINE, ocml_log,            CALLED, ocml_log)
EXPORT(UNARY,           log10,         INLINE, ocml_log10,          CALLED, ocml_log10)
EXPORT(UNARY,           log1p,         INLINE, hot_log1p,           CALLED, corrected_log1p)
EXPORT(UNARY,           log2,          INLINE, ocml_log2,           CALLED, ocml_log2)
EXPORT(UNARY,           logb,          INLINE, ocml_logb,           INLINE, ocml_logb)
EXPORT(UNARY,           normcdf,       INLINE, ocml_ncdf,           CALLED, ocml_ncdf)
EXPORT(UNARY,           normcdfinv,    CALLED, corrected_ncdfinv,   CALLED, corrected_ncdfinv)
EXPORT(UNARY,           rcbrt,         CALLED, ocml_rcbrt,          CALLED, ocml_rcbrt)
EXPORT(UNARY,           sin,           INLINE, ocml_sin,            INLINE, ocml_sin)
EXPORT(UNARY,           sinh,          CALLED, ocml_sinh,           CALLED, ocml_sinh)
EXPORT(UNARY,           sinpi,         INLINE, corrected_sinpi,     INLINE, corrected_sinpi)
EXPORT(UNARY,           tan,           INLINE, ocml_tan,            CALLED, ocml_tan)
EXPORT(UNARY,           tanh,          INLINE, hot_tanh,            CALLED, ocml_tanh)
EXPORT(UNARY,           tgamma,        CALLED, corrected_tgamma,    CALLED, corrected_tgamma)
EXPORT(UNARY,           y0,            CALLED, ocml_y0,             CALLED, ocml_y0)
EXPORT(UNARY,           y1,            CALLED, ocml_y1,             CALLED, ocml_y1)
EXPORT(BINARY,          atan2,         INLINE, ocml_atan2,          INLINE, ocml_atan2)
EXPORT(BINARY,          fmod,          CALLED, ocml_fmod,           CALLED, ocml_fmod)
EXPORT(BINARY,          hypot,         CALLED, ocml_hypot,          CALLED, ocml_hypot)
EXPORT(BINARY,          nextafter,     INLINE, corrected_nextafter, INLINE, corrected_nextafter)
EXPORT(BINARY,          pow,           INLINE, hot_pow,             CALLED, ocml_pow)
EXPORT(BINARY,          remainder,     CALLED, ocml_remainder,      CALLED, ocml_remainder)
EXPORT(BINARY,          rhypot,        CALLED, ocml_rhypot,         CALLED, corrected_rhypot)
EXPORT(TERNARY,         norm3d,        CALLED, ocml_len3,           CALLED, ocml_len3)
EXPORT(TERNARY,         rnorm3d,       CALLED, ocml_rlen3,          CALLED, corrected_rlen3)
EXPORT(QUATERNARY,      norm4d,        CALLED, ocml_len4,           CALLED, ocml_len4)
EXPORT(QUATERNARY,      rnorm4d,       CALLED, ocml_rlen4,          CALLED, corrected_rlen4)
EXPORT(WITH_INTEGER,    powi,          CALLED, hot_pown,            CALLED, ocml_pown)
EXPORT(SINE_AND_COSINE, sincos,        INLINE, ocml_sincos,         INLINE, ocml_sincos)
EXPORT(SINE_AND_COSINE, sincospi,      INLINE, corrected_sincospi,  INLINE, corrected_sincospi)
EXPORT(WITH_QUOTIENT,   remquo,        CALLED, ocml_remquo,         CALLED, ocml_remquo)
UNARY(INLINE, double, __nv_exp2, __ocml_exp2_f64)
// clang-format on

}  // namespace anywarp::math
