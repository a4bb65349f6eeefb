// What Clang needs in order to stand in for the host compiler that a build was written for.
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

/// Flags written for GCC, less those that Clang lacks and that leave a program's meaning alone.
Words flags_for_clang(const Words& host_flags);

bool uses_openmp(const Words& host_flags);

}  // namespace anywarp::cc
