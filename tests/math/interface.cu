// The math library as C++ sees it: overloads, promotion, host versions, builtins and complex
// numbers.
#include <cuComplex.h>
#include <math_constants.h>
#include <math_functions.h>
#include <complex>
#include "values.h"

#define RETURNS(T, ...) static_assert(std::is_same_v<decltype(__VA_ARGS__), T>)

// Clang's headers name this, but CUDA leaves it to programs.
__device__ double powi(double x, int n) { return pow(x, n); }

// Each overload is also called, since one that is declared but not defined would pass RETURNS.
#define UNARY(name, n)                                           \
  RETURNS(float, name(1.0F));                                    \
  RETURNS(double, name(1));                                      \
  EXPECT(near(name(opaque<float>(n)), name(opaque<double>(n)))); \
  EXPECT(name(opaque(n)) == name(opaque<double>(n)))

#define BINARY(name)                                                              \
  RETURNS(float, name(1.0F, 1.0F));                                               \
  RETURNS(double, name(1.0F, 1.0));                                               \
  RETURNS(double, name(1, 1));                                                    \
  EXPECT(near(name(opaque(5.0F), opaque(3.0F)), name(opaque(5.0), opaque(3.0)))); \
  EXPECT(name(opaque(5), opaque(3.0)) == name(opaque(5.0), opaque(3.0)))

// clang-format off
__host__ __device__ void overloads() {
  UNARY(acos, 0);     UNARY(std::acosh, 2);  UNARY(asin, 1);       UNARY(std::asinh, 2);
  UNARY(atan, 2);     UNARY(std::atanh, 0);  UNARY(cbrt, 2);       UNARY(std::ceil, 2);
  UNARY(cos, 2);      UNARY(std::cosh, 2);   UNARY(erf, 2);        UNARY(std::erfc, 2);
  UNARY(exp, 2);      UNARY(std::exp2, 2);   UNARY(expm1, 2);      UNARY(std::fabs, -2);
  UNARY(floor, 2);    UNARY(std::lgamma, 5); UNARY(log, 2);        UNARY(std::log10, 2);
  UNARY(log1p, 2);    UNARY(std::log2, 3);   UNARY(logb, 9);       UNARY(std::nearbyint, 2);
  UNARY(rint, 2);     UNARY(std::round, 2);  UNARY(sin, 2);        UNARY(std::sinh, 2);
  UNARY(sqrt, 2);     UNARY(std::tan, 2);    UNARY(tanh, 2);       UNARY(std::tgamma, 5);
  UNARY(trunc, 2);    UNARY(rsqrt, 2);       UNARY(rcbrt, 2);      UNARY(cospi, 1);
  UNARY(sinpi, 1);    UNARY(erfcx, 2);       UNARY(erfinv, 0);     UNARY(normcdf, 1);
  BINARY(atan2);      BINARY(std::copysign); BINARY(fdim);         BINARY(std::fmax);
  BINARY(fmin);       BINARY(std::fmod);     BINARY(hypot);        BINARY(std::nextafter);
  BINARY(pow);        BINARY(std::remainder);
  // clang-format on
  RETURNS(float, fma(1.0F, 1.0F, 1.0F));
  RETURNS(double, std::pow(1.0F, 2));
  RETURNS(float, abs(1.0F));
  RETURNS(long long, std::abs(1LL));
  EXPECT(abs(opaque(-3)) == 3 && labs(opaque(-3L)) == 3 && std::abs(opaque(-0.5)) == 0.5);
  EXPECT(fma(opaque(2), 3.0F, 1.0) == 7 && std::ldexp(opaque(3), 2) == 12);
  EXPECT(std::lround(opaque(2.5F)) == 3 && std::llrint(opaque(2.5F)) == 2);
  EXPECT(std::ilogb(opaque(9.0F)) == 3 && std::scalbln(opaque(3.0F), 2) == 12);
  EXPECT(pow(opaque(1.5F), 2) == 2.25 && powf(opaque(-2.0F), 3) == -8 &&
         pow(opaque(2.0), 9) == 512);
}

template <class T>
__host__ __device__ void classification() {
  const T nan = opaque<T>(CUDART_NAN), infinity = opaque<T>(CUDART_INF), one = opaque<T>(1);
  const T tiny = opaque(std::numeric_limits<T>::denorm_min());
  EXPECT(isnan(nan) && std::isnan(nan) && !isnan(infinity) && !std::isnan(1));
  EXPECT(isinf(-infinity) && std::isinf(infinity) && !isinf(nan) && !std::isinf(one));
  EXPECT(isfinite(tiny) && !std::isfinite(nan) && !isfinite(infinity));
  EXPECT(signbit(opaque<T>(CUDART_NEG_ZERO)) && !std::signbit(one));
  EXPECT(isnormal(one) && !std::isnormal(tiny) && std::fpclassify(tiny) == FP_SUBNORMAL);
  EXPECT(isunordered(one, nan) && std::isless(tiny, one) && !isgreater(nan, one));
}

