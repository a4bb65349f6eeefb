// Which multiplications fuse with additions. A fused pair rounds once, so the choice shows in the
// last bits, and where the sum cancels in all of them.
#pragma once

namespace llvm {
class Function;
}

namespace anywarp::cc {

/// Chooses as nvcc and NVIDIA's assembler do together, and writes the choice into the PTX, so that
/// the CPU device follows it too. Runs after all optimisation.
void contract_as_nvcc(llvm::Function& function);

}  // namespace anywarp::cc
