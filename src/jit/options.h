// What decides a kernel's machine code, besides its PTX and the CPU.
#pragma once

#include <cstddef>
#include <string>

#include "abi/block.h"
#include "abi/events.h"
#include "abi/texture.h"

namespace anywarp::simt {
class Remarks;
}

namespace anywarp::jit {

/// What a kernel's code is specialised on.
struct Specialization {
  abi::BlockShape block;
  /// cudaLimitStackSize. Only kernels that recurse depend on it.
  std::size_t stack_bytes = 1024;
  abi::TextureKinds textures;

  auto operator<=>(const Specialization&) const = default;
};

struct Options {
  unsigned width = 0;                ///< lanes in a gang; 0 to choose for each kernel
  bool analyses = true;              ///< see simt::Target
  bool verify = false;               ///< check thread IR and the plan
  std::string dump_folder;           ///< if set, the IR after each pass and the assembly go there
  simt::Remarks* remarks = nullptr;  ///< hears what `compile` decides

  abi::Tool tool = abi::Tool::kNone;
  unsigned seed = 0;  ///< under a tool, varies the order of a block's warps

  /// ANYWARP_WIDTH, ANYWARP_VERIFY and ANYWARP_DUMP. Width 1 is the reference, so it has no
  /// analyses. Throws std::invalid_argument for a bad width.
  static Options from_environment();
};

}  // namespace anywarp::jit
