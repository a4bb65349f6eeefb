// The shape of a pure instruction's result, from the shapes of its operands.
#pragma once

#include <llvm/IR/Instruction.h>

#include "simt/plan/shape.h"

namespace anywarp::simt {

/// Pointers count as 64-bit integers.
unsigned bits_of(const llvm::Type* type);
/// Only these types have rows and offsets; the others are uniform or varying.
bool is_index_type(const llvm::Type* type);

/// No lane's offset takes its value past the end of the type's range.
bool never_overflows(const Shape& shape, bool is_signed);

/// `operands` leaves out a call's callee.
Shape shape_of_pure(const llvm::Instruction& instruction, llvm::ArrayRef<Shape> operands,
                    unsigned width);

/// The values between which `instruction` wraps, if it is one that can introduce a wrap.
std::optional<llvm::ConstantRange> wrapping_range(const llvm::Instruction& instruction);

}  // namespace anywarp::simt
