// Runs cases through any library that has the CUDA driver API.
#pragma once

#include <cstdint>
#include <string>

namespace anywarp::random {

/// Throws if it cannot. It starts no thread, so the process may still fork.
void load_driver(const std::string& library);

/// How the CPU device is to compile a case.
struct Build {
  unsigned width = 0;          ///< 0 is the device's own choice
  const char* tier = "plain";  ///< a value of ANYWARP_TIER; it is never freed
};

/// The hash of what a case's launches leave in its output.
std::uint64_t run_case(const std::string& ptx, Build build);

std::uint64_t hash_of(const std::string& bytes);

}  // namespace anywarp::random
