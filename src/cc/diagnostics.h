// One report from the several passes that Clang makes over a CUDA source.
#pragma once

#include <string>
#include <vector>

namespace anywarp::cc {

/// What the passes wrote to standard error, less each diagnostic that an earlier pass gave and
/// Clang's counts of them.
std::string merge_diagnostics(const std::vector<std::string>& reports);

}  // namespace anywarp::cc
