// Logic, shifts and bit fields.
#include <array>
#include <cstdint>

#include "lower/op.h"

namespace anywarp::lower {
namespace {

// These take any unsigned amount.
Value shift_left(Value a, Value amount) {
  return select(amount < a.bits(), a << (amount & (a.bits() - 1)), 0);
}
Value shift_right(Value a, Value amount) {
  if (a.is_signed()) return a >> min(amount, a.bits() - 1);
  return select(amount < a.bits(), a >> (amount & (a.bits() - 1)), 0);
}
Value low_ones(Value model, Value count) { return ~shift_left(model.like(-1), count); }

void funnel_shift(Op& op) {
  const Value low = op.in(1);
  const Value high = op.in(2);
  const Value amount = op.in(3);
  const bool left = op.has("l");
  const Value wrapped = left ? funnel_left(high, low, amount) : funnel_right(high, low, amount);
  op.out(op.has("wrap") ? wrapped : select(amount < 32, wrapped, left ? low : high));
}

/// The function whose truth table is `table`; the first input picks its upper half.
Value truth_table(std::uint64_t table, std::span<const Value> inputs) {
  const Value first = inputs.front();
  const unsigned half = 1U << (inputs.size() - 1);
  const std::uint64_t ones = (1U << half) - 1;
  const auto part = [&](std::uint64_t bits) {
    if (bits == 0 || bits == ones) return first.like(bits == 0 ? 0 : -1);
    return truth_table(bits, inputs.subspan(1));
  };
  const std::uint64_t if_clear = table & ones;
  const std::uint64_t flipped = (table >> half & ones) ^ if_clear;
  if (flipped == 0) return part(if_clear);
  return (flipped == ones ? first : first & part(flipped)) ^ part(if_clear);
}

void logic3(Op& op) {
  const auto table = op.in(4).known();
  if (!table) op.fail("the truth table must be a constant");
  // A table such as ~(0xf0 & 0xcc) has more bits, which NVIDIA's assembler drops too.
  const Value result = truth_table(*table & 0xff, std::array{op.in(1), op.in(2), op.in(3)});
  if (op.has("or") || op.has("and")) {
    op.out(result, op.has("or") ? differ(result, 0) | op.in(5) : differ(result, 0) & op.in(5));
  } else {
    op.out(result);
  }
}

void find_top_bit(Op& op) {
  Value a = op.in(1);
  if (a.is_signed()) a = a ^ (a >> (a.bits() - 1));
  const Value zeros = leading_zeros(a).resize(32);
  op.out(op.has("shiftamt") ? select(equal(a, 0), -1, zeros) : zeros.like(a.bits() - 1) - zeros);
}

void find_nth_bit(Op& op) {
  const Value mask = op.in(1);
  const Value base = op.in(2) & 31;
  const Value offset = op.in(3);
  // A downward search is an upward one in the mirror image.
  const Value down = offset < 0;
  const Value mirror = select(down, base.like(31), 0);
  const Value candidates = select(down, reverse_bits(mask), mask) &
                           select(equal(offset, 0), 1, mask.like(-1)) << (base ^ mirror);
  const Value nth = max(abs(offset).as_unsigned(), 1);
  Value position = base.like(0);
  for (const int step : {16, 8, 4, 2, 1}) {
    const Value below = candidates & ((mask.like(1) << (position + step)) - 1);
    position = select(count_ones(below) < nth, position + step, position);
  }
  op.out(select(count_ones(candidates) < nth, -1, position ^ mirror));
}

/// The manual allows 0 to 255. Beyond that, a GPU takes the low byte in the 32-bit forms only.
Value field_bound(Op& op, std::size_t index) {
  return ptx::bits_of(op.type()) == 32 ? op.in(index) & 0xff : op.in(index);
}

void extract_field(Op& op) {
  const Value a = op.in(1);
  const Value first = field_bound(op, 2);
  const Value length = field_bound(op, 3);
  const Value moved = shift_right(a, first);
  if (!a.is_signed()) {
    op.out(moved & low_ones(a, length));
    return;
  }
  const Value spare = length.like(a.bits()) - min(length, a.bits());
  op.out(shift_right(shift_left(moved, spare), spare));
}

void insert_field(Op& op) {
  const Value a = op.in(1);
  const Value first = field_bound(op, 3);
  const Value mask = shift_left(low_ones(a, field_bound(op, 4)), first);
  op.out((op.in(2) & ~mask) | (shift_left(a, first) & mask));
}

/// For .clamp, amounts of 32 or more stay so.
Value amount(Op& op, std::size_t index) {
  return op.has("wrap") ? op.in(index) & 31 : op.in(index);
}

void extend_low_bits(Op& op) {
  const Value spare = op.constant(32, 32) - min(amount(op, 2), 32);
  op.out(shift_right(shift_left(op.in(1), spare), spare));
}

void bit_mask(Op& op) {
  const Value width = amount(op, 2);
  op.out(shift_left(low_ones(width, width), amount(op, 1)));
}

void permute_bytes(Op& op) {
  // For each mode, the selectors that the two low bits choose among.
  constexpr auto kModes = std::to_array<std::uint64_t>({
      0x6543'5432'4321'3210,
      0x0123'7012'6701'5670,
      0x3333'2222'1111'0000,
      0x3333'3222'3211'3210,
      0x3210'2210'1110'0000,
      0x3232'1010'3232'1010,
  });
  const Value a = op.in(1);
  const Value b = op.in(2);
  Value selector = op.in(3);
  const std::size_t mode = op.which({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
  if (mode < kModes.size()) {
    selector = (op.constant(64, 0).like(kModes[mode]) >> ((selector & 3) << 4)).resize(32);
  }
  Value result = a.like(0);
  for (unsigned i = 0; i < 4; ++i) {
    const Value digit = selector >> (4 * i);
    Value byte = select(differ(digit & 4, 0), b, a) >> ((digit & 3) << 3);
    const Value spreads_sign = differ(digit & 8, 0);
    if (spreads_sign.known() != 0) byte = select(spreads_sign, byte.as_signed() << 24 >> 31, byte);
    result = (byte & 0xff) << (8 * i) | result;
  }
  op.out(result);
}

}  // namespace

void add_bit_forms(Family family) {
  family.pure("and(.pred|bits)", "T, T, T", [](Op& op) { op.out(op.in(1) & op.in(2)); });
  family.pure("or(.pred|bits)", "T, T, T", [](Op& op) { op.out(op.in(1) | op.in(2)); });
  family.pure("xor(.pred|bits)", "T, T, T", [](Op& op) { op.out(op.in(1) ^ op.in(2)); });
  family.pure("not(.pred|bits)", "T, T", [](Op& op) { op.out(~op.in(1)); });
  family.pure("cnot(bits)", "T, T",
              [](Op& op) { op.out(equal(op.in(1), 0).resize(ptx::bits_of(op.type()))); });
  family.pure("lop3.b32", "T, T, T, T, u32", logic3);
  family.pure("lop3(.and|.or).b32", "T|pred, T, T, T, u32, pred", logic3);
  family.pure("shl(bits)", "T, T, u32", [](Op& op) { op.out(shift_left(op.in(1), op.in(2))); });
  family.pure("shr(bits|int)", "T, T, u32",
              [](Op& op) { op.out(shift_right(op.in(1), op.in(2))); });
  family.pure("shf(.l|.r)(.clamp|.wrap).b32", "T, T, T, u32", funnel_shift);
  family.pure("popc(.b32|.b64)", "u32, T", [](Op& op) { op.out(count_ones(op.in(1)).resize(32)); });
  family.pure("clz(.b32|.b64)", "u32, T",
              [](Op& op) { op.out(leading_zeros(op.in(1)).resize(32)); });
  family.pure("brev(.b32|.b64)", "T, T", [](Op& op) { op.out(reverse_bits(op.in(1))); });
  family.pure("bfind{.shiftamt}(int32or64)", "u32, T", find_top_bit);
  family.pure("fns.b32", "T, T, u32, s32", find_nth_bit);
  family.pure("bfe(int32or64)", "T, T, u32, u32", extract_field);
  family.pure("bfi(.b32|.b64)", "T, T, T, u32, u32", insert_field);
  family.pure("szext(.clamp|.wrap)(.s32|.u32)", "T, T, u32", extend_low_bits);
  family.pure("bmsk(.clamp|.wrap).b32", "T, T, T", bit_mask);
  family.pure("prmt.b32{.f4e|.b4e|.rc8|.ecl|.ecr|.rc16}", "T, T, T, T", permute_bytes);
}

}  // namespace anywarp::lower
