// Source files as reports quote them.
#pragma once

#include <string>
#include <vector>

namespace anywarp::support {

/// The lines, without their ends and without a byte order mark. There are none if the path is not
/// that of a regular file that can be read.
std::vector<std::string> read_source_lines(const std::string& path);

}  // namespace anywarp::support
