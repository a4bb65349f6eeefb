// What the compiler knows of a CPU: the one place where instruction sets differ for it.
//
// The vectors are LLVM's, so any of these values gives right code on any CPU. They only decide
// which of several right forms is written. src/jit/machine.cpp has a record for each kind of CPU.
#pragma once

#include <cstdint>

namespace anywarp::simt {

constexpr std::uint64_t kCacheLine = 64;

struct CpuCosts {
  const char* name = "128-bit vectors";
  /// Of 32 bits, in one vector register.
  unsigned lanes = 4;
  unsigned registers = 16;
  /// A mask lives in a register of its own, a bit for each lane. Otherwise it is a vector.
  bool has_mask_registers = false;
  /// Of the smallest element that one instruction loads or stores under a mask.
  unsigned smallest_masked_bytes = 4;
  /// Of the smallest element that is gathered. Smaller ones are loaded lane by lane.
  unsigned smallest_gathered_bytes = 4;
  /// How many floats may be live at once in a kernel that gets four registers for each.
  int most_live_floats = 7;
  /// Of each field, in one step of interleaving structs. LLVM does badly on longer shuffles.
  unsigned interleaved_bytes = 32;
  /// How far ahead to prefetch, in bytes that the block moves through one access.
  std::uint64_t prefetch_lead_bytes = 4096;
  /// An array that is larger than this leaves the caches before it is read again.
  std::uint64_t cached_bytes = 32 << 20;

  [[nodiscard]] bool can_mask(std::uint64_t element_bytes) const {
    return element_bytes >= smallest_masked_bytes && element_bytes <= 8;
  }
  [[nodiscard]] bool can_gather(std::uint64_t element_bytes) const {
    return element_bytes >= smallest_gathered_bytes && element_bytes <= 8;
  }
};

}  // namespace anywarp::simt
