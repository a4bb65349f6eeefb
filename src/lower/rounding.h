// IEEE arithmetic in every rounding mode, as straight-line code that only ever rounds to nearest.
#pragma once

#include "lower/value.h"
#include "ptx/types.h"

namespace anywarp::lower {

// These take floats or doubles.
Value add(Value a, Value b, Rounding rounding);
Value multiply(Value a, Value b, Rounding rounding);
Value divide(Value a, Value b, Rounding rounding);
Value square_root(Value a, Rounding rounding);
Value multiply_add(Value a, Value b, Value c, Rounding rounding);

/// The bits of a .f16 or .bf16 as a float. A .f32 or .f64 stays as it is.
Value decode_float(Value stored, ptx::Type type);
/// A float or double as it is stored in `type`.
Value encode_float(Value value, ptx::Type type, Rounding rounding);

}  // namespace anywarp::lower
