// How the CPU driver describes itself, beside the driver API.
#pragma once

namespace anywarp::abi {

/// The strings live as long as the process.
struct CpuInfo {
  const char* cpu;
  const char* llvm_version;
  unsigned simd_lanes;  ///< of 32 bits, in one register
  unsigned threads;
  // Which mistakes with pointers fault, as on a GPU.
  bool guards_against_host;
  bool guards_against_peers;
  bool guards_against_overruns;
};

}  // namespace anywarp::abi

/// False, after a message, if the device cannot start.
extern "C" [[gnu::visibility("default")]] bool anywarp_cpu_info(anywarp::abi::CpuInfo* info);
