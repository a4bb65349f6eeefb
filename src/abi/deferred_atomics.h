// Atomics that a worker collects from the blocks that it runs, and carries out together.
#pragma once

#include <cstdint>

namespace anywarp::abi {

/// The service void (void* address, std::uint64_t operand, DeferredOp, std::uint32_t bytes), for
/// 4 or 8 bytes. The device carries the atomic out before the grid is done.
constexpr const char* kDeferAtomicService = "anywarp_defer_atomic";

enum class DeferredOp : std::uint32_t {
  kAdd,
  kAnd,
  kOr,
  kXor,
  kMin,
  kMax,
  kMinUnsigned,
  kMaxUnsigned,
  kAddFloat
};

}  // namespace anywarp::abi
