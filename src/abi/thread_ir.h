// Thread IR: the LLVM IR of one GPU thread, as `lower` writes it and `simt` reads it.
//
// - The kernel is `void @name()`, the module's only external definition. Device functions are
//   internal, and take and return scalars only; an array parameter or result passes as a `ptr` to
//   the caller's alloca. Every call is direct: an indirect call is a switch over its candidates.
// - Values are i1, i8 to i128, half, float, double or ptr. There are no vectors or aggregates.
// - No operand makes an instruction undefined or poison: shifts are clamped, divisors are guarded,
//   and registers start at zero. There are no nsw, nuw, exact or inbounds flags.
// - Registers and .param variables are allocas in the entry block, reached by constant offsets, so
//   that SROA removes them. A .local variable is an entry-block alloca too.
// - Every other load, store and atomic goes through `inttoptr` of a host address, into the address
//   space below that says what is known about it. A PTX .shared address is an offset from
//   `simt.shared()`; in the other state spaces a PTX address is the host address.
// - PTX's volatile accesses are `volatile` and atomic `monotonic`; its relaxed, acquire and release
//   accesses are atomic. A vector one is a single i64 or i128 access; a plain vector access is one
//   access for each element. Scope .cta is syncscope("singlethread"), as one worker runs a block.
// - Compare-and-swap is `cmpxchg`, with its fields extracted; the other atomics are `atomicrmw`.
// - LLVM's intrinsics are those that also take vectors, and memcpy and memset.
// - A matrix operation is a call too (see matrix.h).
// - Any other external function is a service (see block.h).
// - Instructions carry the source line of their `.loc`.
#pragma once

#include <cstdint>

namespace anywarp::abi {

enum AddressSpace : unsigned {
  kGenericSpace = 0,
  kGlobalSpace = 1,
  kSharedSpace = 3,
  /// Unchanged while the kernel runs: .const, the kernel's .param, ld.global.nc, the BlockContext.
  kReadOnlySpace = 4,
  kLocalSpace = 5,
};

// These are `memory(none) speculatable nounwind willreturn`.
constexpr const char* kContext = "simt.context";        ///< i64 (): address of the BlockContext
constexpr const char* kParameters = "simt.parameters";  ///< i64 (): BlockContext::parameters
constexpr const char* kGlobals = "simt.globals";        ///< i64 (): BlockContext::globals
constexpr const char* kConstants = "simt.constants";    ///< i64 (): BlockContext::constants
constexpr const char* kShared = "simt.shared";          ///< i64 (): BlockContext::shared
constexpr const char* kThread = "simt.thread";          ///< i32 (): linear index in the block
constexpr const char* kThreadIndex = "simt.tid";        ///< i32 (i32 constant axis)
constexpr const char* kBlockSize = "simt.ntid";         ///< i32 (i32 constant axis)
constexpr const char* kIsLocal = "simt.is_local";       ///< i1 (i64 generic address)
/// With the result's and the operands' bits after the name, as in `32.16`: R (i32 constant
/// ShortFloatOp, T, T, T). The integers hold one or two numbers. Results are rounded once, to
/// nearest.
constexpr const char* kShortFloat = "simt.short_float.";

// These are `convergent nounwind`, and may read and write any memory.
/// i32 (i32 constant BarrierOp, i32 barrier, i32 thread count or 0 for all, i1 predicate)
constexpr const char* kBarrier = "simt.barrier";
/// i32 (i32 constant WarpOp, i32 member mask, i32 value, i32 source lane)
constexpr const char* kWarp = "simt.warp";
constexpr const char* kActiveMask = "simt.active_mask";  ///< i32 ()
constexpr const char* kSleep = "simt.sleep";             ///< void (): nanosleep
constexpr const char* kExit = "simt.exit";               ///< void (): followed by `unreachable`

/// void (i32 constant size, integer): the kernel fails unless the integer is a multiple of the
/// size, a power of two up to kMostAlignment. It stands before each access of global, shared or
/// generic memory, except under `check`. It is `memory(none) nomerge nounwind`, so accesses move
/// past it.
constexpr const char* kRequireAligned = "simt.require_aligned";
constexpr unsigned kMostAlignment = 16;

// Only code built with -G has these, and they may read and write any memory.
/// void (): the source line of this call starts here.
constexpr const char* kStatement = "simt.statement";
/// void (i64 address): of the {DILocalVariable, DIExpression} in the call's metadata of this name.
constexpr const char* kVariable = "simt.variable";

/// Metadata of a plain load that a GPU would serve from the cache that all its threads share.
constexpr const char* kUncached = "simt.uncached";

// Only code that is lowered for a tool has these marks.
/// void (i32 constant float operations, i1 constant is a branch): for `profile`, before each
/// instruction.
constexpr const char* kInstruction = "simt.instruction";
constexpr const char* kCommitCopies = "simt.commit_copies";  ///< void (), for `check`
constexpr const char* kAwaitCopies =
    "simt.await_copies";  ///< void (i32 constant groups that may remain)

// Metadata for the tools that watch a kernel.
/// Of one element of a vector access: {i32 its offset, i32 the size of the whole access}.
constexpr const char* kElement = "simt.element";
/// Of an access that is not the program's, but a step in carrying out some instruction.
constexpr const char* kInternal = "simt.internal";
/// Of a barrier that all threads must reach at the same instruction.
constexpr const char* kAligned = "simt.aligned";
/// Of a read, from ptx::Instruction::reads_ahead.
constexpr const char* kReadsAhead = "simt.reads_ahead";
/// An attribute of a function, from ptx::Function::is_trusted.
constexpr const char* kTrusted = "simt.trusted";

enum class ShortFloatOp : std::uint32_t {
  kExpand,  ///< from halves to the floats with the same values
  kPack,    ///< and back
  // These take and give expanded halves.
  kAdd,
  kSubtract,
  kMultiply,
  kFused,
  kFusedBfloat,  ///< on bfloat16 as it is stored
};

enum class BarrierOp : std::uint32_t { kSync, kArrive, kCount, kAll, kAny };

/// Votes, 64-bit matches and the shuffle modes are arithmetic around these. The forms without
/// `.sync` pass `simt.active_mask()` as their member mask.
enum class WarpOp : std::uint32_t {
  kSync,
  kShuffle,   ///< the value of the source lane, 0 to 31
  kBallot,    ///< the members whose value is not zero
  kMatchAny,  ///< the members whose value equals this thread's
  kAdd,
  kMinSigned,
  kMaxSigned,
  kMinUnsigned,
  kMaxUnsigned,
  kAnd,
  kOr,
  kXor,
};

}  // namespace anywarp::abi
