// Each operation rounds to nearest, finds exactly on which side of the true result that fell, and
// steps to the neighbouring float if the mode asks for the other side. Stepping is +1 or -1 on the
// bits, which is also right next to zero and next to infinity.
#include "lower/rounding.h"

#include <limits>

namespace anywarp::lower {
namespace {

using ptx::Type;

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

/// How the magnitude of the nearest float compares with that of the true result.
struct Miss {
  Value too_big;
  Value too_small;
};

Miss miss_from_sides(Value nearest, Value true_is_below, Value true_is_above) {
  const Value negative = nearest.sign_bit();
  return {select(negative, true_is_above, true_is_below),
          select(negative, true_is_below, true_is_above)};
}

Value step(Value nearest, const Miss& miss, Rounding rounding) {
  const Value bits = nearest.as_unsigned();
  const Value up = miss.too_small.resize(bits.bits());
  const Value down = miss.too_big.resize(bits.bits());
  Value stepped = bits - down;
  if (rounding == Rounding::kOdd) {
    stepped = stepped | up | down;
  } else if (rounding != Rounding::kZero) {
    const Value outward = rounding == Rounding::kDown ? bits.sign_bit() : ~bits.sign_bit();
    stepped = select(outward, bits + up, stepped);
  }
  return nearest.is_float() ? stepped.as_float() : stepped;
}

/// Whether a * b + c is below zero, however little: what underflows keeps its sign, while terms
/// that cancel give +0. The terms must not both be -0.
Value is_negative(Value a, Value b, Value c) {
  const Value result = fma(a, b, c);
  return result.sign_bit() & ~is_nan(result);
}

struct ExactSum {
  Value nearest;
  Value error;  ///< infinite after an overflow
};

ExactSum exact_sum(Value a, Value b) {
  const Value sum = a + b;
  const Value a_is_larger = abs(a) > abs(b);
  return {sum, select(a_is_larger, b, a) - (sum - select(a_is_larger, a, b))};
}

/// Compares a * b with nearest - c, which is high + low exactly.
Miss multiply_add_miss(Value a, Value b, Value c, Value nearest) {
  // The difference can overflow only where halving every term is exact.
  const Value shrink = select(equal(abs(nearest - c), kUnbounded), a.like(0.5), 1);
  const ExactSum gap = exact_sum(nearest * shrink, -c * shrink);
  // Where a * b - high rounds to low it is exact, once it is scaled clear of underflow.
  const Value grow = select(abs(gap.nearest) < 0x1p-900, a.like(0x1p200), 1);
  const Value high = gap.nearest * grow;
  const Value low = gap.error * grow;
  const Value a_is_smaller = abs(a) < abs(b);
  const Value x = select(a_is_smaller, a, b) * grow * shrink;
  const Value y = select(a_is_smaller, b, a);

  const Value rest = fma(x, y, -high);
  const Value gap_is_exact = equal(low, 0);
  const Value below = select(gap_is_exact, is_negative(x, y, high.like(0) - high), rest < low);
  const Value above = select(gap_is_exact, is_negative(-x, y, high + 0), rest > low);
  const Miss miss = miss_from_sides(nearest, below, above);
  const Value finite_terms = (abs(a) < kUnbounded) & (abs(b) < kUnbounded) & (abs(c) < kUnbounded);
  return {miss.too_big | (finite_terms & equal(abs(nearest), kUnbounded)), miss.too_small};
}

Value nearest_bfloat16(Value value) {
  const Value bits = value.as_unsigned();
  return select(is_nan(value), 0x7fff, (bits + 0x7fff + (bits >> 16 & 1)).field(16, 16));
}

}  // namespace

Value add(Value a, Value b, Rounding rounding) {
  if (rounding == Rounding::kNearest) return a + b;
  // The mirror image also gives the -0 that terms which cancel need in this mode.
  if (rounding == Rounding::kDown) return -add(-a, -b, Rounding::kUp);
  const auto [sum, error] = exact_sum(a, b);
  return step(sum, miss_from_sides(sum, error < 0, error > 0), rounding);
}

Value multiply(Value a, Value b, Rounding rounding) {
  const Value product = a * b;
  if (rounding == Rounding::kNearest) return product;
  return step(product,
              miss_from_sides(product, is_negative(a, b, -product), is_negative(-a, b, product)),
              rounding);
}

Value divide(Value a, Value b, Rounding rounding) {
  const Value quotient = a / b;
  if (rounding == Rounding::kNearest) return quotient;
  const Value size = abs(quotient);
  return step(quotient, {is_negative(-size, abs(b), abs(a)), is_negative(size, abs(b), -abs(a))},
              rounding);
}

Value square_root(Value a, Rounding rounding) {
  const Value root = sqrt(a);
  if (rounding == Rounding::kNearest) return root;
  return step(root, {is_negative(-root, root, abs(a)), is_negative(root, root, -abs(a))}, rounding);
}

Value multiply_add(Value a, Value b, Value c, Rounding rounding) {
  if (rounding == Rounding::kNearest) return fma(a, b, c);
  if (rounding == Rounding::kDown) return -multiply_add(-a, b, -c, Rounding::kUp);
  if (a.bits() == 32) {
    const Value sum = add(a.resize(64) * b.resize(64), c.resize(64), Rounding::kOdd);
    return encode_float(sum, Type::kF32, rounding);
  }
  const Value nearest = fma(a, b, c);
  return step(nearest, multiply_add_miss(a, b, c, nearest), rounding);
}

Value decode_float(Value stored, Type type) {
  if (type == Type::kF16) return stored.as_float().resize(32);
  if (type == Type::kBf16) return (stored.resize(32) << 16).as_float();
  return stored;
}

Value encode_float(Value value, Type type, Rounding rounding) {
  const unsigned bits = ptx::bits_of(type);
  if (bits >= value.bits()) return value.resize(bits);
  if (bits == 16) value = encode_float(value, Type::kF32, Rounding::kOdd);
  Value nearest = type == Type::kBf16 ? nearest_bfloat16(value) : value.resize(bits);
  if (bits == 16) nearest = nearest.as_unsigned();
  if (rounding == Rounding::kNearest) return nearest;
  const Value size = abs(decode_float(nearest, type).resize(value.bits()));
  return step(nearest, {size > abs(value), size < abs(value)}, rounding);
}

}  // namespace anywarp::lower
