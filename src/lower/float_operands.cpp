// Unpacks, flushes, limits and packs floating-point operands.
#include "lower/float_operands.h"

#include <cstdint>
#include <vector>

#include "lower/frame.h"
#include "lower/kernel_module.h"
#include "lower/rounding.h"

namespace anywarp::lower {

using ptx::Type;

Type element_type(Type type) {
  if (type == Type::kF16x2) return Type::kF16;
  return type == Type::kBf16x2 ? Type::kBf16 : type;
}

namespace {

/// Spares later instructions their .ftz of this value.
Value known_flushed(const Op& op, Value stored) {
  if (stored.is_float()) op.frame().flushed().insert(stored.ir());
  return stored;
}

/// Constants are folded while they are lowered, without regard to the mode.
bool cpu_flushes(const Op& op, Value stored, Type type) {
  return type == Type::kF32 && op.kernel().flush_mode() && !llvm::isa<llvm::Constant>(stored.ir());
}

/// Whether an operand's bits may reach the result without any arithmetic.
bool copies_bits(const Op& op) {
  const std::string_view name = op.name();
  if (name == "cvt") return op.type() == op.type(1);
  return name == "min" || name == "max" || name == "abs" || name == "neg" || name == "sin";
}

}  // namespace

Value flush_tiny(const Op& op, Value result, Value twice, Type type) {
  if (cpu_flushes(op, result, type)) return known_flushed(op, result);
  const Value is_tiny = abs(decode_float(twice, type)) < (type == Type::kF16 ? 0x1p-13 : 0x1p-125);
  return known_flushed(op, select(is_tiny, copysign(result.like(0), result), result));
}

Value flush_subnormal(const Op& op, Value stored, Type type) {
  if (op.frame().flushed().contains(stored.ir())) return stored;
  if (cpu_flushes(op, stored, type)) {
    if (!copies_bits(op)) return stored;
    llvm::IRBuilder<>& builder = op.frame().builder();
    return known_flushed(
        op, {builder, builder.CreateUnaryIntrinsic(llvm::Intrinsic::canonicalize, stored.ir())});
  }
  std::uint64_t exponent = type == Type::kF16 ? 0x7c00 : 0x7f80;
  if (type == Type::kF32) exponent = 0x7f80'0000;
  if (type == Type::kF64) exponent = 0x7ff0'0000'0000'0000;
  const Value bits = stored.as_signed();
  const Value flushed = select(equal(bits & exponent, 0), bits & bits.lowest(), bits);
  return stored.is_float() ? known_flushed(op, flushed.as_float()) : flushed.as_unsigned();
}

Value limit_range(const Op& op, Value value) {
  if (op.has("sat")) return select(value > 0, select(value < 1, value, 1), 0);
  return op.has("relu") ? select(value <= 0, 0, value) : value;
}

Value float_element(Op& op, std::size_t operand, Type type, unsigned element) {
  Value stored = op.in(operand);
  if (element_type(type) != type) stored = stored.field(16 * element, 16);
  if (op.has("ftz")) stored = flush_subnormal(op, stored, element_type(type));
  return decode_float(stored, element_type(type));
}

void map_floats(Op& op, FloatFunction function) {
  const Type type = element_type(op.type());
  const auto compute = [&](unsigned element) {
    std::vector<Value> sources;
    for (std::size_t i = 1; i < op.operands().size(); ++i) {
      sources.push_back(float_element(op, i, op.type(), element));
    }
    const Value stored =
        encode_float(limit_range(op, function(op, sources)), type, Rounding::kNearest);
    if (!op.has("ftz")) return stored;
    return cpu_flushes(op, stored, type) ? known_flushed(op, stored)
                                         : flush_subnormal(op, stored, type);
  };
  const Value low = compute(0);
  op.out(type == op.type() ? low : join(compute(1), low));
}

}  // namespace anywarp::lower
