// The part of a block's scheduler that is not generated: it decides which waiting threads may go on
// when they are not all at one place. Compiled kernels call it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "abi/block.h"
#include "abi/waiting.h"

namespace anywarp::cpu {

/// Completes the warp collectives that all their members have come to.
abi::Release release_collectives(std::byte* state);
/// For when no thread is ready.
abi::Release release_all(std::byte* state);

/// Of a block that is deadlocked.
std::vector<abi::Waiters> list_waiters(std::byte* state);
/// The same as lines for the user, in which `threads` follows each group's size.
std::string describe_waiters(std::byte* state, std::string_view threads);

}  // namespace anywarp::cpu
