// What OCML expects of AMD's hardware and of its build, in PTX. link.cmake redirects its calls
// here.
#include "common.h"

#define PRIMITIVE(name, result, function, parameters)    \
  result function parameters __asm__("primitive." name); \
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
float __ocml_sqrt_f32(float x) { return __nvvm_sqrt_rn_f(x); }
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

constexpr Bits64 kTwoOverPi[] = {0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
                                 0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c,
                                 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
                                 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
                                 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
                                 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08};

}  // namespace

// clang-format off
PRIMITIVE("amdgcn.rcp.f32", float, reciprocal, (float x)) { return __nvvm_rcp_approx_ftz_f(x); }
PRIMITIVE("amdgcn.rcp.f64", double, reciprocal, (double x)) { return __nvvm_rcp_approx_ftz_d(x); }
PRIMITIVE("amdgcn.rsq.f32", float, inverse_root, (float x)) { return __nvvm_rsqrt_approx_ftz_f(x); }
PRIMITIVE("amdgcn.rsq.f64", double, inverse_root, (double x)) { return __nvvm_rsqrt_approx_d(x); }
PRIMITIVE("amdgcn.sqrt.f32", float, hardware_root, (float x)) { return __nvvm_sqrt_rn_f(x); }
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
PRIMITIVE("sqrt.f32", float, root, (float x)) { return __nvvm_sqrt_rn_f(x); }
PRIMITIVE("sqrt.f64", double, root, (double x)) { return __nvvm_sqrt_rn_d(x); }
PRIMITIVE("exp.f32", float, exp, (float x)) { return __ocml_exp_f32(x); }
PRIMITIVE("exp2.f32", float, exp2, (float x)) { return __nvvm_ex2_approx_f(x); }
PRIMITIVE("log.f32", float, log, (float x)) { return __ocml_log_f32(x); }
PRIMITIVE("log2.f32", float, log2, (float x)) { return __nvvm_lg2_approx_f(x); }
// clang-format on

/// V_TRIG_PREOP_F64 of AMD's ISA manuals: the given 53-bit piece of 2/pi, counted from the first
/// bit that matters to the reduction of x.
PRIMITIVE("amdgcn.trig.preop.f64", double, two_over_pi_piece, (double x, int piece)) {
  const int field = static_cast<int>(bits_of(x) >> 52 & 0x7ff);
  const int skip = piece * 53 + (field > 1077 ? field - 1077 : 0);
  const Bits64* words = kTwoOverPi + skip / 64;
  const Bits64 window = __builtin_elementwise_fshl(words[0], words[1], Bits64(skip % 64));
  return scale(static_cast<double>(window >> 11), (field >= 1968 ? 128 : 0) - 53 - skip);
}

}  // namespace anywarp::math
