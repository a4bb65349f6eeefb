// `anywarp profile`, inside the program: counts what warps do, by kernel and source line.
#pragma once

#include <string>

#include "cpu/observer.h"

namespace anywarp::profile {

/// The counts go to a new file in `folder` when the process ends. Throws std::system_error.
cpu::Observer& make_profiler(const std::string& folder);

}  // namespace anywarp::profile
