// What one access by a warp costs a GPU.
#pragma once

#include <cstdint>

#include "abi/events.h"

namespace anywarp::profile {

constexpr unsigned kSectorBytes = 32;
constexpr unsigned kBanks = 32;
constexpr unsigned kBankBytes = 4;

/// How many different aligned units of `1 << shift` bytes the lanes' addresses lie in.
unsigned count_units(const abi::LaneValues& addresses, std::uint32_t lanes, unsigned shift);

/// The passes over shared memory's banks beyond those that accesses of this size need anyway.
unsigned count_bank_conflicts(const abi::LaneValues& addresses, std::uint32_t lanes, unsigned size);

}  // namespace anywarp::profile
