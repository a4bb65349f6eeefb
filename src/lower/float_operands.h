// What all floating-point instructions do to their operands: .ftz, .sat, .relu and packed pairs.
#pragma once

#include <span>

#include "lower/op.h"

namespace anywarp::lower {

/// .f16 for .f16x2, .bf16 for .bf16x2; any other type itself.
ptx::Type element_type(ptx::Type type);

/// A stored subnormal becomes the zero of its sign.
Value flush_subnormal(const Op& op, Value stored, ptx::Type type);
/// Under .ftz a GPU rounds as if exponents had no limit, and then flushes: a result just below the
/// least normal number becomes zero, where plain rounding would lift it. `twice` is the doubled
/// result, rounded and stored as a .f16 or .f32, which has the digit that tells.
Value flush_tiny(const Op& op, Value result, Value twice, ptx::Type type);
/// Applies .sat or .relu, if the instruction has one, to a float or double.
Value limit_range(const Op& op, Value value);

/// One element of a source operand as a float or double, after .ftz.
Value float_element(Op& op, std::size_t operand, ptx::Type type, unsigned element);

/// Computes each element of the result from that element of every source. The 16-bit types are
/// computed in a wider type, and then rounded to nearest.
using FloatFunction = Value (*)(const Op& op, std::span<const Value> sources);
void map_floats(Op& op, FloatFunction function);

template <FloatFunction function>
void elementwise(Op& op) {
  map_floats(op, function);
}

}  // namespace anywarp::lower
