// The float functions that kernels spend their time in. These replace OCML's, which count on AMD's
// exact log2 and its ldexp instruction, or spend twice the instructions on bits that CUDA does not
// promise. None has a table. Each series is a minimax fit of the relative error, highest power
// first.
#include "common.h"

extern "C" float __ocml_pow_f32(float, float);
extern "C" float __ocml_pown_f32(float, int);

namespace anywarp::math {
namespace {

/// (log(1 + f) - f) / f^2, for 1 + f from sqrt(1/2) to sqrt(2).
constexpr float kLog[] = {0x1.65f0f0p-4, -0x1.2505acp-3, 0x1.317ca8p-3, -0x1.535c2ap-3,
                          0x1.98d3a0p-3, -0x1.0004a8p-2, 0x1.5556f0p-2, -0x1.fffffap-2};
/// The same, for 1 + f from 3/4 to 3/2.
constexpr float kLog1p[] = {-0x1.71e354p-5, 0x1.acf4bap-4,  -0x1.0d98f2p-3,
                            0x1.28807ap-3,  -0x1.54ed96p-3, 0x1.99699ep-3,
                            -0x1.00004ap-2, 0x1.5555a4p-2,  -0.5};
/// (tanh(x) - x) / x^3 in powers of x^2, for |x| <= 0.8.
constexpr float kTanh[] = {0x1.a00852p-10, -0x1.e5e520p-8, 0x1.5d160cp-6,
                           -0x1.b92b2ep-5, 0x1.110b58p-3,  -0x1.55553ep-2};
/// 2 log2(e) (atanh(t) - t) / t^3 in powers of t^2, for |t| <= 0.1716.
constexpr float kAtanh[] = {0x1.b93f5ap-2, 0x1.274c9ep-1, 0x1.ec70d2p-1};
/// (2^f - 1) / f, for |f| <= 1/2.
constexpr float kExp2[] = {0x1.416b5ep-13, 0x1.5f082ep-10, 0x1.3b2de0p-7,
                           0x1.c6af7cp-5,  0x1.ebfbdcp-3,  0x1.62e430p-1};

constexpr float kRootHalf = 0.70710678F;
constexpr float kLeastNormal = 0x1p-126F;
/// In pow, a larger one would magnify the error of long_log2 past the bound.
constexpr float kLargestExponent = 64;
/// Adding this rounds to an integer n, and leaves the exponent field of 2^n in the low bits.
constexpr float kRounder = 0x1.8p23F + 127;

/// A positive constant as two floats. Both are positive.
Pair<float> head_and_tail(double constant) {
  const auto nearest = static_cast<float>(constant);
  const float head = nearest > constant ? from_bits(bits_of(nearest) - 1) : nearest;
  return {head, static_cast<float>(constant - head)};
}

float power_from(float rounded) { return from_bits(bits_of(rounded) << 23); }

template <int kCount>
float series(const float (&coefficients)[kCount], float x, double factor = 1) {
  auto sum = static_cast<float>(coefficients[0] * factor);
#pragma unroll
  for (int i = 1; i < kCount; ++i)
    sum = fused(sum, x, static_cast<float>(coefficients[i] * factor));
  return sum;
}

/// The n that puts x / 2^n between `least` and twice that.
class Exponent {
 public:
  Exponent(float x, float least) : field_((bits_of(x) - bits_of(least)) & 0xff800000) {}
  float remove_from(float x) const { return from_bits(bits_of(x) - field_); }
  float plus(float shift) const {
    return fused(static_cast<float>(static_cast<int>(field_)), 0x1p-23F, shift);
  }

