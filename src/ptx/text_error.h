// An Error with its parts kept apart, for a caller that words the message itself.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ptx/error.h"
#include "ptx/module.h"

namespace anywarp::ptx {

/// What Module::fail throws.
struct TextError : Error {
  using Error::Error;

  std::uint32_t line = 0;  ///< of the PTX
  std::string reason;
  bool is_mistake = true;  ///< or else NVIDIA's assembler may take what the parser does not
};

/// As Module::fail, for PTX that may well be valid.
[[noreturn]] void fail_as_unsupported(const Module& module, std::uint32_t line,
                                      std::string_view message);

}  // namespace anywarp::ptx
