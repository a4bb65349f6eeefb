// Many types of the runtime API are the driver's under another name.
#pragma once

#include <type_traits>

#include "runtime/call.h"

namespace anywarp::runtime {

/// The driver's type for the same value, or for a pointer to it.
template <class To, class From>
To as(From value) {
  if constexpr (std::is_convertible_v<From, To>) {
    return value;
  } else if constexpr (std::is_enum_v<From>) {
    return static_cast<To>(value);
  } else if constexpr (std::is_integral_v<To>) {
    return address_of(value);
  } else {
    static_assert(sizeof(std::remove_pointer_t<From>) == sizeof(std::remove_pointer_t<To>));
    return __builtin_bit_cast(To, value);
  }
}

/// A whole function of the API, where the driver's takes the same arguments.
template <class... Parameters, class... Arguments>
cudaError_t pass_on(CUresult (*Driver::*function)(Parameters...), Arguments... arguments) {
  return with_context(
      [&](const Driver& cu) { return (cu.*function)(as<Parameters>(arguments)...); });
}

}  // namespace anywarp::runtime
