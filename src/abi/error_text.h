// The names and descriptions of error codes.
#pragma once

namespace anywarp::abi {

struct ErrorText {
  const char* name;
  const char* description;
};

inline ErrorText runtime_error_text(int error) {
  switch (error) {
#define ANYWARP_RUNTIME_ERROR(number, name, description) \
  case number:                                           \
    return {#name, description};
#define ANYWARP_DRIVER_ERROR(number, name, description)
#include <anywarp/error_codes.inc>
    default:
      return {"unrecognized error code", "unrecognized error code"};
  }
}

/// Both are null for an unknown code.
inline ErrorText driver_error_text(int error) {
  switch (error) {
#define ANYWARP_RUNTIME_ERROR(number, name, description)
#define ANYWARP_DRIVER_ERROR(number, name, description) \
  case number:                                          \
    return {#name, description};
#include <anywarp/error_codes.inc>
    default:
      return {nullptr, nullptr};
  }
}

}  // namespace anywarp::abi
