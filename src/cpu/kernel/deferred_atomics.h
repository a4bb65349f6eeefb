// The atomics that one worker has collected from its blocks (see abi/deferred_atomics.h).
//
// Integers for one address are combined as they come. Floats are kept in a list and added one after
// another when it is carried out, so that the sum is rounded just as if each had come by itself.
#pragma once

#include <vector>

#include "abi/deferred_atomics.h"

namespace anywarp::cpu {

class DeferredAtomics {
 public:
  /// The first atomic for an address is carried out at once, so that a bad address faults there.
  void add(void* address, std::uint64_t operand, abi::DeferredOp op, unsigned bytes);
  /// Carries out all that is left, and forgets the addresses.
  void finish();
  /// For when the grid has failed, and its memory may be gone.
  void discard();

 private:
  struct Entry {
    void* address = nullptr;
    abi::DeferredOp op{};
    unsigned bytes = 0;
    std::vector<std::uint64_t> operands;
  };

  static void carry_out(Entry& entry);

  /// By address. Enough for a histogram of 1024 bins to have no collisions.
  std::vector<Entry> entries_;
  std::vector<Entry*> used_;
};

}  // namespace anywarp::cpu
