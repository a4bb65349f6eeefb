// The names of C++ functions and variables, as their source spells them.
#pragma once

#include <string>

namespace anywarp::support {

/// A name that is not mangled, or that cannot be read, stays as it is.
std::string demangle(const std::string& name);

}  // namespace anywarp::support
