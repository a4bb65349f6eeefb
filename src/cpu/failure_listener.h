// Who hears of each device's failure. See abi/device_failures.h.
#pragma once

#include <atomic>

namespace anywarp::cpu {

inline std::atomic<void (*)(int ordinal)> failure_listener = nullptr;

}  // namespace anywarp::cpu