 private:
  Bits32 field_;
};

/// 2^f, for |f| <= 1/2. The CPU's ex2.approx would reduce the range again, which doubles the
/// work, and a GPU's would make results such as 10^2 inexact.
float exp2_near_zero(float f) { return fused(series(kExp2, f), f, 1.0F); }

float exponential(float x, double log2_base) {
  const auto [head, tail] = head_and_tail(log2_base);
  const auto least = static_cast<float>(-151 / log2_base);
  const auto most = static_cast<float>(129 / log2_base);
  // Unlike fmin and fmax, these let NaN through.
  x = x < least ? least : x;
  x = x > most ? most : x;
  // 2^n is applied as two factors, to reach the subnormals and infinity, so it has two biases.
  const float rounded = fused(x, head, kRounder + 127);
  const float rest = fused(x, tail, fused(x, head, kRounder + 127 - rounded));
  const Bits32 first = bits_of(rounded) << 22 & bits_of(kInfinity);
  const Bits32 second = (bits_of(rounded) << 23) - first;
  return multiply(multiply(exp2_near_zero(rest), from_bits(first)), from_bits(second));
}

enum class Base { kE, kTwo, kTen };

/// The logarithm of x * 2^shift, for a positive normal x.
template <Base kBase>
float ordinary_logarithm(float x, float shift) {
  constexpr double kOfE = kBase == Base::kE ? 1 : kBase == Base::kTwo ? kLog2E : kLog2E / kLog2Of10;
  constexpr double kOfTwo = kOfE / kLog2E;
  const Exponent exponent(x, kRootHalf);
  const float n = exponent.plus(shift);
  const float f = exponent.remove_from(x) - 1;
  const float curve = series(kLog, f, kOfE);
  if constexpr (kBase == Base::kE) return fused(n, float{kOfTwo}, fused(curve * f, f, f));
  const float of_fraction = fused(f, float{kOfE}, f * fused(curve, f, float{kOfE - float{kOfE}}));
  if constexpr (kBase == Base::kTwo) return n + of_fraction;
  return fused(n, float{kOfTwo}, fused(n, float{kOfTwo - float{kOfTwo}}, of_fraction));
}

template <Base kBase>
float logarithm(float x) {
  const bool tiny = x < kLeastNormal;
  const float value = ordinary_logarithm<kBase>(tiny ? x * 0x1p23F : x, tiny ? -23 : 0);
  const float finite = x > 0 ? value : x == 0 ? -kInfinity : kNan;
  return x == kInfinity ? x : finite;
}

/// log2(x) as a sum of two floats, from log(m) = 2 atanh((m - 1) / (m + 1)).
Pair<float> long_log2(float x) {
  const Exponent exponent(x, kRootHalf);
  const float n = exponent.plus(0);
  const float f = exponent.remove_from(x) - 1;
  const float inverse = __nvvm_rcp_approx_ftz_f(f + 2);
  const float t = multiply(f, inverse);
  const float t_error = inverse * fused(-t, f, fused(-2.0F, t, f));
  const float square = t * t;

  const auto [slope, slope_error] = head_and_tail(2 * kLog2E);
  const float linear = fused(t, slope, n);
  float rest = fused(t, slope_error, fused(t, slope, n - linear));
  rest = fused(t_error, fused(square, slope, slope), rest);
  rest = fused(t * square, series(kAtanh, square), rest);
  const float sum = linear + rest;
  return {sum, linear - sum + rest};
}

}  // namespace

/// `of_size` is |x|^y if that is known, and zero if not.
CALLED float __unusual_pow_f32(float x, float y, float of_size) {
  if (bits_of(x) == 0 && y > 0) return 0;
  if (of_size == 0) return __ocml_pow_f32(x, y);
  if (y != __builtin_truncf(y)) return kNan;
  return static_cast<int>(y) % 2 == 0 ? of_size : -of_size;
}

extern "C" {

float __ocml_exp_f32(float x) { return exponential(x, kLog2E); }
float __ocml_exp10_f32(float x) { return exponential(x, kLog2Of10); }
float __ocml_log_f32(float x) { return logarithm<Base::kE>(x); }
float __ocml_log2_f32(float x) { return logarithm<Base::kTwo>(x); }
float __ocml_log10_f32(float x) { return logarithm<Base::kTen>(x); }

float __hot_log1p_f32(float x) {
  const Exponent exponent(add(x, 1.0F), 0.75F);
  // (1 + x) / 2^n - 1, without rounding 1 + x. The 4 keeps 2^-n from underflowing.
  const float f = exponent.remove_from(x) + fused(exponent.remove_from(4), 0.25F, -1.0F);
  const float value =
      fused(exponent.plus(0), float{1 / kLog2E}, fused(series(kLog1p, f) * f, f, f));
  const float finite = x > -1 ? value : x == -1 ? -kInfinity : kNan;
  return x == kInfinity ? x : with_sign(finite, x);
}

float __hot_tanh_f32(float x) {
  const float size = magnitude(x);
  const float square = x * x;
  const float limited = size > 10 ? 10 : size;
  const float rounded = fused(limited, float{2 * kLog2E}, kRounder);
  const float rest = fused(limited, float{2 * kLog2E}, kRounder - rounded);
  const float growth_plus_one = fused(exp2_near_zero(rest), power_from(rounded), 1.0F);
  const float far = fused(__nvvm_rcp_approx_ftz_f(growth_plus_one), -2.0F, 1.0F);
  return with_sign(size < 0.8F ? fused(series(kTanh, square) * square, size, size) : far, x);
}

float __hot_pow_f32(float x, float y) {
  const float size = magnitude(x);
  const auto [log, log_error] = long_log2(size);
  const float rounded = fused(y, log, kRounder);
  const float n = rounded - kRounder;
  const float rest = fused(y, log_error, fused(y, log, -n));
  const float value = multiply(exp2_near_zero(rest), power_from(rounded));
  const bool valid = size >= kLeastNormal && size < kInfinity && magnitude(y) <= kLargestExponent &&
                     magnitude(n) < 126;
  if (valid && x > 0) [[likely]] {
    return value;
  }
  return __unusual_pow_f32(x, y, valid ? value : 0);
}

float __hot_pown_f32(float x, int n) {
  const auto y = static_cast<float>(n);
  return magnitude(y) <= kLargestExponent ? __hot_pow_f32(x, y) : __ocml_pown_f32(x, n);
}

}  // extern "C"
}  // namespace anywarp::math
