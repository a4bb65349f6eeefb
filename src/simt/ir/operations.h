// Recognises the operations of thread IR (abi/thread_ir.h) that mean something to this folder.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

#include "abi/matrix.h"
#include "abi/thread_ir.h"

namespace anywarp::simt {

/// i64 (): BlockContext::state. This and the next arise only inside this folder.
constexpr const char* kState = "simt.state";
/// i64 (): the thread's own local memory.
constexpr const char* kFrame = "simt.frame";
/// void (i64 address, i64 lead, i32 constant size): memory that far ahead will soon be wanted.
constexpr const char* kPrefetch = "simt.prefetch";
/// void (ptr, fields...): stores integers of one size side by side.
constexpr const char* kStoreFields = "simt.store_fields";
constexpr std::size_t kMaxFields = 4;
/// The most that is loaded or stored for one lane at once, before fields are sorted into vectors.
constexpr unsigned kRecordBytes = 16;
/// Fields of this size together, which are only loaded to be stored, become one memmove.
constexpr unsigned kCopyBytes = 16;
/// i32 (i32 constant site, up to three i64): raises one of abi/events.h, in gangs of 32. The result
/// is the lane's bit of the answer.
constexpr const char* kEvent = "simt.event";
/// The array of abi::Site that those events index.
constexpr const char* kSites = "anywarp_sites";
/// i1 (value, bound, value, bound...): true only if every lane of the gang is on, and in each of
/// them every value is below its bound, as unsigned numbers.
constexpr const char* kWholeGang = "simt.whole_gang";
/// T (T), with the type's width after the name: any value that the gang's lanes share. Code is
/// fast if it is the first lane's.
constexpr const char* kFirstLane = "simt.first_lane.";
/// Metadata of a sext: in the threads that run it, the operand is kWrapMargin or more from
/// wrapping.
constexpr const char* kNoWrap = "simt.no_wrap";
constexpr std::int64_t kWrapMargin = 1 << 24;
/// Metadata of an atomic: {i32 abi::DeferredOp}.
constexpr const char* kDeferred = "simt.deferred";
/// In widened code, <32 x i32> (values, source lanes).
constexpr const char* kPermute = "simt.permute";

bool is_call_to(const llvm::Value& value, llvm::StringRef name);
bool is_first_lane(const llvm::Value& value);
/// Calls one of the operations that take nothing and have no effect.
llvm::Value* call_getter(llvm::IRBuilderBase& builder, llvm::StringRef name, llvm::Type* type);
/// Replaces every call to `name`; the builder stands at the call.
void replace_calls(
    llvm::Module& module, llvm::StringRef name,
    llvm::function_ref<llvm::Value*(llvm::IRBuilderBase&, llvm::CallInst&)> replacement);

std::optional<abi::BarrierOp> barrier_op(const llvm::Instruction& instruction);
std::optional<abi::ShortFloatOp> short_float_op(const llvm::Value& value);
std::optional<abi::WarpOp> warp_op(const llvm::Instruction& instruction);
/// Of an operation of thread IR, or of the routine that stands for it after place_matrices.
std::optional<abi::MatrixOp> matrix_op(const llvm::Function& function);
/// The same, of the function that the instruction calls.
std::optional<abi::MatrixOp> matrix_op(const llvm::Instruction& instruction);

/// The barrier's number, if all the block's threads take part in it and it gives no result.
std::optional<unsigned> plain_barrier(const llvm::Instruction& barrier, unsigned block_threads);

/// Old code expects a warp to make this access, or ask for its active mask, in step.
bool needs_lockstep(const llvm::Instruction& instruction);
/// Whether it matters to the instruction which threads share a warp.
bool acts_by_warp(const llvm::Instruction& instruction);

/// Where a load of the kernel's parameters, or of the BlockContext, reads. `base` is the operation
/// that gives their address.
std::optional<std::int64_t> offset_in(llvm::StringRef base, const llvm::Value& load);
/// The same for every thread of a block: a base address, a parameter, the block's index.
bool is_block_constant(const llvm::Value& value);
/// Follows from a few constants and block constants.
bool is_fixed_for_block(const llvm::Value& value);
/// Computes its result from its operands alone.
bool is_pure(const llvm::Instruction& instruction);

/// The address operand of a load, store or atomic; otherwise null.
const llvm::Value* address_of(const llvm::Instruction& instruction);
/// An integer address, as a value and a constant that is added to it.
struct Displaced {
  llvm::Value* base = nullptr;
  std::int64_t offset = 0;

  /// The base is null if the pointer was not made from an integer.
  static Displaced of_pointer(const llvm::Value* pointer);
  static Displaced of(llvm::Value* address);
};
unsigned space_of(const llvm::Instruction& access);
/// Whether another thread could change the memory that it reaches.
bool others_may_write(const llvm::Instruction& access);

/// Kinds of memory that never overlap. Generic pointers may reach all but the first.
enum class Memory : std::uint8_t { kBookkeeping, kGlobal, kShared, kLocal, kGeneric };

Memory memory_of(const llvm::Instruction& access);
/// Of what a load, store or atomic moves, in bytes.
std::uint64_t access_size(const llvm::Instruction& access);

/// The type in which a gang computes one lane of `type`.
llvm::Type* lane_type(llvm::Type* type);

}  // namespace anywarp::simt
