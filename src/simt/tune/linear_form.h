// An integer as a sum of multiples of other values, and a constant. Like the instructions that it
// is read from, it wraps at the type's width, so it is exact whatever overflows.
#pragma once

#include <llvm/IR/Instruction.h>

#include "simt/ir/data_flow.h"

namespace anywarp::simt {

struct LinearForm {
  struct Term {
    llvm::Value* value;
    llvm::APInt factor;

    bool operator==(const Term& other) const {
      return value == other.value && factor == other.factor;
    }
  };

  llvm::SmallVector<Term, 4> terms;
  llvm::APInt constant;

  /// Takes apart only the sums and multiples that pass `opens`, and only a few dozen.
  static LinearForm of(llvm::Value* integer, InstructionTest opens);
};

}  // namespace anywarp::simt
