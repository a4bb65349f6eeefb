// What a kernel that is compiled for `check` or `profile` tells the device as it runs.
//
// Such a kernel runs in gangs of 32, and raises one event for the lanes of a warp that execute an
// instruction together. A kernel compiled for a normal run has none of this.
#pragma once

#include <array>
#include <cstdint>

#include "abi/block.h"

namespace anywarp::abi {

enum class Tool : std::uint8_t { kNone, kCheck, kProfile };

/// With the operands that each lane gives. An access is announced just before it is made.
enum class EventKind : std::uint8_t {
  kLoad,    ///< address; with `has_condition`, 0 if the lane is certain to drop the value
  kStore,   ///< address; for `check`, the low and the high 8 bytes of the value
  kAtomic,  ///< address; for `check`, the operand, and the new value of a compare-and-swap
  kArrive,  ///< at a barrier: its number, its thread count or 0; `detail` is the BarrierOp

  // Only for `check`
  kDepart,  ///< from a barrier, likewise
  kFence,
  kCollective,     ///< just after it: the member mask; `detail` is the WarpOp
  kStrayValue,     ///< used here: the index of the shuffle or load that gave an undefined value
  kBadLocalIndex,  ///< the offset from a local array of `detail` bytes
  kLocalArray,     ///< the address of one with `detail` bytes; a `detail` of 0 ends its life
  kSpin,           ///< a loop goes round again, which only another thread's plain write could end
  kRegisters,      ///< the kernel starts, and a GPU would give a thread about `detail` registers

  kCommitCopies,  ///< the thread's cp.async so far form a group
  kAwaitCopies,   ///< all but the last `detail` groups are complete

  // Only for `profile`
  kBasicBlock,    ///< the next `detail` sites are its source lines
  kInstructions,  ///< never raised: `detail` instructions of one line
  kBranch,        ///< 1 if the lane takes it
};

enum class Order : std::uint8_t { kPlain, kVolatile, kRelaxed, kAcquire, kRelease, kBoth };

/// How an atomic can leave memory as it was.
enum class Update : std::uint8_t { kOther, kAddOrOr, kExchange, kCompareAndSwap };

/// An instruction that raises events. A kernel's sites are an array in its code.
struct Site {
  std::uint32_t index = 0;  ///< in that array
  std::uint32_t line = 0;   ///< 0 if unknown
  std::uint32_t column = 0;
  std::uint32_t detail = 0;
  std::uint32_t operations = 0;  ///< of kInstructions: on floats, by each lane
  EventKind kind = EventKind::kLoad;
  std::uint8_t size = 0;          ///< of an access, up to 16
  std::uint8_t element_size = 0;  ///< less than `size` in a vector access
  /// Of a read: a bit for each element that must have a value, unlike a struct's padding in a copy.
  std::uint8_t computed_elements = 0;
  Order order = Order::kPlain;
  Update update = Update::kOther;
  bool block_scope = false;
  bool is_merged = false;    ///< a load of bits that are only stored back, beside a new bit-field
  bool decides = false;      ///< an atomic whose result is compared
  bool polls = false;        ///< the value read may decide whether a loop ends
  bool starts_swap = false;  ///< a plain load, whose value a compare-and-swap then tries
  bool aligned = false;      ///< a barrier that all threads must reach at this instruction
  bool writes = false;
  bool is_generic = false;      ///< the address may be in any memory
  bool copies = false;          ///< part of a cp.async
  bool lacks_value = false;     ///< a store whose event gives only the address
  bool reads_ahead = false;     ///< it may read shared memory that has no value, and drop that
  bool is_trusted = false;      ///< in a runtime that does its own synchronising
  bool in_whole_frame = false;  ///< the local array holds all of a function's own arrays
  bool is_local = false;        ///< it goes to a local array of `detail` bytes, or is stopped
  bool is_matrix = false;       ///< a piece of a matrix that the warp moves together
  bool has_condition = false;   ///< see kLoad
  /// A load whose value may never be used. If it finds no value, that is reported only once a
  /// kStrayValue names it.
  bool is_followed = false;
  const char* file = "";
  /// The calls that it was inlined through, innermost first, each as "LINE COLUMN FILE\n".
  const char* callers = "";
};

/// The unused bytes on each side of an array that kLocalArray announces.
constexpr std::uint32_t kLocalArrayGap = 512;

using LaneValues = std::array<std::uint64_t, kWarpSize>;
/// Those of idle lanes are arbitrary.
using Operands = std::array<LaneValues, 3>;

/// It takes `(BlockContext*, std::uint32_t warp, const Site*, std::uint32_t lanes, const
/// Operands*)`. After a load that `is_followed`, its std::uint32_t result has the lanes that found
/// no value.
constexpr const char* kEventService = "event";

}  // namespace anywarp::abi
