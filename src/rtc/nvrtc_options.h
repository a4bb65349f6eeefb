// NVRTC's options, most of which are nvcc's.
#pragma once

#include "cc/options.h"

namespace anywarp::rtc {

struct NvrtcOptions {
  cc::Options compiler;
  bool device_by_default = false;
};

/// Throws cc::Error.
NvrtcOptions parse_nvrtc_options(const cc::Words& arguments);

}  // namespace anywarp::rtc
