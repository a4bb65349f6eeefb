// What a block's code is specialised on, and the layout of its saved state.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "abi/block.h"
#include "simt/ir/cpu_costs.h"
#include "support/internal_error.h"

namespace anywarp::simt {

class Remarks;

/// A gang is the threads that share the lanes of one vector: `width` consecutive ones.
struct Target {
  abi::BlockShape block;
  unsigned width = abi::kWarpSize;  ///< a power of two, up to a warp
  bool analyses = true;             ///< off: every value is varying; the reference for tests
  bool is_tuned = false;            ///< the kernel is hot, so longer code is worth its compile time
  bool is_quick = false;            ///< compile time comes first
  bool verify = false;              ///< check each plan before it is used
  Remarks* remarks = nullptr;       ///< optional; see remarks.h
  CpuCosts cpu;
  /// With gangs of 32, the one that starts each region, modulo their number.
  unsigned first_gang = 0;
  std::size_t static_shared_bytes = 0;
  std::size_t stack_bytes = 1024;  ///< what a GPU thread would have for recursion

  [[nodiscard]] unsigned gangs() const { return (block.threads() + width - 1) / width; }
  [[nodiscard]] unsigned padded_threads() const { return gangs() * width; }
  /// Of one gang's mask in memory.
  [[nodiscard]] unsigned mask_bytes() const { return std::max(1U, width / 8); }
};

/// Hands out consecutive, aligned byte ranges.
class Arena {
 public:
  std::uint64_t allocate(std::uint64_t bytes, std::uint64_t alignment) {
    support::ensure(alignment != 0, "an alignment is at least one byte");
    const std::uint64_t offset = (size_ + alignment - 1) / alignment * alignment;
    size_ = offset + bytes;
    return offset;
  }
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  std::uint64_t size_ = 0;
};

/// A kernel is past one of the compiler's stated limits.
struct LimitError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace anywarp::simt
