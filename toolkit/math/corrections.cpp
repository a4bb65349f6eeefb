// Repairs where the sweep finds OCML outside CUDA's bounds or special values.
#include "common.h"

#define OCML(name)                                              \
  extern "C" float __ocml_##name##_f32(float);                  \
  extern "C" double __ocml_##name##_f64(double);                \
  inline float name(float x) { return __ocml_##name##_f32(x); } \
  inline double name(double x) { return __ocml_##name##_f64(x); }

#define CORRECTED(name, body)                                         \
  extern "C" float __corrected_##name##_f32(float x) { return body; } \
  extern "C" double __corrected_##name##_f64(double x) { return body; }

namespace anywarp::math {
namespace ocml {
OCML(cospi)
OCML(erfcx)
OCML(erfinv)
OCML(expm1)
OCML(i1)
OCML(j1)
OCML(log1p)
OCML(ncdfinv)
OCML(sinpi)
OCML(tgamma)
}  // namespace ocml

namespace {

template <class T>
T sign_zero(T value, T sign) {
  return value == 0 ? with_sign(value, sign) : value;
}

template <class T>
T next_after(T x, T y) {
  if (x != x || y != y) return kNan;
  if (x == y) return y;
  if (x == 0) return with_sign(from_bits(typename Format<T>::Bits{1}), y);
  return from_bits((x < y) == (x > 0) ? bits_of(x) + 1 : bits_of(x) - 1);
}

/// OCML's doubles are off by 2 ulp. This keeps the rounding errors of the sum of squares, and
/// takes a Newton step with them.
template <int kCount>
double inverse_length(const double (&values)[kCount]) {
  double largest = 0;
  for (const double value : values) largest = __builtin_fmax(largest, magnitude(value));
  const int n = clamp(split(largest).second, -1022, 1022);
  double sum = 0;
  double error = 0;
  for (const double value : values) {
    const double scaled = multiply(value, power_of_two<double>(-n));
    const double square = multiply(scaled, scaled);
    const double next = sum + square;
    const double added = next - sum;
    error += (sum - (next - added)) + (square - added) + fused(scaled, scaled, -square);
    sum = next;
  }
  const double guess = __nvvm_rsqrt_approx_d(sum);
  const double square = multiply(guess, guess);
  const double residual =
      fused(-error, square, fused(-sum, fused(guess, guess, -square), fused(-sum, square, 1.0)));
  const double refined = sum == 0 ? guess : fused(guess / 2, residual, guess);
  return is_finite(largest) ? scale(refined, -n) : 0;
}

}  // namespace

// The signs of zeros.
CORRECTED(cospi, ocml::cospi(x) + 0)
CORRECTED(j1, sign_zero(ocml::j1(x), x))
CORRECTED(ncdfinv, ocml::ncdfinv(x) + 0)
CORRECTED(sinpi, sign_zero(ocml::sinpi(x), x))

// OCML's double gives NaN for a negative argument.
CORRECTED(i1, with_sign(ocml::i1(magnitude(x)), x))

extern "C" {

float __ocml_sincospi_f32(float, float*);
double __ocml_sincospi_f64(double, double*);

float __corrected_sincospi_f32(float x, float* cosine) {
  const float sine = __ocml_sincospi_f32(x, cosine);
  *cosine += 0;
  return sign_zero(sine, x);
}

double __corrected_sincospi_f64(double x, double* cosine) {
  const double sine = __ocml_sincospi_f64(x, cosine);
  *cosine += 0;
  return sign_zero(sine, x);
}

double __corrected_rhypot_f64(double x, double y) { return inverse_length({x, y}); }
double __corrected_rlen3_f64(double x, double y, double z) { return inverse_length({x, y, z}); }
double __corrected_rlen4_f64(double x, double y, double z, double w) {
  return inverse_length({x, y, z, w});
}

float __corrected_nextafter_f32(float x, float y) { return next_after(x, y); }
double __corrected_nextafter_f64(double x, double y) { return next_after(x, y); }

double __corrected_log1p_f64(double x) { return sign_zero(ocml::log1p(x), x); }
float __corrected_expm1_f32(float x) { return sign_zero(ocml::expm1(x), x); }

// OCML's double is off by 2 ulp just above log(2)/2, where Taylor's series does better.
double __corrected_expm1_f64(double x) {
  if (!(x > 0.34 && x < 0.41)) return sign_zero(ocml::expm1(x), x);
  double sum = 1;
#pragma unroll
  for (int k = 15; k > 2; --k) sum = fused(x * (1.0 / k), sum, 1.0);
  return fused(x * sum, x / 2, x);
}

// An underflow is negative where floor(x) is odd.
double __corrected_tgamma_f64(double x) {
  return sign_zero(ocml::tgamma(x), fused(-2.0, __builtin_floor(x / 2), x) < 1 ? 1.0 : -1.0);
}

// OCML's float gives up below -31.
float __corrected_tgamma_f32(float x) { return static_cast<float>(__corrected_tgamma_f64(x)); }

// OCML's float is off by 3 ulp.
float __corrected_erfinv_f32(float x) { return static_cast<float>(ocml::erfinv(double{x})); }

// OCML's asymptotic series is a term or two short.
double __corrected_erfcx_f64(double x) {
  if (!(x > 27)) return ocml::erfcx(x);
  constexpr double kInverseRootPi = 0x1.20dd750429b6dp-1;
  const double step = 1 / (x * x);
  double sum = 1;
#pragma unroll
  for (int k = 7; k > 0; --k) sum = fused((0.5 - k) * step, sum, 1.0);
  return kInverseRootPi * sum / x;
}

}  // extern "C"
}  // namespace anywarp::math
