// Finds the facts of a launch (abi/launch_facts.h), and compares and merges them.
#pragma once

#include <cstddef>
#include <span>

#include "abi/launch_facts.h"

namespace anywarp::cpu {

abi::LaunchFacts facts_of(const std::array<std::uint32_t, 3>& grid,
                          std::span<const std::byte> parameters,
                          std::span<const abi::ParameterWord> words);

/// Whether code that relies on `general` may run a launch of which `particular` holds.
bool covers(const abi::LaunchFacts& general, const abi::LaunchFacts& particular);

/// Whether each number that is known has one value.
bool is_exact(const abi::LaunchFacts& facts);

/// Covers both. A number that differs between them gets room to go on changing.
abi::LaunchFacts generalise(const abi::LaunchFacts& left, const abi::LaunchFacts& right);

}  // namespace anywarp::cpu
