// The functions that sweep.cu measures, with their references and the bounds from the
// "Mathematical Functions" appendix of the CUDA C++ Programming Guide, version 13.0.
#pragma once

#include <functional>
#include <string>
#include "harness.h"
#include "references.h"

/// How many representable numbers lie from `got` to the rounded `want`. A NaN, an infinity or a
/// zero that is exact must be met exactly.
template <class T>
double ulps(T got, Real want) {
  const T rounded = static_cast<T>(want);
  if (got != got || want != want || want == 0 || std::isinf(want)) {
    return identical(got, rounded) ? 0 : HUGE_VAL;
  }
  const auto rank = [](T x) { return copysignl(reinterpret<BitsOf<T>>(std::fabs(x)), x); };
  return fabsl(rank(got) - rank(rounded));
}

template <class T>
double absolute(T got, Real want) {
  if (identical(got, static_cast<T>(want))) return 0;
  return std::isfinite(got - want) ? fabsl(got - want) : HUGE_VAL;
}

template <class T>
struct Case {
  std::string name;
  double bound;
  Focus focus;
  std::function<std::vector<T>(const std::vector<Arguments<T>>&)> evaluate;
  double (*error)(const Arguments<T>&, T got);
};

/// C leaves the conversion of any other value open.
inline bool fits_integer(Real x) { return fabsl(x) < 0x1p62L; }

__device__ inline float norm_of(int n, const float* values) { return normf(n, values); }
__device__ inline double norm_of(int n, const double* values) { return norm(n, values); }
__device__ inline float rnorm_of(int n, const float* values) { return rnormf(n, values); }
__device__ inline double rnorm_of(int n, const double* values) { return rnorm(n, values); }

#define BRACED(...) {__VA_ARGS__}
#define UNPACK(Type)                                              \
  [[maybe_unused]] const Type x = a.x, y = a.y, z = a.z, w = a.w; \
  [[maybe_unused]] const int n = a.n

// `expression` runs on the device in T. `error` runs on the host in Real, and judges `got`.
#define MEASURE(name, float_bound, double_bound, focus, expression, error)           \
  cases.push_back({name, static_cast<double>(kIsFloat ? float_bound : double_bound), \
                   Focus BRACED focus,                                               \
                   [](const std::vector<Arguments<T>>& all) {                        \
                     return on_device<T>(all, [] __device__(Arguments<T> a) -> T {   \
                       UNPACK(T);                                                    \
                       [[maybe_unused]] T first, second;                             \
                       [[maybe_unused]] int integer;                                 \
                       return expression;                                            \
                     });                                                             \
                   },                                                                \
                   [](const Arguments<T>& a, T got) -> double {                      \
                     UNPACK(Real);                                                   \
                     [[maybe_unused]] Real whole;                                    \
                     [[maybe_unused]] int integer;                                   \
                     return error;                                                   \
                   }})
