// Writes what a gang does for one instruction of a thread. Each family has a file.
#pragma once

#include <llvm/IR/IntrinsicInst.h>

#include "simt/widen/gang.h"

namespace anywarp::simt {

/// Any instruction but a phi, a terminator, or a wait that is a cut.
void widen(Gang& gang, const llvm::Instruction& instruction);

void widen_arithmetic(Gang& gang, const llvm::Instruction& instruction);
/// The mask of a comparison, or null if vectors do it better.
llvm::Value* compare_by_scalars(Gang& gang, const llvm::ICmpInst& compare);
void widen_short_float(Gang& gang, const llvm::CallInst& call);
void widen_gate(Gang& gang, const llvm::CallInst& gate);
void widen_first_lane(Gang& gang, const llvm::CallInst& call);
void widen_prefetch(Gang& gang, const llvm::CallInst& call);
void widen_alignment_test(Gang& gang, const llvm::CallInst& test);
void widen_load(Gang& gang, const llvm::LoadInst& load);
void widen_store(Gang& gang, const llvm::StoreInst& store);
/// Only one worker sees shared memory, so a store with gaps, or with lanes off, may read whole
/// vectors and write them back. The fields of `size` bytes are at `offset` from the address.
bool can_blend_into_shared(Gang& gang, const llvm::Instruction& access, std::uint64_t size);
void blend_into_shared(Gang& gang, const llvm::Instruction& access, llvm::Value* vector,
                       std::uint64_t offset);
void widen_fields(Gang& gang, const llvm::CallInst& call);
void widen_copy(Gang& gang, const llvm::MemTransferInst& copy);
void widen_atomic(Gang& gang, const llvm::Instruction& atomic);
/// The result, as a vector or a scalar, of a warp collective whose members are all in the gang.
llvm::Value* compute_collective(Gang& gang, const llvm::CallInst& call);
/// Applies one of the `llvm.vector.reduce` intrinsics to the lanes in `mask`.
llvm::Value* reduce_lanes(Gang& gang, llvm::Intrinsic::ID reduction, llvm::Value* vector,
                          llvm::Value* mask);
/// The last resort: the scalar instruction, once for each lane that is on.
void widen_lane_by_lane(Gang& gang, const llvm::Instruction& instruction);
/// The same as the slow side of a fast path, which gets no remark.
void repeat_for_each_lane(Gang& gang, const llvm::Instruction& instruction);

}  // namespace anywarp::simt
