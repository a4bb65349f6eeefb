// How a build fails.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace anywarp::cc {

/// A fault in the command line or the input, worded for the user.
class Error : public std::runtime_error {
 public:
  template <class... Arguments>
  explicit Error(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

/// A step failed, and has said why.
class StepFailed : public std::exception {};

}  // namespace anywarp::cc
