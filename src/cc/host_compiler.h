// What Clang needs in order to see host code as the compiler that -ccbin names would.
#pragma once

#include <string>

#include "cc/options.h"
#include "cc/steps.h"

namespace anywarp::cc {

/// The program that -ccbin means, which may name its folder.
std::string host_compiler_program(const std::string& value);

/// Clang's flags for that compiler's C++ library, and for the include folders that it adds if it
/// is a wrapper such as mpicxx.
Words host_compiler_flags(const std::string& program, Steps& steps);

}  // namespace anywarp::cc
