// The error for PTX that is malformed or unsupported.
#pragma once

#include <stdexcept>

namespace anywarp::ptx {

/// The user's fault, not ours. what() names the module and PTX line, and where known the
/// instruction and the source line of its `.loc`.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace anywarp::ptx