__host__ __device__ void cuda_additions() {
  EXPECT(rsqrtf(opaque(4.0F)) == 0.5 && rcbrt(opaque(-8.0)) == -0.5);
  EXPECT(near(sinpi(opaque(1e15 + 0.25)), CUDART_SQRT_HALF) && cospif(opaque(7.5F)) == 0);
  EXPECT(near(erfinv(opaque(0.75)), 0.81341984759761854));
  EXPECT(near(erfcinv(opaque(1e-300)), 26.209469960516124));
  EXPECT(near(erfcxf(opaque(200.0F)), 0.0028209126572120464));
  EXPECT(near(normcdf(opaque(-3.0)), 0.0013498980316300945));
  EXPECT(near(normcdfinv(opaque(0.975)), 1.9599639845400539));
  EXPECT(isnan(erfinvf(opaque(2.0F))) && normcdfinvf(opaque(0.0F)) == -CUDART_INF_F);
  float sine, cosine;
  sincospi(opaque(0.5F), &sine, &cosine);
  EXPECT(sine == 1 && cosine == 0);
  sincos(opaque(CUDART_PIO4_F), &sine, &cosine);
  EXPECT(near(sine, CUDART_SQRT_HALF) && near(cosine, CUDART_SQRT_HALF));
  EXPECT(reinterpret<unsigned>(nanf("0x2a")) == 0x7fc0002a && isnan(nan("")));
}

__host__ __device__ void builtins() {
  const float two = opaque(2.0F);
  const double half = opaque(0.5);
  EXPECT(near(__builtin_expf(two), 7.38905609893065) && near(__builtin_log(half), -CUDART_LN2));
  EXPECT(near(__builtin_sin(half), 0.479425538604203) && __builtin_powf(two, 5) == 32);
  EXPECT(__builtin_fmodf(opaque(1e30F), 7) == 1 && __builtin_fmod(half, 0.375) == 0.125);
  EXPECT(__builtin_powi(half, opaque(-3)) == 8 && __builtin_ldexpf(two, opaque(-130)) == 0x1p-129);
  float whole;
  int exponent;
  EXPECT(__builtin_modff(two + 0.25F, &whole) == 0.25 && whole == 2);
  EXPECT(__builtin_frexp(half * 0x1p-1060, &exponent) == 0.5 && exponent == -1060);
}

__host__ __device__ void complex_numbers() {
  const std::complex<double> z(opaque(3.0), 4);
  EXPECT(z * z == std::complex<double>(-7, 24) && near((1.0 / z).imag(), -0.16));
  EXPECT(near(std::abs(z), 5) && near(std::sqrt(z).real(), 2));
  EXPECT(near(std::log(std::exp(std::complex<float>(opaque(1.0F), 2))).imag(), 2));
  const cuComplex big = make_cuComplex(opaque(3e30F), 4e30F);
  EXPECT(near(cuCabsf(big), 5e30) && near(cuCimagf(cuCdivf(big, cuConjf(big))), 0.96));
  const cuDoubleComplex w = make_cuDoubleComplex(opaque(1.0), 2);
  EXPECT(cuCreal(cuCfma(w, w, w)) == -2 && cuCimag(cuCsub(cuCmul(w, w), cuCadd(w, w))) == 0);
}

__device__ void device_only() {
  EXPECT(__float_as_int(opaque(-2.0F)) == -0x40000000 && __uint_as_float(opaque(1U << 30)) == 2);
  EXPECT(__float_as_uint(__int_as_float(opaque(0x7f800001))) == 0x7f800001);
  EXPECT(__double2hiint(opaque(-2.0)) == -0x40000000 && __double2loint(opaque(1 + 0x1p-52)) == 1);
  EXPECT(__double_as_longlong(__hiloint2double(opaque(1), -1)) == 0x1ffffffff);
  EXPECT(__longlong_as_double(opaque(1LL << 62)) == 2);
  EXPECT(__int2double_rn(opaque(-1)) == -1 && __uint2double_rn(opaque(~0U)) == 0x1p32 - 1);
  EXPECT(__saturatef(opaque(CUDART_NAN_F)) == 0 && __saturatef(opaque(7.0F)) == 1);
  EXPECT(__frsqrt_rn(opaque(2.0F)) == CUDART_SQRT_HALF_F && fdividef(opaque(1.0F), 3) == 1.0F / 3);
  EXPECT(isnan(jn(opaque(-1), 1.0)) && isnan(ynf(opaque(-1), 1)));
  for (int base = 1; base <= 32; ++base) {
    for (int n = 0, power = 1; power < 1 << 20 && n < 20; ++n, power *= base) {
      EXPECT(powf(opaque<float>(base), n) == power &&
             powf(opaque<float>(-base), n) == (n % 2 ? -power : power));
    }
  }
  // An unfused square loses its last bit.
  const float x = opaque(1 + 0x1p-12F);
  EXPECT(__fmul_rn(x, x) - 1 == 0x1p-11 && __fadd_rn(x * x, -1) == 0x1p-11);
  // Constants saturate as run-time values do.
  EXPECT(__float2int_rz(3e9F) == INT32_MAX && __double2uint_rz(-1) == 0);
}

#define ON_BOTH_SIDES(function) \
  function();                   \
  ON_DEVICE(function)

int main() {
  ON_BOTH_SIDES(overloads);
  ON_BOTH_SIDES(classification<float>);
  ON_BOTH_SIDES(classification<double>);
  ON_BOTH_SIDES(cuda_additions);
  ON_BOTH_SIDES(builtins);
  ON_BOTH_SIDES(complex_numbers);
  ON_DEVICE(device_only);
  return verdict();
}
