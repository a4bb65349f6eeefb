// The video instructions, which work on bytes and half-words picked out of registers.
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "lower/frame.h"
#include "lower/op.h"

namespace anywarp::lower {
namespace {

using ptx::Operand;
using ptx::Type;

/// A register with a suffix such as .b3210 or .h1.
struct Selection {
  Operand reg;
  unsigned bits = 32;
  std::vector<unsigned> parts;  ///< lowest first; empty without a suffix
};

Selection selection(const Op& op, std::size_t index) {
  const Operand& operand = op.operands()[index];
  if (operand.kind != Operand::Kind::kSelection) return {.reg = operand};
  const ptx::Function& function = op.frame().source();
  const std::string_view suffix = function.names[operand.value];
  Selection result{.reg = function.parts_of(operand)[0], .bits = suffix[0] == 'b' ? 8U : 16U};
  for (std::size_t i = suffix.size(); i-- > 1;) result.parts.push_back(suffix[i] - '0');
  return result;
}

void check_selector(const Op& op, bool is_valid) {
  if (!is_valid) op.fail("a byte or half-word selector does not fit this instruction");
}

bool compares(const Op& op) { return op.name().starts_with("vset"); }
/// vset has no result type.
Type source_type(const Op& op, std::size_t index) {
  return op.type(compares(op) ? index - 1 : index);
}

/// The sources are signed, and wide enough for the exact result.
Value compute(const Op& op, Value a, Value b) {
  const std::string_view name = op.name();
  if (compares(op)) return relation(op, a, b).resize(a.bits()).as_signed();
  if (name.starts_with("vadd")) return a + b;
  if (name.starts_with("vsub")) return a - b;
  if (name.starts_with("vabsdiff")) return abs(a - b);
  if (name.starts_with("vmin")) return min(a, b);
  if (name.starts_with("vmax")) return max(a, b);
  if (name.starts_with("vavrg")) return select(a + b >= 0, a + b + 1, a + b) >> 1;
  const Value amount = op.has("wrap") ? b & 31 : min(b, 32);
  return name == "vshl" ? a << amount : a >> amount;
}

Value maybe_saturate(const Op& op, Value value, unsigned bits) {
  if (!op.has("sat")) return value;
  const Value model = op.constant(bits, 0).as_integer(ptx::is_signed(op.type()));
  value = max(value, model.lowest().resize(value.bits()));
  // Unlike the manual, a GPU lets a whole .u32 wrap at the top.
  if (bits == 32 && !model.is_signed()) return value;
  return min(value, model.highest().resize(value.bits()));
}

/// A GPU departs from the manual in the scalar forms that merge into part of the result, end with
/// .min or .max, saturate before an .add, or saturate a left shift. Those are left out.
void scalar(Op& op) {
  const auto source = [&](std::size_t index) {
    Selection chosen = selection(op, index);
    if (chosen.parts.empty()) chosen.parts = {0};
    check_selector(op, chosen.parts.size() == 1 && chosen.parts[0] * chosen.bits < 32);
    const Value whole = op.read(chosen.reg, source_type(op, index));
    return whole.field(chosen.parts[0] * chosen.bits, chosen.bits).resize(64).as_signed();
  };
  if (!selection(op, 0).parts.empty()) op.fail("merging into part of a result is not supported");
  op.expect_operands(op.has("add") ? 4 : 3);
  const Value result = maybe_saturate(op, compute(op, source(1), source(2)), 32).resize(32);
  op.out(op.has("add") ? result + op.in(3) : result);
}

Value merge(Value into, Value part, unsigned bits, unsigned position) {
  const std::int64_t mask = ((std::int64_t{1} << bits) - 1) << (bits * position);
  return (into & ~mask) | (part << (bits * position) & mask);
}

void packed(Op& op) {
  const unsigned lanes = op.name().ends_with('4') ? 4 : 2;
  const unsigned bits = 32 / lanes;
  // Without a suffix, the parts are `first` and those after it.
  const auto lanes_of = [&](std::size_t index, unsigned first) {
    Selection chosen = selection(op, index);
    check_selector(op, chosen.parts.empty() || chosen.bits == bits);
    if (chosen.parts.empty()) {
      for (unsigned i = 0; i < lanes; ++i) chosen.parts.push_back(first + i);
    }
    const unsigned limit = index == 0 ? lanes : 2 * lanes;
    check_selector(op, std::ranges::max(chosen.parts) < limit);
    check_selector(op, index == 0 ? std::ranges::adjacent_find(
                                        chosen.parts, std::greater_equal()) == chosen.parts.end()
                                  : chosen.parts.size() == lanes);
    return chosen;
  };
  const Selection target = lanes_of(0, 0);
  const Selection a = lanes_of(1, 0);
  const Selection b = lanes_of(2, lanes);
  // Each source picks from both registers.
  const auto source = [&](unsigned part, std::size_t index) {
    const Value whole = op.read(part < lanes ? a.reg : b.reg, source_type(op, index));
    return whole.field(part % lanes * bits, bits).resize(32).as_signed();
  };
  Value result = op.in(3);
  for (const unsigned lane : target.parts) {
    const Value value =
        maybe_saturate(op, compute(op, source(a.parts[lane], 1), source(b.parts[lane], 2)), bits);
    result = op.has("add") ? result + value : merge(result, value, bits, lane);
  }
  op.write(target.reg, Type::kB32, result);
}

}  // namespace

void add_video_forms(Family family) {
  constexpr const char* kScalarOperands = "b32, b32, b32, b32?";
  constexpr const char* kPackedOperands = "b32, b32, b32, b32";
  for (const std::string name : {"vadd", "vsub", "vabsdiff", "vmin", "vmax"}) {
    family.pure(name + "(int32)(int32)(int32){.sat|.add}", kScalarOperands, scalar);
  }
  family.pure("vshl(int32)(int32).u32(.clamp|.wrap){.add}", kScalarOperands, scalar);
  family.pure("vshr(int32)(int32).u32(.clamp|.wrap){.sat|.add}", kScalarOperands, scalar);
  family.pure("vset(int32)(int32)(cmp){.add}", kScalarOperands, scalar);
  for (const char* lanes : {"2", "4"}) {
    for (const std::string name : {"vadd", "vsub", "vavrg", "vabsdiff", "vmin", "vmax"}) {
      family.pure(name + lanes + "(int32)(int32)(int32){.sat|.add}", kPackedOperands, packed);
    }
    family.pure(fmt::format("vset{}(int32)(int32)(cmp){{.add}}", lanes), kPackedOperands, packed);
  }
}

}  // namespace anywarp::lower
