// Whether a tool watches the device, for code that need not know its interface.
#pragma once

namespace anywarp::cpu {

class Observer;

/// Set before the first device is made, or never.
inline Observer* observer = nullptr;

/// See Observer::Needs.
bool is_in_step_with_host();

}  // namespace anywarp::cpu
