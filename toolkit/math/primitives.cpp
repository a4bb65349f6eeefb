// What OCML expects of AMD's hardware and of its build, in PTX. link.cmake sends its calls here.
#include "common.h"

#define PRIMITIVE(name, result, function, parameters)     \
  result function parameters __asm__("_primitive." name); \
  result function parameters

extern "C" {
extern const bool __oclc_daz_opt = false;
extern const bool __oclc_finite_only_opt = false;
extern const bool __oclc_unsafe_math_opt = false;
extern const bool __oclc_correctly_rounded_sqrt32 = true;
extern const int __oclc_ISA_version = 9010;  // One with a fast fused multiply-add.

float __ocml_exp_f32(float);
float __ocml_exp2_f32(float x) { return __nvvm_ex2_approx_f(x); }
float __ocml_log_f32(float);
float __ocml_sqrt_f32(float x) { return anywarp::math::rounded_root(x); }
double __ocml_sqrt_f64(double x) { return __nvvm_sqrt_rn_d(x); }
}

namespace anywarp::math {
namespace {

/// x - floor(x), which never rounds up to 1.
template <class T>
T fraction(T x) {
  const T difference = x - __builtin_elementwise_floor(x);
  const T below_one = from_bits(bits_of(T{1}) - 1);
  return difference > below_one ? below_one : difference;
}

}  // namespace

// clang-format off
PRIMITIVE("add.f32", float, rounded_sum, (float x, float y)) { return add(x, y); }
PRIMITIVE("mul.f32", float, rounded_product, (float x, float y)) { return multiply(x, y); }
PRIMITIVE("div.f32", float, rounded_quotient, (float x, float y)) {
  return BY_FTZ(__nvvm_div_rn_ftz_f(x, y), __nvvm_div_rn_f(x, y));
}
PRIMITIVE("amdgcn.rcp.f32", float, reciprocal, (float x)) { return __nvvm_rcp_approx_ftz_f(x); }
PRIMITIVE("amdgcn.rcp.f64", double, reciprocal, (double x)) { return __nvvm_rcp_approx_ftz_d(x); }
PRIMITIVE("amdgcn.rsq.f32", float, inverse_root, (float x)) { return __nvvm_rsqrt_approx_ftz_f(x); }
PRIMITIVE("amdgcn.rsq.f64", double, inverse_root, (double x)) { return __nvvm_rsqrt_approx_d(x); }
PRIMITIVE("amdgcn.sqrt.f32", float, hardware_root, (float x)) { return rounded_root(x); }
PRIMITIVE("amdgcn.exp2.f32", float, hardware_exp2, (float x)) { return __nvvm_ex2_approx_ftz_f(x); }
PRIMITIVE("amdgcn.log.f32", float, hardware_log2, (float x)) { return __nvvm_lg2_approx_ftz_f(x); }
PRIMITIVE("amdgcn.fract.f32", float, fract, (float x)) { return fraction(x); }
PRIMITIVE("amdgcn.fract.f64", double, fract, (double x)) { return fraction(x); }
PRIMITIVE("amdgcn.frexp.mant.f32", float, mantissa, (float x)) { return split(x).first; }
PRIMITIVE("amdgcn.frexp.mant.f64", double, mantissa, (double x)) { return split(x).first; }
PRIMITIVE("amdgcn.frexp.exp.i32.f32", int, exponent, (float x)) { return split(x).second; }
PRIMITIVE("amdgcn.frexp.exp.i32.f64", int, exponent, (double x)) { return split(x).second; }
PRIMITIVE("ldexp.f32.i32", float, ldexp, (float x, int n)) { return scale(x, n); }
PRIMITIVE("ldexp.f64.i32", double, ldexp, (double x, int n)) { return scale(x, n); }
PRIMITIVE("canonicalize.f32", float, canonical, (float x)) { return x; }
PRIMITIVE("sqrt.f32", float, root, (float x)) { return rounded_root(x); }
PRIMITIVE("sqrt.f64", double, root, (double x)) { return __nvvm_sqrt_rn_d(x); }
PRIMITIVE("exp.f32", float, exp, (float x)) { return __ocml_exp_f32(x); }
PRIMITIVE("exp2.f32", float, exp2, (float x)) { return __nvvm_ex2_approx_f(x); }
PRIMITIVE("log.f32", float, log, (float x)) { return __ocml_log_f32(x); }
PRIMITIVE("log2.f32", float, log2, (float x)) { return __nvvm_lg2_approx_f(x); }
// clang-format on

}  // namespace anywarp::math
