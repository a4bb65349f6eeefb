// The Clang commands that options stand for. The caller adds what to make, and where.
#pragma once

#include <string>

#include "cc/options.h"

namespace anywarp::cc {

Words device_command(const Options& options, const Input& input, const Architecture& architecture);

/// For C, C++, or the host side of CUDA source.
Words host_command(const Options& options, const Input& input);

Words link_command(const Options& options, const Words& objects);

}  // namespace anywarp::cc