#define CALL(name, ...) (kIsFloat ? T(name##f(__VA_ARGS__)) : T(name(__VA_ARGS__)))
#define UNARY(name, float_bound, double_bound, focus, want) \
  MEASURE(#name, float_bound, double_bound, focus, CALL(name, x), ulps(got, want))
#define BINARY(name, float_bound, double_bound, focus, want) \
  MEASURE(#name, float_bound, double_bound, focus, CALL(name, x, y), ulps(got, want))
#define BESSEL(name)                                                             \
  MEASURE(#name ", abs(x) < 8", 9, 7, (-8, 8), CALL(name, x),                    \
          fabsl(x) >= 8 ? 0 : ulps(got, reference::name(x)));                    \
  MEASURE(#name ", elsewhere, absolute", 2.2e-6, 5e-12, (8, 100), CALL(name, x), \
          fabsl(x) >= 8 ? absolute(got, name##l(x)) : 0)

// clang-format off
template <class T>
void add_standard_functions(std::vector<Case<T>>& cases) {
  namespace host = __anywarp_host;
  constexpr bool kIsFloat = std::is_same_v<T, float>;
  constexpr double kLog = kIsFloat ? 105 : 750;
  constexpr double kLog2 = kIsFloat ? 152 : 1080;
  constexpr double kTail = kIsFloat ? 11 : 28;
  constexpr int kShift = kIsFloat ? 300 : 2200;

  UNARY(sqrt, 0, 0, (0, 10), std::sqrt(a.x));
  UNARY(rsqrt, 2, 1, (0, 10), host::__rsqrt(x));
  UNARY(cbrt, 1, 1, (), cbrtl(x));
  UNARY(rcbrt, 1, 1, (), host::__rcbrt(x));
  BINARY(hypot, 3, 2, (), hypotl(x, y));
  BINARY(rhypot, 2, 1, (), 1 / hypotl(x, y));
  MEASURE("norm3d", 3, 2, (), CALL(norm3d, x, y, z), ulps(got, reference::length(x, y, z, 0)));
  MEASURE("rnorm3d", 2, 1, (), CALL(rnorm3d, x, y, z), ulps(got, 1 / reference::length(x, y, z, 0)));
  MEASURE("norm4d", 3, 2, (), CALL(norm4d, x, y, z, w), ulps(got, reference::length(x, y, z, w)));
  MEASURE("rnorm4d", 2, 1, (), CALL(rnorm4d, x, y, z, w), ulps(got, 1 / reference::length(x, y, z, w)));

  UNARY(exp, 2, 1, (-kLog, kLog), expl(x));
  UNARY(exp2, 2, 1, (-kLog2, kLog2), exp2l(x));
  UNARY(exp10, 2, 1, (-kLog / M_LN10, kLog / M_LN10), exp10l(x));
  UNARY(expm1, 1, 1, (-40, kLog), expm1l(x));
  UNARY(log, 1, 1, (0.25, 3), logl(x));
  UNARY(log2, 1, 1, (0.25, 3), log2l(x));
  UNARY(log10, 2, 1, (0.25, 3), log10l(x));
  UNARY(log1p, 1, 1, (-1, 2), log1pl(x));
  // Such a y is even, which the x87 powl misses at -2^63.
  BINARY(pow, 4, 2, (0, 2, kLog2), powl(fabsl(y) > 0x1p60 ? fabsl(x) : x, y));

  UNARY(sin, 2, 2, (), sinl(x));
  UNARY(cos, 2, 2, (), cosl(x));
  UNARY(tan, 4, 2, (), tanl(x));
  UNARY(sinpi, 1, 2, (), host::__sinpi(x));
  UNARY(cospi, 1, 2, (), host::__cospi(x));
  MEASURE("sincos", 2, 2, (-10, 10, 0, 0, 1), (sincos(x, &first, &second), n ? first : second),
          ulps(got, n ? sinl(x) : cosl(x)));
  MEASURE("sincospi", 1, 2, (-10, 10, 0, 0, 1), (sincospi(x, &first, &second), n ? first : second),
          ulps(got, n ? host::__sinpi(x) : host::__cospi(x)));
  UNARY(asin, 2, 2, (-1, 1), asinl(x));
  UNARY(acos, 2, 2, (-1, 1), acosl(x));
  UNARY(atan, 2, 2, (), atanl(x));
  BINARY(atan2, 3, 2, (), atan2l(x, y));
  UNARY(sinh, 3, 2, (-kLog, kLog), sinhl(x));
  UNARY(cosh, 2, 1, (-kLog, kLog), coshl(x));
  UNARY(tanh, 2, 1, (-2, 2), tanhl(x));
  UNARY(asinh, 3, 3, (), asinhl(x));
  UNARY(acosh, 4, 3, (1, 10), acoshl(x));
  UNARY(atanh, 3, 2, (-1, 1), atanhl(x));

  UNARY(erf, 2, 2, (-4, 4), erfl(x));
  UNARY(erfc, 4, 5, (-2, kTail), erfcl(x));
  UNARY(erfinv, 2, 5, (-1, 1), host::__erfinv(x));
  UNARY(erfcinv, 4, 6, (0, 2), host::__erfcinv(x));
  UNARY(erfcx, 4, 4, (-kTail, 60), host::__erfcx(x));
  UNARY(normcdf, 5, 5, (-kTail * M_SQRT2, 9), host::__normcdf(x));
  UNARY(normcdfinv, 5, 8, (0, 1), host::__normcdfinv(x));
  MEASURE("lgamma, away from its negative zeros", 6, 4, (-30, 30), CALL(lgamma, x),
          x > (kIsFloat ? -10.001 : -23.0001) && x < (kIsFloat ? -2.264 : -2.2637)
              ? 0 : ulps(got, lgammal_r(x, &integer)));
  UNARY(tgamma, 5, 10, (kIsFloat ? -45 : -190, kIsFloat ? 36 : 175), tgammal(x));

  BESSEL(j0);
  BESSEL(j1);
  BESSEL(y0);
  BESSEL(y1);
  MEASURE("jn, n <= 128, absolute", 2.2e-6, 5e-12, (-300, 300, 0, 0, 128), CALL(jn, n, x),
          absolute(got, jnl(n, x)));
  MEASURE("yn, x > 1.5n, absolute", 2.2e-6, 5e-12, (0, 300, 0, 1, 128), CALL(yn, n, x),
          x > 1.5 * n ? absolute(got, ynl(n, x)) : 0);
  MEASURE("yn, x < n, as a share of 2 + 2.5n", 1, 1, (0, 128, 0, 1, 128), CALL(yn, n, x),
          x >= n ? 0 : ulps(got, ynl(n, x)) / ceil(2 + 2.5 * n));
  UNARY(cyl_bessel_i0, 6, 6, (-kLog, kLog), reference::bessel_i(0, x));
  UNARY(cyl_bessel_i1, 6, 6, (-kLog, kLog), reference::bessel_i(1, x));

  MEASURE("fma", 0, 0, (), CALL(fma, x, y, z), ulps(got, std::fma(a.x, a.y, a.z)));
  BINARY(fmod, 0, 0, (), fmodl(x, y));
  BINARY(remainder, 0, 0, (), remainderl(x, y));
  MEASURE("remquo", 0, 0, (-100, 100, 3, 0, 1),
          (first = CALL(remquo, x, y, &integer), n || first != first ? first : integer % 8),
          ulps(got, (whole = remquol(x, y, &integer), n || whole != whole ? whole : integer % 8)));
  MEASURE("modf", 0, 0, (-10, 10, 0, 0, 1), (second = modf(x, &first), n ? first : second),
          ulps(got, n ? truncl(x) : modfl(x, &whole)));
  MEASURE("frexp", 0, 0, (-10, 10, 0, 0, 1), (first = CALL(frexp, x, &integer), n ? first : integer),
          ulps(got, (whole = frexpl(x, &integer), n ? whole : integer)));
  MEASURE("ldexp", 0, 0, (-10, 10, 0, -kShift, kShift), CALL(ldexp, x, n), ulps(got, ldexpl(x, n)));
  MEASURE("scalbn", 0, 0, (-10, 10, 0, -60, 60), CALL(scalbn, x, n), ulps(got, ldexpl(x, n)));
  MEASURE("scalbln", 0, 0, (-10, 10, 0, -9, 9), CALL(scalbln, x, n * (1L << 30) + 5),
          ulps(got, scalblnl(x, n * (1L << 30) + 5)));
  UNARY(logb, 0, 0, (), logbl(x));
  UNARY(ilogb, 0, 0, (), x != x ? INT32_MIN : ilogbl(x));
  BINARY(fdim, 0, 0, (), std::fdim(a.x, a.y));
  BINARY(nextafter, 0, 0, (), std::nextafter(a.x, a.y));
  BINARY(copysign, 0, 0, (), copysignl(x, y));
  BINARY(fmin, 0, 0, (), x == y && std::signbit(x) ? x : x == y ? y : fminl(x, y));
  BINARY(fmax, 0, 0, (), x == y && std::signbit(x) ? y : x == y ? x : fmaxl(x, y));
  UNARY(fabs, 0, 0, (), fabsl(x));
  UNARY(trunc, 0, 0, (), truncl(x));
  UNARY(round, 0, 0, (), roundl(x));
  UNARY(rint, 0, 0, (), rintl(x));
  UNARY(nearbyint, 0, 0, (), rintl(x));
  UNARY(ceil, 0, 0, (), ceill(x));
  UNARY(floor, 0, 0, (), floorl(x));
  UNARY(lrint, 0, 0, (), fits_integer(x) ? Real(lrintl(x)) : got);
  UNARY(llrint, 0, 0, (), fits_integer(x) ? Real(lrintl(x)) : got);
  UNARY(lround, 0, 0, (), fits_integer(x) ? Real(lroundl(x)) : got);
  UNARY(llround, 0, 0, (), fits_integer(x) ? Real(lroundl(x)) : got);

  // CUDA states no bound for these, so the bounds are anywarp's own.
  MEASURE("pow, abs(y) <= 64 *", 3, 2, (0, 4, 64), CALL(pow, x, y),
          fabsl(y) <= 64 ? ulps(got, powl(x, y)) : 0);
  MEASURE("__builtin_powi *", 4, 2, (-2, 2, 0, -150, 150), CALL(__builtin_powi, x, n),
          ulps(got, powl(x, n)));
  MEASURE("pow(x, 3) *", 2, 2, (), CALL(pow, x, 3), ulps(got, powl(x, 3)));
  MEASURE("norm of 4 *", 2, 2, (), (norm_of(4, &a.x)), ulps(got, reference::length(x, y, z, w)));
  MEASURE("rnorm of 4 *", 3, 3, (), (rnorm_of(4, &a.x)), ulps(got, 1 / reference::length(x, y, z, w)));
  MEASURE("lgamma, -24 < x < -2, absolute *", 2e-5, 4e-14, (-24, -2), CALL(lgamma, x),
          x > -24 && x < -2 ? absolute(got, lgammal_r(x, &integer)) : 0);
}

inline void add_fast_intrinsics(std::vector<Case<float>>& cases) {
  using T = float;
  constexpr bool kIsFloat = true;
#define FAST(name, bound, focus, expression, error) MEASURE(name, bound, 0, focus, expression, error)
#define FAST_LOG(name, absolute_bound, ulp_bound)                                             \
  FAST("__" #name "f, 0.5 <= x <= 2, absolute", absolute_bound, (0.5, 2), __##name##f(x),     \
       x >= 0.5 && x <= 2 ? absolute(got, name##l(x)) : 0);                                   \
  FAST("__" #name "f, elsewhere", ulp_bound, (0, 10), __##name##f(x),                         \
       x >= 0.5 && x <= 2 ? 0 : ulps(got, name##l(x)))

  FAST("__fdividef", 2, (), __fdividef(x, y),
       fabsl(y) >= 0x1p-126 && fabsl(y) <= 0x1p126 ? ulps(got, x / y) : 0);
  FAST("__expf, beyond 1.173 abs(x)", 2, (-105, 105), __expf(x),
       ulps(got, expl(x)) - floorl(fminl(fabsl(1.173 * x), 200)));
  FAST("__exp10f, beyond 2.97 abs(x)", 2, (-46, 46), __exp10f(x),
       ulps(got, exp10l(x)) - floorl(fminl(fabsl(2.97 * x), 200)));
  FAST_LOG(log, exp2(-21.41), 3);
  FAST_LOG(log2, exp2(-22), 2);
  // CUDA states 2^-24, which a GPU's lg2 just misses.
  FAST_LOG(log10, 7e-8, 3);
  FAST("__sinf, abs(x) <= pi, absolute", exp2(-21.41), (-M_PI, M_PI), __sinf(x),
       fabsl(x) <= M_PI ? absolute(got, sinl(x)) : 0);
  FAST("__cosf, abs(x) <= pi, absolute", exp2(-21.19), (-M_PI, M_PI), __cosf(x),
       fabsl(x) <= M_PI ? absolute(got, cosl(x)) : 0);
  FAST("__sincosf, abs(x) <= pi, absolute", exp2(-21.19), (-M_PI, M_PI, 0, 0, 1),
       (__sincosf(x, &first, &second), n ? first : second),
       fabsl(x) <= M_PI ? absolute(got, n ? sinl(x) : cosl(x)) : 0);
  FAST("__tanhf, relative", exp2(-11), (-4, 4), __tanhf(x),
       absolute(got, tanhl(x)) / fmaxl(fabsl(tanhl(x)), 0x1p-149));
  FAST("__tanf, abs(x) <= 1, absolute *", 2e-6, (-1, 1), __tanf(x),
       fabsl(x) <= 1 ? absolute(got, tanl(x)) : 0);
  FAST("__powf, 0 < x < 10, abs(y) < 4 *", 400, (0, 10, 4), __powf(x, y),
       x > 0 && x < 10 && fabsl(y) < 4 ? ulps(got, powl(x, y)) : 0);
}
// clang-format on
