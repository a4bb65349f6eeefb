// The memory of a running block that no two threads share, and that observers therefore ignore.
#pragma once

#include <cstddef>
#include <cstdint>

#include "abi/block.h"
#include "cpu/memory/address_range.h"

namespace anywarp::cpu {

/// The block's state, which has its threads' local memory, and the kernel's parameters.
struct PrivateMemory {
  std::size_t state_bytes = 0;
  std::size_t parameter_bytes = 0;

  [[nodiscard]] bool holds(const abi::BlockContext& block, std::uint64_t address) const {
    return lies_within(address, block.state, state_bytes) ||
           lies_within(address, block.parameters, parameter_bytes);
  }
};

}  // namespace anywarp::cpu
