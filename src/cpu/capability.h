// The limits of compute capability 8.0, which the CPU device has.
#pragma once

#include <array>
#include <cstddef>

namespace anywarp::cpu {

constexpr unsigned kArchitecture = 80;
constexpr std::array<unsigned, 3> kMaxBlockSize{1024, 1024, 64};
constexpr std::array<unsigned, 3> kMaxGridSize{0x7fffffff, 65535, 65535};
constexpr unsigned kMultiprocessorThreads = 2048;
constexpr unsigned kMultiprocessorBlocks = 32;
constexpr unsigned kMultiprocessorRegisters = 65536;
/// Few enough that registers never limit occupancy, as they do not on a CPU.
constexpr unsigned kThreadRegisters = kMultiprocessorRegisters / kMultiprocessorThreads;

constexpr std::size_t kMultiprocessorSharedBytes = std::size_t{164} << 10;
constexpr std::size_t kReservedSharedBytes = 1024;
constexpr std::size_t kDefaultSharedBytes = std::size_t{48} << 10;
constexpr std::size_t kOptInSharedBytes = kMultiprocessorSharedBytes - kReservedSharedBytes;
constexpr std::size_t kConstantBytes = std::size_t{64} << 10;
constexpr std::size_t kMaxParameterBytes = 32764;
constexpr std::size_t kMaxLocalBytes = std::size_t{512} << 10;
constexpr std::size_t kMaxAccessPolicyWindowBytes = (std::size_t{128} << 20) - 4096;
constexpr std::size_t kMaxPitch = 0x7fffffff;
/// Of allocations and pitches. CUDA promises 256; GPUs give this.
constexpr std::size_t kAllocationAlignment = 512;

constexpr int kLeastPriority = 0;
constexpr int kGreatestPriority = -5;

constexpr std::size_t round_up(std::size_t value, std::size_t unit) {
  return (value + unit - 1) / unit * unit;
}

}  // namespace anywarp::cpu
