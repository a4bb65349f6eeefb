// The functions of the device that kernels call (see abi/block.h).
#pragma once

#include <cstdint>

#include "abi/block.h"
#include "jit/kernel_cache.h"

namespace anywarp::cpu {

const jit::Services& services();

/// The device-side runtime API: dynamic parallelism.
jit::Services nested_launch_services();
/// Those of abi/pending_copies.h.
jit::Services copy_services();

template <class Result, class... Arguments>
void* as_service(Result (*function)(abi::BlockContext*, std::uint32_t, Arguments...) noexcept) {
  return reinterpret_cast<void*>(function);
}

/// Where a service was called: inside the call instruction, whose line may differ from the next's.
inline const void* call_site(const void* return_address) {
  return static_cast<const char*>(return_address) - 1;
}

/// Whether the block's grid is filling in the parameters of a nested launch there.
bool is_launch_buffer(const abi::BlockContext& block, std::uint64_t address);

}  // namespace anywarp::cpu
