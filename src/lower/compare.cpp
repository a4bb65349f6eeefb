// Comparisons and selections.
#include <string>

#include "lower/float_operands.h"
#include "lower/rounding.h"

namespace anywarp::lower {
namespace {

using ptx::Type;

Value compare(Op& op, Type type, unsigned element) {
  if (!ptx::is_float(type)) return relation(op, op.in(1), op.in(2));
  return relation(op, float_element(op, 1, type, element), float_element(op, 2, type, element));
}

/// Applies .and, .or or .xor with the last operand.
Value combine(Op& op, Value outcome) {
  const bool combines = op.has("and") || op.has("or") || op.has("xor");
  op.expect_operands(combines ? 4 : 3);
  if (!combines) return outcome;
  if (op.has("and")) return outcome & op.in(3);
  return op.has("or") ? outcome | op.in(3) : outcome ^ op.in(3);
}

void set_predicate(Op& op) {
  const Value outcome = compare(op, op.type(), 0);
  if (op.operands()[0].kind != ptx::Operand::Kind::kPair) return op.out(combine(op, outcome));
  const Value other = op.type() == Type::kF16x2 ? compare(op, op.type(), 1) : ~outcome;
  op.out(combine(op, outcome), combine(op, other));
}

/// True is 1.0 in a float, and all ones in an integer.
void set_value(Op& op) {
  const bool is_pair = op.type(1) == Type::kF16x2;
  const Type type = element_type(op.type());
  const unsigned bits = is_pair ? 16 : ptx::bits_of(type);
  const Value truth =
      ptx::is_float(type)
          ? encode_float(op.constant(32, 1).to_float(32), type, Rounding::kNearest).as_unsigned()
          : op.constant(bits, -1);
  const auto element = [&](unsigned index) {
    return select(combine(op, compare(op, op.type(1), index)), truth, 0);
  };
  op.out(is_pair ? join(element(1), element(0)) : element(0));
}

void select_by_sign(Op& op) {
  const Value key = op.type(1) == Type::kF32 ? float_element(op, 3, Type::kF32, 0) : op.in(3);
  op.out(select(key >= 0, op.in(1), op.in(2)));
}

}  // namespace

Value relation(const Op& op, Value a, Value b) {
  if (op.has("eq")) return equal(a, b);
  if (op.has("ne")) return differ(a, b);
  if (op.has("lt") || op.has("lo")) return a < b;
  if (op.has("le") || op.has("ls")) return a <= b;
  if (op.has("gt") || op.has("hi")) return a > b;
  if (op.has("ge") || op.has("hs")) return a >= b;
  if (op.has("equ")) return ~differ(a, b);
  if (op.has("neu")) return ~equal(a, b);
  if (op.has("ltu")) return ~(a >= b);
  if (op.has("leu")) return ~(a > b);
  if (op.has("gtu")) return ~(a <= b);
  if (op.has("geu")) return ~(a < b);
  return op.has("nan") ? either_nan(a, b) : ~either_nan(a, b);
}

void add_comparison_forms(Family family) {
  const auto each_type = [&](const std::string& name, const std::string& result,
                             std::string_view operands, Lowering lower) {
    family.pure(name + "(.eq|.ne){logic}" + result + "(bits)", operands, lower);
    family.pure(name + "(cmp){logic}" + result + "(signed)", operands, lower);
    family.pure(name + "(ucmp){logic}" + result + "(unsigned)", operands, lower);
    family.pure(name + "(fcmp){logic}{.ftz}" + result + ".f32", operands, lower);
    family.pure(name + "(fcmp){logic}" + result + ".f64", operands, lower);
  };
  each_type("setp", "", "pred|pred, T, T, pred?", set_predicate);
  family.pure("setp(fcmp){logic}{.ftz}.f16", "pred, T, T, pred?", set_predicate);
  family.pure("setp(fcmp){logic}{.ftz}.f16x2", "pred|pred, T, T, pred?", set_predicate);
  each_type("set", "(.s32|.u32|.f16|.f32)", "T, U, U, pred?", set_value);
  family.pure("set(fcmp){logic}{.ftz}(.s16|.s32|.u16|.u32|.f16).f16", "T, U, U, pred?", set_value);
  family.pure("set(fcmp){logic}{.ftz}(.s32|.u32|.f16x2).f16x2", "T, U, U, pred?", set_value);
  family.pure("selp(bits|int|.f32|.f64)", "T, T, T, pred",
              [](Op& op) { op.out(select(op.in(3), op.in(1), op.in(2))); });
  family.pure("slct(bits|int|.f32|.f64).s32", "T, T, T, U", select_by_sign);
  family.pure("slct{.ftz}(bits|int|.f32|.f64).f32", "T, T, T, U", select_by_sign);
}

}  // namespace anywarp::lower
