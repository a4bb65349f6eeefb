// C++ leaves some behaviour undefined that programs count on, because nvcc and g++ give them what
// the hardware does. LLVM's optimiser would assume that it never happens, and delete or fold the
// code around it. These take that freedom away, where the compiler that we stand in for leaves it
// unused.
#pragma once

namespace llvm {
class Function;
class LoopInfo;
}  // namespace llvm

namespace anywarp::cc {

// These run before any optimisation.

/// Clang is told to make conversions from floating point to integers saturate. On the device this
/// turns them into the GPU's instructions, which saturate at 32 or 64 bits.
void convert_as_gpu(llvm::Function& function);
/// A shift by a constant that is out of range shifts every bit out, as on a GPU and as g++ folds
/// it.
void define_wide_shifts(llvm::Function& function);
/// Any byte but 0 is true.
void read_any_byte_as_bool(llvm::Function& function);
/// A kernel's `new` and `malloc` stay, even if all that it does is test whether they succeed.
void keep_allocations(llvm::Function& function);
/// A function that ends without returning its reference gives null, which its caller may ignore.
void allow_missing_references(llvm::Function& function);
/// The arithmetic of hashes and random number generators wraps, whatever its result is for.
void wrap_mixed_values(llvm::Function& function, const llvm::LoopInfo& loops);

// These run after the simplest folding, which nvcc does too: with both, `x + 1 > x` always holds.

/// Signed arithmetic wraps, except where it makes an address or counts a loop. There the optimiser
/// gains most, and nvcc's assumes as much.
void wrap_signed_overflow(llvm::Function& function);
/// A loop that only waits is not assumed to end.
void keep_waiting_loops(llvm::Function& function, const llvm::LoopInfo& loops);
/// A branch on a variable that was never set goes one way, and does not take the code after it
/// along.
void decide_unset_branches(llvm::Function& function);

// This runs once constants have been folded.

/// On the host, g++ saturates a constant as it folds it, and leaves other values to the CPU's
/// instruction, which is faster.
void convert_as_cpu(llvm::Function& function);

}  // namespace anywarp::cc
