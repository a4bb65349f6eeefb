// Makes a device pass see the source as the host pass does. nvcc's do so by themselves, since the
// host compiler preprocesses for both. A macro or a type that differed could give one struct two
// layouts.
#pragma once

#include "cc/words.h"

namespace anywarp::cc {

Words flags_for_device_pass(const Words& host_flags);

}  // namespace anywarp::cc
