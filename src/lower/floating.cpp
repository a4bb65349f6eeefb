// Correctly rounded floating-point arithmetic.
#include <fmt/format.h>

#include <array>
#include <limits>
#include <string>
#include <vector>

#include "abi/thread_ir.h"
#include "lower/float_operands.h"
#include "lower/kernel_module.h"
#include "lower/rounding.h"

namespace anywarp::lower {
namespace {

using ptx::Type;
using Sources = std::span<const Value>;

// A float has over twice the digits of a .f16, so rounding a sum or product twice is harmless.
Value sum(const Op& op, Sources x) { return add(x[0], x[1], op.rounding()); }
Value difference(const Op& op, Sources x) {
  return op.rounding() == Rounding::kNearest ? x[0] - x[1] : add(x[0], -x[1], op.rounding());
}
Value product(const Op& op, Sources x) { return multiply(x[0], x[1], op.rounding()); }
Value quotient(const Op& op, Sources x) { return divide(x[0], x[1], op.rounding()); }

Value root(const Op& op, Sources x) { return square_root(x[0], op.rounding()); }
Value magnitude(const Op& /*op*/, Sources x) { return abs(x[0]); }
Value negation(const Op& /*op*/, Sources x) { return -x[0]; }

Value fused(const Op& op, Sources x) {
  const Type type = element_type(op.type());
  // The product of two .f16 is exact in a float.
  if (type == Type::kF16) return add(x[0] * x[1], x[2], Rounding::kOdd);
  return multiply_add(x[0], x[1], x[2], type == Type::kBf16 ? Rounding::kOdd : op.rounding());
}

/// With no modifier but the rounding, the widener has faster ways than `otherwise`.
template <abi::ShortFloatOp operation, Lowering otherwise>
void on_short_floats(Op& op) {
  if (op.has("ftz") || op.has("sat") || op.has("relu")) return otherwise(op);
  const auto call = [&](abi::ShortFloatOp which, unsigned bits,
                        std::vector<llvm::Value*> operands) {
    const std::string name = fmt::format("{}{}.{}", abi::kShortFloat, bits,
                                         operands[0]->getType()->getIntegerBitWidth());
    // One declaration serves all the operations on a type, so each has three operands.
    operands.resize(3, operands.back());
    operands.insert(operands.begin(), op.constant(32, static_cast<unsigned>(which)).ir());
    return op.kernel().query(name.c_str(), bits, operands);
  };
  const unsigned bits = op.in(1).bits();
  std::vector<llvm::Value*> operands;
  for (std::size_t i = 1; i < op.operands().size(); ++i)
    operands.push_back(op.in(i).as_unsigned().ir());
  if (operation == abi::ShortFloatOp::kFusedBfloat) return op.out(call(operation, bits, operands));
  for (llvm::Value*& operand : operands)
    operand = call(abi::ShortFloatOp::kExpand, 2 * bits, {operand}).ir();
  op.out(call(abi::ShortFloatOp::kPack, bits, {call(operation, 2 * bits, operands).ir()}));
}

Value fused_in_first_ptx(const Op& op, Sources x) {
  if (op.kernel().source().architecture >= 20) op.fail("it needs a rounding mode");
  return fused(op, x);
}

/// Sums need none of this, as the tiny ones are exact.
template <FloatFunction function>
Value flushing(const Op& op, Sources x) {
  const Value result = function(op, x);
  if (!op.has("ftz")) return result;
  std::vector<Value> doubled(x.begin(), x.end());
  for (std::size_t i = 0; i < x.size(); i += 2) doubled[i] = x[i] * 2;
  const Type type = element_type(op.type());
  return flush_tiny(op, result, encode_float(function(op, doubled), type, Rounding::kNearest),
                    type);
}

Value reciprocal(const Op& op, Sources x) {
  return flushing<quotient>(op, std::array{x[0].like(1), x[0]});
}

Value extreme(const Op& op, Sources x) {
  const Value result = op.name() == "min" ? min(x[0], x[1]) : max(x[0], x[1]);
  if (!op.has("NaN")) return result;
  return select(either_nan(x[0], x[1]), std::numeric_limits<double>::quiet_NaN(), result);
}

void test_class(Op& op) {
  const Value size = abs(op.in(1));
  const double least_normal =
      size.bits() == 32 ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
  const double infinity = std::numeric_limits<double>::infinity();
  if (op.has("finite")) return op.out(size < infinity);
  if (op.has("infinite")) return op.out(equal(size, infinity));
  if (op.has("number")) return op.out(~is_nan(size));
  if (op.has("notanumber")) return op.out(is_nan(size));
  // Zero counts as normal.
  const Value subnormal = (size > 0) & (size < least_normal);
  op.out(op.has("subnormal") ? subnormal : (size < infinity) & ~subnormal);
}

}  // namespace

void add_float_forms(Family family) {
  const auto arithmetic = [&](const std::string& name, Lowering lower, Lowering lower_halves) {
    family.pure(name + "{rnd}{.ftz}{.sat}.f32", "T, T, T", lower);
    family.pure(name + "{rnd}.f64", "T, T, T", lower);
    family.pure(name + "{.rn}{.ftz}{.sat}(.f16|.f16x2)", "T, T, T", lower_halves);
  };
  using enum abi::ShortFloatOp;
  arithmetic("add", elementwise<sum>, on_short_floats<kAdd, elementwise<sum>>);
  arithmetic("sub", elementwise<difference>, on_short_floats<kSubtract, elementwise<difference>>);
  arithmetic("mul", elementwise<flushing<product>>,
             on_short_floats<kMultiply, elementwise<flushing<product>>>);
  for (const std::string name : {"mad", "fma"}) {
    family.pure(name + "(rnd){.ftz}{.sat}.f32", "T, T, T, T", elementwise<flushing<fused>>);
    family.pure(name + "(rnd).f64", "T, T, T, T", elementwise<flushing<fused>>);
  }
  family.pure("mad{.ftz}{.sat}.f32", "T, T, T, T", elementwise<flushing<fused_in_first_ptx>>);
  family.pure("fma.rn{.ftz}{.sat|.relu}(.f16|.f16x2)", "T, T, T, T",
              on_short_floats<kFused, elementwise<flushing<fused>>>);
  family.pure("fma.rn{.relu}(.bf16|.bf16x2)", "T, T, T, T",
              on_short_floats<kFusedBfloat, elementwise<flushing<fused>>>);

  const auto rounded = [&](const std::string& name, std::string_view operands, Lowering lower) {
    family.pure(name + "(rnd){.ftz}.f32", operands, lower);
    family.pure(name + "(rnd).f64", operands, lower);
  };
  rounded("div", "T, T, T", elementwise<flushing<quotient>>);
  rounded("rcp", "T, T", elementwise<reciprocal>);
  rounded("sqrt", "T, T", elementwise<root>);

  const auto sign = [&](const std::string& name, Lowering lower) {
    family.pure(name + "{.ftz}(.f16|.f16x2|.f32)", "T, T", lower);
    family.pure(name + "(.bf16|.bf16x2|.f64)", "T, T", lower);
  };
  sign("abs", elementwise<magnitude>);
  sign("neg", elementwise<negation>);
  for (const std::string name : {"min", "max"}) {
    family.pure(name + "{.ftz}{.NaN}(.f16|.f16x2|.f32)", "T, T, T", elementwise<extreme>);
    family.pure(name + "{.NaN}(.bf16|.bf16x2)", "T, T, T", elementwise<extreme>);
    family.pure(name + ".f64", "T, T, T", elementwise<extreme>);
  }
  family.pure("copysign(.f32|.f64)", "T, T, T",
              [](Op& op) { op.out(copysign(op.in(2), op.in(1))); });
  family.pure("testp(.finite|.infinite|.number|.notanumber|.normal|.subnormal)(.f32|.f64)",
              "pred, T", test_class);
}

}  // namespace anywarp::lower
