// The approximate instructions, as short branch-free sequences within the manual's bounds. The
// polynomials are over a reduced range, and Taylor series unless they say otherwise.
#include <bit>
#include <cstdint>
#include <limits>
#include <numbers>
#include <vector>

#include "lower/float_operands.h"
#include "lower/kernel_module.h"

namespace anywarp::lower {
namespace {

using Sources = std::span<const Value>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The first coefficient is the constant one.
Value polynomial(Value x, const std::vector<double>& coefficients) {
  Value sum = x.like(coefficients.back());
  for (std::size_t i = coefficients.size() - 1; i-- > 0;) sum = fma(sum, x, coefficients[i]);
  return sum;
}

Value nearest_whole(Value x) { return round_to_whole(x, Rounding::kNearest); }

Value power_of_two(Value x) {
  // NaN passes through these, and then through the polynomial.
  x = select(x < -160, -160, x);
  x = select(x > 160, 160, x);
  const Value whole = nearest_whole(x);
  std::vector<double> series{1};
  for (int k = 1; k <= 7; ++k) series.push_back(series.back() * std::numbers::ln2 / k);
  // Two factors reach the subnormals and infinity.
  const Value exponent = whole.to_integer(32, true);
  const Value half = exponent >> 1;
  const auto factor = [](Value power) { return ((power + 127) << 23).as_float(); };
  return polynomial(x - whole, series) * factor(half) * factor(exponent - half);
}

/// Gives zero in place of a subnormal, and so needs only one factor.
Value flushed_power_of_two(Value x) {
  x = select(x < -127, -127, x);
  x = select(x > 128, 128, x);
  const Value whole = round_to_whole(x, Rounding::kDown);
  // The sum has the biased exponent in its lowest bits.
  const Value factor = ((whole + (0x1p23 + 127)).as_signed() << 23).as_float();
  // (2^x - 1) / x, interpolated at the Chebyshev points of [0, 1].
  return factor * polynomial(x - whole, {1, 0.693147182, 0.240227208, 0.0554960221, 0.0096521955,
                                         0.00126921665, 0.000208179146});
}

Value exponential(const Op& op, Sources x) {
  return op.has("ftz") ? flushed_power_of_two(x[0]) : power_of_two(x[0]);
}

Value logarithm(const Op& op, Sources sources) {
  const Value x = sources[0];
  const Value is_subnormal =
      op.has("ftz") ? op.constant(1, 0) : x < std::numeric_limits<float>::min();
  const Value bits = select(is_subnormal, x * 0x1p24, x).as_signed();
  // x is 2^exponent times a mantissa between the square roots of 1/2 and 2.
  const Value exponent =
      (bits - std::bit_cast<std::int32_t>(std::numbers::sqrt2_v<float> / 2)) >> 23;
  const Value mantissa = (bits - (exponent << 23)).as_float();
  const Value ratio = (mantissa - 1) / (mantissa + 1);
  std::vector<double> series;
  for (int k = 1; k <= 9; k += 2) series.push_back(2 * std::numbers::log2e / k);
  const Value whole = select(is_subnormal, exponent - 24, exponent).to_float(32);
  const Value result = fma(ratio, polynomial(ratio * ratio, series), whole);
  const Value special =
      select(x < 0, std::numeric_limits<double>::quiet_NaN(), select(equal(x, 0), -kInfinity, x));
  return select((x > 0) & (x < kInfinity), result, special);
}

/// The angle in half turns, from -1 to 1.
Value half_turns(Value radians) {
  constexpr auto kHigh = static_cast<float>(std::numbers::inv_pi / 2);
  constexpr double kLow = std::numbers::inv_pi / 2 - kHigh;
  const Value turns =
      fma(radians, kLow, fma(radians, double{kHigh}, -nearest_whole(radians * double{kHigh})));
  // Only a huge angle still has whole turns left.
  return (turns - nearest_whole(turns)) * 2;
}

/// From -1/2 to 1/2.
Value sine_of_half_turns(Value x) {
  constexpr double kPi = std::numbers::pi;
  std::vector<double> series{kPi};
  for (int k = 3; k <= 13; k += 2) series.push_back(-series.back() * kPi * kPi / (k * (k - 1)));
  return x * polynomial(x * x, series);
}

Value sine(const Op& /*op*/, Sources x) {
  const Value angle = half_turns(x[0]);
  const Value folded = select(abs(angle) > 0.5, copysign(angle.like(1), angle) - angle, angle);
  return select(abs(x[0]) < 0x1p-12, x[0], sine_of_half_turns(folded));
}

Value cosine(const Op& /*op*/, Sources x) {
  return sine_of_half_turns(x[0].like(0.5) - abs(half_turns(x[0])));
}

Value hyperbolic_tangent(const Op& op, Sources x) {
  const Value size = abs(x[0]);
  const Value power = size * (-2 * std::numbers::log2e);
  const Value decay = op.kernel().flush_mode() ? flushed_power_of_two(power) : power_of_two(power);
  Value near_zero = size * polynomial(size * size, {1, -1.0 / 3});
  // There is no .ftz form, so subnormals must get past the arithmetic.
  if (op.kernel().flush_mode()) near_zero = select(size < 0x1p-100, size, near_zero);
  return copysign(select(size < 0x1p-4, near_zero, (size.like(1) - decay) / (decay + 1)), x[0]);
}

Value approximate_quotient(const Op& op, Sources x) {
  if (op.has("full")) return x[0] / x[1];
  // .approx multiplies by a reciprocal, which underflows for the largest divisors.
  if (op.kernel().flush_mode()) return x[0] * flush_subnormal(op, x[1].like(1) / x[1], op.type());
  return x[0] / select(abs(x[1]) > 0x1p126, x[1] * kInfinity, x[1]);
}

Value approximate_root(const Op& /*op*/, Sources x) { return sqrt(x[0]); }

/// rcp and rsqrt. With .ftz, their .f64 forms work on the upper 32 bits alone.
Value approximate_reciprocal(const Op& op, Sources sources) {
  const bool is_coarse = op.type() == ptx::Type::kF64 && op.has("ftz");
  const auto coarsen = [&](Value x) {
    return is_coarse ? (x.as_unsigned() & 0xffff'ffff'0000'0000).as_float() : x;
  };
  const Value x = coarsen(sources[0]);
  return coarsen(x.like(1) / (op.name() == "rsqrt" ? sqrt(x) : x));
}

}  // namespace

void add_approximate_forms(Family family) {
  family.pure("div(.approx|.full){.ftz}.f32", "T, T, T", elementwise<approximate_quotient>);
  family.pure("rcp.approx{.ftz}.f32", "T, T", elementwise<approximate_reciprocal>);
  family.pure("rcp.approx.ftz.f64", "T, T", elementwise<approximate_reciprocal>);
  family.pure("sqrt.approx{.ftz}.f32", "T, T", elementwise<approximate_root>);
  family.pure("rsqrt.approx{.ftz}(.f32|.f64)", "T, T", elementwise<approximate_reciprocal>);
  family.pure("sin.approx{.ftz}.f32", "T, T", elementwise<sine>);
  family.pure("cos.approx{.ftz}.f32", "T, T", elementwise<cosine>);
  family.pure("lg2.approx{.ftz}.f32", "T, T", elementwise<logarithm>);
  family.pure("ex2.approx{.ftz}.f32", "T, T", elementwise<exponential>);
  family.pure("ex2.approx(.f16|.f16x2)", "T, T", elementwise<exponential>);
  family.pure("tanh.approx(.f16|.f16x2|.f32)", "T, T", elementwise<hyperbolic_tangent>);
}

}  // namespace anywarp::lower
