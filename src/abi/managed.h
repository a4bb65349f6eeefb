// How a __managed__ variable passes from the compiler to the runtime.
//
// The runtime allocates it as managed memory, so that it has one address on the host and on every
// device. Device code finds that address in a ManagedRecord. Host code asks for it by the
// variable's shadow, which is a pointer that the runtime keeps.
#pragma once

#include <cstdint>
#include <string_view>

namespace anywarp::abi {

/// The variable's name follows, to give that of its record in the PTX.
inline constexpr char kManagedPrefix[] = "__anywarp_managed_v1_";

inline bool is_managed_record(std::string_view name) { return name.starts_with(kManagedPrefix); }

struct ManagedRecord {
  std::uint64_t address;  ///< set by the runtime
  std::uint64_t size;
  std::uint64_t alignment;
  std::uint64_t initial_value;  ///< a device address, or 0 for zeros
};

/// Takes the arguments of __cudaRegisterVar.
inline constexpr char kRegisterManaged[] = "__cudaRegisterManagedShadow";
/// void*(void** shadow)
inline constexpr char kResolveManaged[] = "__cudaResolveManagedShadow";

}  // namespace anywarp::abi
