// Correctly rounded floating-point arithmetic.
#include <array>
#include <limits>
#include <string>
#include <vector>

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
  const auto arithmetic = [&](const std::string& name, Lowering lower) {
    family.pure(name + "{rnd}{.ftz}{.sat}.f32", "T, T, T", lower);
    family.pure(name + "{rnd}.f64", "T, T, T", lower);
    family.pure(name + "{.rn}{.ftz}{.sat}(.f16|.f16x2)", "T, T, T", lower);
  };
  arithmetic("add", elementwise<sum>);
  arithmetic("sub", elementwise<difference>);
  arithmetic("mul", elementwise<flushing<product>>);
  for (const std::string name : {"mad", "fma"}) {
    family.pure(name + "(rnd){.ftz}{.sat}.f32", "T, T, T, T", elementwise<flushing<fused>>);
    family.pure(name + "(rnd).f64", "T, T, T, T", elementwise<flushing<fused>>);
  }
  family.pure("mad{.ftz}{.sat}.f32", "T, T, T, T", elementwise<flushing<fused_in_first_ptx>>);
  family.pure("fma.rn{.ftz}{.sat|.relu}(.f16|.f16x2)", "T, T, T, T", elementwise<flushing<fused>>);
  family.pure("fma.rn{.relu}(.bf16|.bf16x2)", "T, T, T, T", elementwise<flushing<fused>>);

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
