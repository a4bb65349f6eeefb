// The matrix operations of abi/matrix.h. Each warp has an area of the block's state through which
// their operands pass, and each kind of operation is one vectorised routine, called once for the
// warp.
#pragma once

#include <llvm/IR/Module.h>

#include "abi/matrix.h"
#include "simt/ir/target.h"

namespace anywarp::simt {

class Gang;

/// Replaces each operation with *steps*: registers are put into the area, the routine is called,
/// and registers are got back. A routine takes an i64 address for the result and for each operand,
/// and then any stride.
void place_matrices(llvm::Module& module, const Target& target, Arena& state);

bool is_matrix_step(const llvm::CallInst& call);
void widen_matrix_step(Gang& gang, const llvm::CallInst& call);

/// Gives the routines their bodies, which need no further optimisation.
void write_matrix_routines(llvm::Module& module);

}  // namespace anywarp::simt
