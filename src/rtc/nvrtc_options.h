// NVRTC's options, most of which are nvcc's.
#pragma once

#include "cc/options.h"

namespace anywarp::rtc {

struct NvrtcOptions {
  cc::Options compiler;
  /// Macros come after our headers, which NVRTC does not have and a macro named T would break.
  std::string definitions;
  bool device_by_default = false;
  bool may_cache = true;
};

/// Throws cc::Error.
NvrtcOptions parse_nvrtc_options(const cc::Words& arguments);

}  // namespace anywarp::rtc
