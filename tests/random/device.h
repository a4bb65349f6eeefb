// Runs cases through any library that has the CUDA driver API.
#pragma once

#include <cstdint>
#include <string>

namespace anywarp::random {

/// Throws if it cannot. It starts no thread, so the process may still fork.
void load_driver(const std::string& library);

/// The hash of what a case leaves in its output. Width 0 is the device's own choice.
std::uint64_t run_case(const std::string& ptx, unsigned width);

std::uint64_t hash_of(const std::string& bytes);

}  // namespace anywarp::random
