// Addresses that have no provable shape often have one when the kernel runs: a clamped index away
// from the edges, `i % width`, an index merged after a branch. Testing for it costs a fraction of a
// gather.
#pragma once

#include "simt/widen/addresses.h"

namespace anywarp::simt {

/// Indices that come from memory lane by lane are not worth the test.
bool may_be_regular(const Gang& gang, const llvm::Instruction& access);

struct Guess {
  llvm::Value* holds = nullptr;  ///< for the lanes that are on
  Spans spans;
  Parts address;

  /// That the lanes of each row of the block are `stride` bytes apart.
  static std::optional<Guess> of(Gang& gang, const ScatteredAddresses& addresses,
                                 std::uint64_t size, std::uint64_t stride);
};

}  // namespace anywarp::simt
