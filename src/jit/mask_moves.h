// Works around a fault in LLVM 22's code for AVX-512.
#pragma once

namespace anywarp::jit {

/// Holds for all the code that this process generates afterwards.
void protect_mask_moves();

}  // namespace anywarp::jit
