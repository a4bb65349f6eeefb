// What compiled kernels and the CPU device agree on.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>

namespace anywarp::abi {

constexpr unsigned kWarpSize = 32;
constexpr unsigned kMaxBlockThreads = 1024;
/// Of a block's shared memory, its state, and a module's variables.
constexpr std::size_t kArenaAlignment = 1024;
/// Vector code may read and rewrite this many bytes before and after a block's shared memory.
constexpr std::size_t kSharedSlack = 1024;

struct BlockShape {
  unsigned x = 1, y = 1, z = 1;

  [[nodiscard]] unsigned threads() const { return x * y * z; }
  auto operator<=>(const BlockShape&) const = default;
};

constexpr std::uint32_t kUnknownThread = 0xffffffff;

/// One running block. The device fills it in; compiled code reads it.
struct BlockContext {
  const std::byte* parameters;  ///< laid out as the kernel declares them
  std::byte* globals;           ///< the module's .global variables
  std::byte* constants;         ///< the module's .const variables
  std::byte* shared;            ///< static shared memory, then dynamic; need not be cleared
  std::byte* state;             ///< the threads' saved values and stacks; need not be cleared
  void* device;                 ///< for the device's own services
  std::uint64_t grid_id;
  std::byte* grid_workspace;  ///< see grid_barrier.h; null unless the launch is cooperative
  std::array<std::uint32_t, 3> block_index;
  std::array<std::uint32_t, 3> grid_size;
  std::uint32_t dynamic_shared_bytes;
  std::uint32_t multiprocessor;
  std::uint32_t multiprocessor_count;
  /// 0 to start a block, 1 to continue one that has yielded.
  std::uint32_t resuming;
  /// Code built with -G writes the linear index of the thread that it is running.
  std::uint32_t running_thread = kUnknownThread;
  void* deferred_atomics = nullptr;  ///< see deferred_atomics.h
  void* pending_copies = nullptr;    ///< see pending_copies.h
  void* observer = nullptr;          ///< hears the block's events, under a tool
  /// Where nearly all the memory lies that the devices have allocated.
  const std::byte* own_addresses = nullptr;
  std::uint64_t own_address_bytes = 0;
  std::uint64_t state_bytes = 0;
};

enum class BlockStatus : std::uint32_t {
  kDone,
  /// Its threads poll memory. The context, shared memory and state must stay where they are until
  /// the block is continued, on any worker.
  kYielded,
  /// Every thread waits at a barrier or collective that can never complete.
  kDeadlocked,
};

/// The threads of a deadlocked block that wait at one place.
struct Waiters {
  const char* place;  ///< "file:line"
  unsigned threads, first_thread;
  bool at_barrier;  ///< or else at a warp collective
};

using BlockFunction = BlockStatus (*)(BlockContext*);

/// Why a kernel stops itself: the argument of the `trap` service.
enum class Trap : std::uint32_t { kInstruction, kStackOverflow, kBadFunctionPointer };

/// A service is a function of the device that kernels call, one thread at a time:
///
///     Result anywarp_service_NAME(BlockContext*, std::uint32_t thread, Arguments...)
///
/// A call to a PTX function that its module declares but does not define (vprintf, malloc, free,
/// __assertfail) is a call to the service of that name. Scalars pass as integers of their size, and
/// arrays as pointers to their bytes. There is also `void trap(Trap)`, which does not return.
constexpr const char* kServicePrefix = "anywarp_service_";
/// `void (std::uint64_t address)`: ends the kernel if the address is in plain host memory.
constexpr const char* kCheckAddressService = "check_address";
/// A gang service is called once for all the lanes of a gang that reach it. Thread IR names it with
/// this prefix, and passes constant i32 and any i64 arguments. The device gets each i64 as an array
/// with an element for each lane:
///
///     void anywarp_service_NAME(BlockContext*, std::uint32_t gang, std::uint32_t lanes, ...)
constexpr const char* kGangServicePrefix = "anywarp_service_gang.";
/// `void (BlockContext*, std::uint32_t bytes)`, which does not return: an access of that size has
/// failed thread IR's kRequireAligned.
constexpr const char* kMisalignedService = "misaligned";

}  // namespace anywarp::abi
