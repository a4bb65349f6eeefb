// What `check` has found, as the process that ran the kernels knows it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace anywarp::findings {

enum class Kind : std::uint8_t {
  kOutOfBounds,
  kMisaligned,
  kUseAfterFree,
  kInvalidPointer,
  kUninitialized,
  kRace,
  kBarrierDivergence,
  kWarpMask,
  kLeak,
  kDeadlock,
  kFailedCall,
};

constexpr std::array kKindNames{"out-of-bounds",      "misaligned",    "use-after-free",
                                "invalid-pointer",    "uninitialized", "race",
                                "barrier-divergence", "warp-mask",     "leak",
                                "deadlock",           "failed-call"};

/// Return addresses, innermost first. The first few are in anywarp's own code.
using HostStack = std::vector<const void*>;

/// A line of device code, or else the innermost frame of `host` that is the user's.
struct Location {
  enum class Role : std::uint8_t {
    kCulprit,  ///< findings are grouped by these
    kContext,  ///< an allocation, say
    kLaunch,   ///< only worth showing if no culprit is in the user's code
  };

  Role role = Role::kCulprit;
  std::string label;  ///< "written by thread 3 of block 0"
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  HostStack host;
};

struct Finding {
  Kind kind = Kind::kRace;
  bool is_note = false;  ///< worth knowing, and no failure
  std::string kernel;    ///< demangled; empty if no kernel is involved
  std::string message;   ///< of the first occurrence
  std::string advice;    ///< the likely fix
  std::vector<Location> locations;
  /// Of the findings at the same lines, the one that reaches furthest lends the others its words.
  unsigned reach = 0;
};

}  // namespace anywarp::findings
