// The Clang commands that options stand for. The caller adds what to make, and where.
#pragma once

#include <string>

#include "cc/options.h"

namespace anywarp::cc {

Words device_command(const Options& options, const Input& input, const Architecture& architecture);

/// What a device command needs to write PTX and its table; see abi/side_table.h.
Words ptx_goal(const std::string& ptx_file, const std::string& side_table_file);

/// For C, C++, or the host side of CUDA source.
Words host_command(const Options& options, const Input& input);

Words link_command(const Options& options, const Words& objects);

}  // namespace anywarp::cc
