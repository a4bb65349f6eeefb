// The memory through which the blocks of a cooperative launch meet.
//
// The driver gives each cooperative launch a workspace, however the launch was made, and a kernel
// reads its address from two special registers: the high half from %envreg1 and the low half from
// %envreg2. Any other launch reads 0, or on a GPU what its stream's last cooperative one did.
// NVIDIA describes this in its open-source cuda-oxide project. The CPU device does the same, so one
// barrier (anywarp/block_groups.h) serves both, and the runtime has nothing to set up.
#pragma once

#include <cstdint>

namespace anywarp::abi {

struct GridWorkspace {
  std::uint32_t bytes = sizeof(GridWorkspace);
  /// Counts the blocks that have arrived, below a phase bit that the last of them flips.
  std::uint32_t barrier = 0;
};

}  // namespace anywarp::abi
