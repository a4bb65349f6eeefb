// What decides a kernel's machine code, besides its PTX and the CPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "abi/block.h"
#include "abi/events.h"
#include "abi/launch_facts.h"
#include "abi/texture.h"

namespace anywarp::simt {
class Remarks;
}

namespace anywarp::jit {

/// How much compile time a kernel has earned. All tiers give the same results.
enum class Tier : std::uint8_t {
  kFirst,  ///< quick for a long kernel, and plain for a short one
  kQuick,  ///< compiled in the least time
  kPlain,  ///< optimised, and good for any launch
  kTuned,  ///< faster, for launches like those that have been seen
};

/// What a kernel's code is specialised on.
struct Specialization {
  abi::BlockShape block;
  /// cudaLimitStackSize. Only kernels that recurse depend on it.
  std::size_t stack_bytes = 1024;
  abi::TextureKinds textures;
  bool has_host_pointer = false;  ///< among its arguments, and so must test each address

  Tier tier = Tier::kPlain;
  abi::LaunchFacts facts;  ///< of tuned code
  unsigned width = 0;  ///< of tuned code: one of CodeFacts::rival_widths, or 0 for the usual one

  auto operator<=>(const Specialization&) const = default;
};

struct Options {
  unsigned width = 0;                ///< lanes in a gang; 0 to choose for each kernel
  bool analyses = true;              ///< see simt::Target
  bool verify = false;               ///< check thread IR and the plan
  std::string dump_folder;           ///< if set, the IR after each pass and the assembly go there
  simt::Remarks* remarks = nullptr;  ///< hears what `compile` decides

  /// If set, every launch waits for code of this tier and runs no other.
  std::optional<Tier> only_tier;
  /// For tests: that code is tuned to all the kernel's launches so far, so arguments get ranges.
  bool merges_launches = false;

  abi::Tool tool = abi::Tool::kNone;
  unsigned seed = 0;  ///< under a tool, varies the order of a block's warps

  /// ANYWARP_WIDTH, ANYWARP_TIER, ANYWARP_VERIFY and ANYWARP_DUMP. Width 1 is the reference, so it
  /// has no analyses unless it is tuned. Throws std::invalid_argument for a bad value.
  static Options from_environment();
};

}  // namespace anywarp::jit
