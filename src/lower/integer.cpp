// Integer arithmetic, with the carry chains.
#include "lower/op.h"

namespace anywarp::lower {
namespace {

/// Of a 64-bit value.
Value clamp_to_s32(Value wide) {
  const Value model = wide.resize(32).as_signed();
  return min(max(wide.as_signed(), model.lowest().resize(64)), model.highest().resize(64))
      .resize(32);
}

Value add_maybe_saturating(const Op& op, Value a, Value b) {
  return op.has("sat") ? clamp_to_s32(a.resize(64) + b.resize(64)) : a + b;
}

/// The part of a product that .lo, .hi or .wide asks for.
Value product(Op& op) {
  const Value a = op.in(1);
  const Value b = op.in(2);
  if (op.has("lo")) return a * b;
  const Value wide = a.resize(2 * a.bits()) * b.resize(2 * a.bits());
  return op.has("wide") ? wide : wide.field(a.bits(), a.bits());
}

Value product24(Op& op) {
  const auto low24 = [&](std::size_t index) { return op.in(index) << 8 >> 8; };
  if (op.has("lo")) return low24(1) * low24(2);
  return (low24(1).resize(64) * low24(2).resize(64)).field(16, 32);
}

void subtract(Op& op) {
  const Value a = op.in(1);
  const Value b = op.in(2);
  op.out(op.has("sat") ? clamp_to_s32(a.resize(64) - b.resize(64)) : a - b);
}

/// addc, subc and madc take the carry in, and .cc sets it.
void add_in_chain(Op& op, Value a, Value b, bool carry_by_default = false) {
  const bool takes_carry = op.name().ends_with('c');
  const Value carry = takes_carry ? op.carry() : op.constant(1, carry_by_default);
  const Value partial = a.as_unsigned() + b;
  const Value sum = partial + carry.resize(a.bits());
  if (op.has("cc")) op.set_carry((partial < a) | (sum < partial));
  op.out(sum);
}

/// As on a GPU, the flag is a carry here too: clear after a borrow.
void subtract_in_chain(Op& op) { add_in_chain(op, op.in(1), ~op.in(2), true); }

/// The manual leaves division by zero open; this gives what a GPU does.
void divide(Op& op) {
  const Value a = op.in(1);
  const Value b = op.in(2);
  const bool is_quotient = op.name() == "div";
  const Value by_zero = equal(b, 0);
  const Value by_minus_one = a.is_signed() ? equal(b, -1) : op.constant(1, 0);
  const Value divisor = select(by_zero | by_minus_one, 1, b);
  Value result = is_quotient ? a / divisor : a % divisor;
  if (is_quotient && by_minus_one.known() != 0) result = select(by_minus_one, -a, result);
  op.out(select(by_zero, -1, result));
}

void absolute_difference(Op& op) {
  const Value a = op.in(1);
  const Value b = op.in(2);
  op.out(op.in(3) + (max(a, b) - min(a, b)));
}

/// dp4a and dp2a.
void dot_product(Op& op) {
  const Value a = op.in(1);
  const Value b = op.in(2);
  const unsigned count = op.name() == "dp4a" ? 4 : 2;
  const unsigned first_byte = op.has("hi") ? 2 : 0;
  Value sum = op.in(3);
  for (unsigned i = 0; i < count; ++i) {
    sum = sum + a.field(32 / count * i, 32 / count).resize(32) *
                    b.field(8 * (first_byte + i), 8).resize(32);
  }
  op.out(sum);
}

}  // namespace

void add_integer_forms(Family family) {
  const Lowering add = [](Op& op) { op.out(add_maybe_saturating(op, op.in(1), op.in(2))); };
  const Lowering mul = [](Op& op) { op.out(product(op)); };
  const Lowering mad = [](Op& op) { op.out(add_maybe_saturating(op, product(op), op.in(3))); };
  const Lowering mad24 = [](Op& op) { op.out(add_maybe_saturating(op, product24(op), op.in(3))); };
  family.pure("add(int)", "T, T, T", add);
  family.pure("add.sat.s32", "T, T, T", add);
  family.pure("sub(int)", "T, T, T", subtract);
  family.pure("sub.sat.s32", "T, T, T", subtract);
  family.pure("mul(.lo|.hi)(int)", "T, T, T", mul);
  family.pure("mul.wide(.s16|.s32|.u16|.u32)", "W, T, T", mul);
  family.pure("mad(.lo|.hi)(int)", "T, T, T, T", mad);
  family.pure("mad.wide(.s16|.s32|.u16|.u32)", "W, T, T, W", mad);
  family.pure("mad.hi.sat.s32", "T, T, T, T", mad);
  family.pure("mul24(.lo|.hi)(.s32|.u32)", "T, T, T", [](Op& op) { op.out(product24(op)); });
  family.pure("mad24(.lo|.hi)(.s32|.u32)", "T, T, T, T", mad24);
  family.pure("mad24.hi.sat.s32", "T, T, T, T", mad24);
  family.pure("sad(int)", "T, T, T, T", absolute_difference);
  family.pure("div(int)", "T, T, T", divide);
  family.pure("rem(int)", "T, T, T", divide);
  family.pure("abs(signed)", "T, T", [](Op& op) { op.out(abs(op.in(1))); });
  family.pure("neg(signed)", "T, T", [](Op& op) { op.out(-op.in(1)); });
  family.pure("min(int)", "T, T, T", [](Op& op) { op.out(min(op.in(1), op.in(2))); });
  family.pure("max(int)", "T, T, T", [](Op& op) { op.out(max(op.in(1), op.in(2))); });
  family.pure("dp4a(.s32|.u32)(.s32|.u32)", "b32, T, U, b32", dot_product);
  family.pure("dp2a(.lo|.hi)(.s32|.u32)(.s32|.u32)", "b32, T, U, b32", dot_product);

  const Lowering addc = [](Op& op) { add_in_chain(op, op.in(1), op.in(2)); };
  const Lowering madc = [](Op& op) { add_in_chain(op, product(op), op.in(3)); };
  family.pure("add.cc(int32or64)", "T, T, T", addc);
  family.pure("addc{.cc}(int32or64)", "T, T, T", addc);
  family.pure("sub.cc(int32or64)", "T, T, T", subtract_in_chain);
  family.pure("subc{.cc}(int32or64)", "T, T, T", subtract_in_chain);
  family.pure("mad(.lo|.hi).cc(int32or64)", "T, T, T, T", madc);
  family.pure("madc(.lo|.hi){.cc}(int32or64)", "T, T, T, T", madc);
}

}  // namespace anywarp::lower
