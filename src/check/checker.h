// `anywarp check`, inside the program: finds bad accesses, races, and misuse of barriers and masks.
#pragma once

#include <string>

#include "cpu/observer.h"

namespace anywarp::check {

/// Its findings go to a new file in `folder`. Throws std::system_error or std::bad_alloc.
cpu::Observer& make_checker(const std::string& folder, unsigned seed);

}  // namespace anywarp::check
