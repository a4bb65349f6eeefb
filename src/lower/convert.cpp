// cvt: conversions between integers and floats of every size.
#include <cmath>
#include <cstdint>
#include <limits>

#include "lower/float_operands.h"
#include "lower/rounding.h"

namespace anywarp::lower {
namespace {

using ptx::Type;

/// Clamps an integer to the range of another kind, in its own type.
Value saturate(Value value, unsigned bits, bool is_signed) {
  const unsigned digits = is_signed ? bits - 1 : bits;
  const unsigned own_digits = value.is_signed() ? value.bits() - 1 : value.bits();
  if (digits < own_digits) value = min(value, (std::uint64_t{1} << digits) - 1);
  if (!value.is_signed()) return value;
  if (!is_signed) return max(value, 0);
  return digits < own_digits ? max(value, -(std::int64_t{1} << digits)) : value;
}

void integer_to_integer(Op& op) {
  const unsigned bits = ptx::bits_of(op.type());
  Value value = op.in(1, Fit::kWider);
  if (op.has("sat")) value = saturate(value, bits, ptx::is_signed(op.type()));
  op.out(value.resize(bits), Fit::kWider);
}

/// In cvt, .ftz concerns only .f32, and a GPU leaves it out on the way to .f16.
Value float_source(Op& op, std::size_t index) {
  const Type type = op.type(1);
  const Value stored = op.in(index, Fit::kWider);
  const bool flushes = op.has("ftz") && type == Type::kF32 && op.type() != Type::kF16;
  return decode_float(flushes ? flush_subnormal(op, stored, type) : stored, type);
}

Value float_result(const Op& op, Value value) {
  const Type type = element_type(op.type());
  value = limit_range(op, value);
  if (op.has("satfinite")) {
    const double largest = type == Type::kF16 ? 0x1.ffcp15 : 0x1.fep127;
    value = select(abs(value) > largest, copysign(value.like(largest), value), value);
  }
  const Value stored = encode_float(value, type, op.rounding());
  if (!op.has("ftz") || op.type(1) != Type::kF64) return stored;
  return flush_tiny(op, stored, encode_float(value * 2, type, op.rounding()), type);
}

void integer_to_float(Op& op) {
  const Value value = op.in(1, Fit::kWider);
  const unsigned bits = ptx::bits_of(op.type());
  const auto exact_enough = [&] {
    if (op.rounding() == Rounding::kNearest && bits > 16) return value.to_float(bits);
    // An integer that a float would round is far beyond any .f16.
    if (value.bits() <= 16 || bits == 16) return value.to_float(32);
    if (value.bits() == 32) return value.to_float(64);
    return add(value.field(32, 32).to_float(64) * 0x1p32,
               value.field(0, 32).as_unsigned().to_float(64),
               bits == 64 ? op.rounding() : Rounding::kOdd);
  };
  op.out(float_result(op, exact_enough()), Fit::kWider);
}

void float_to_integer(Op& op) {
  const unsigned bits = ptx::bits_of(op.type());
  const bool is_signed = ptx::is_signed(op.type());
  Value value = float_source(op, 1);
  if (op.rounding() != Rounding::kZero) value = round_to_whole(value, op.rounding());
  const double limit = std::ldexp(1, static_cast<int>(is_signed ? bits - 1 : bits));
  Value result = value.to_integer(bits, is_signed);
  result = select(value >= limit, result.highest(), result);
  result = select(value <= (is_signed ? -limit : 0), result.lowest(), result);
  // NaN gives 0, or just the top bit where either type has 64 bits.
  const bool is_wide = bits == 64 || op.type(1) == Type::kF64;
  result = select(is_nan(value), is_wide ? result.as_signed().lowest() : result.like(0), result);
  op.out(result, Fit::kWider);
}

void float_to_float(Op& op) {
  Value value = float_source(op, 1);
  if (op.has("rni") || op.has("rzi") || op.has("rmi") || op.has("rpi")) {
    value = round_to_whole(value, op.rounding());
  }
  op.out(float_result(op, value), Fit::kWider);
}

void floats_to_pair(Op& op) {
  op.out(join(float_result(op, float_source(op, 1)), float_result(op, float_source(op, 2))));
}

/// Rounds to 10 stored digits, with ties away from zero.
void float_to_tf32(Op& op) {
  constexpr int kDropped = 0x1fff;
  const Value value = op.in(1);
  const Value bits = value.as_unsigned();
  const Value rounded = select(is_nan(value), bits, bits + (kDropped + 1) / 2) & ~kDropped;
  if (!op.has("satfinite")) return op.out(rounded);
  const Value is_infinite = equal(abs(rounded.as_float()), std::numeric_limits<double>::infinity());
  op.out(select(is_infinite, rounded - (kDropped + 1), rounded));
}

void pack(Op& op) {
  const std::size_t kind = op.which({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
  const unsigned bits = 2U << (kind / 2);
  const auto part = [&](std::size_t index) {
    return saturate(op.in(index), bits, kind % 2 == 1) & ((1 << bits) - 1);
  };
  const Value packed = part(1) << bits | part(2);
  op.out(bits == 16 ? packed : op.in(3) << (2 * bits) | packed);
}

}  // namespace

void add_conversion_forms(Family family) {
  family.pure("cvt{.sat}(anyint)(anyint)", "T, U", integer_to_integer);
  family.pure("cvt(rnd){.sat}(.f16|.f64)(anyint)", "T, U", integer_to_float);
  family.pure("cvt(rnd){.ftz}{.sat}.f32(anyint)", "T, U", integer_to_float);
  family.pure("cvt(irnd){.sat}(anyint)(.f16|.f64)", "T, U", float_to_integer);
  family.pure("cvt(irnd){.ftz}{.sat}(anyint).f32", "T, U", float_to_integer);
  family.pure("cvt{irnd}{.sat}.f16.f16", "T, U", float_to_float);
  family.pure("cvt{irnd}{.ftz}{.sat}.f32.f32", "T, U", float_to_float);
  family.pure("cvt{irnd}{.sat}.f64.f64", "T, U", float_to_float);
  family.pure("cvt{.ftz}{.sat}.f32.f16", "T, U", float_to_float);
  family.pure("cvt.f32.bf16", "T, U", float_to_float);
  family.pure("cvt{.sat}.f64.f16", "T, U", float_to_float);
  family.pure("cvt{.ftz}{.sat}.f64.f32", "T, U", float_to_float);
  family.pure("cvt(rnd){.ftz}{.sat}.f16.f32", "T, U", float_to_float);
  family.pure("cvt(rnd){.sat}.f16.f64", "T, U", float_to_float);
  family.pure("cvt(rnd){.ftz}.bf16.f32", "T, U", float_to_float);
  family.pure("cvt(rnd){.ftz}{.sat}.f32.f64", "T, U", float_to_float);
  family.pure("cvt(.rn|.rz){.relu}{.satfinite}(.f16|.bf16).f32", "T, U", float_to_float);
  family.pure("cvt(.rn|.rz){.relu}{.satfinite}(.f16x2|.bf16x2).f32", "T, U, U", floats_to_pair);
  family.pure("cvt.rna{.satfinite}.tf32.f32", "T, U", float_to_tf32);
  family.pure("cvt.pack.sat(.u16|.s16).s32", "u32, s32, s32", pack);
  family.pure("cvt.pack.sat(.u2|.s2|.u4|.s4|.u8|.s8).s32.b32", "u32, s32, s32, b32", pack);
}

}  // namespace anywarp::lower
