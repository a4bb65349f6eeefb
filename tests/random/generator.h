// Random PTX kernels that have one defined result on a GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace anywarp::random {

/// A case is a PTX module with `random_kernel(input, output, zero)`, whose first line is
/// `// launch BLOCKS X Y Z OUTPUT_BYTES`. The input never changes, and the output starts as zeros.
///
/// Or its first line is `// launches X Y Z OUTPUT_BYTES`, and each launch has a line
/// `// grid X Y Z ARGUMENT...`. An argument is a number, or an address such as `input+64`, and a
/// struct takes one for each 8 bytes. Such an output starts as copies of the input.
constexpr const char* kKernel = "random_kernel";
constexpr std::size_t kInputBytes = std::size_t{1} << 20;

/// A case stays valid without the lines from one of these marks to its partner.
constexpr const char* kOpenMark = "//(";
constexpr const char* kCloseMark = "//)";

/// Marks a case in which a lane polls for a store that follows the same loop in another lane. The
/// manual promises progress, but on a Hopper GPU most such cases hang.
constexpr const char* kCpuOnlyMark = "// for the CPU only";

/// From this seed on, kernels are mostly uniform loops around barriers, as tuned CUDA code is.
constexpr std::uint64_t kFirstTiledSeed = 1'000'000;

/// From this seed on, kernels are the index arithmetic that tuning is for. See index_writer.h.
constexpr std::uint64_t kFirstIndexSeed = 2'000'000;

std::string generate(std::uint64_t seed);

/// SplitMix64, as the standard distributions differ between libraries.
inline std::uint64_t next_random(std::uint64_t& state) {
  std::uint64_t bits = state += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

}  // namespace anywarp::random
