// What was built from source, kept for as long as all that went into it stays the same.
#pragma once

#include <functional>
#include <string>

#include "cc/build.h"
#include "support/hash.h"

namespace anywarp::cc {

/// The image that `build` gave for this command, or gives now. The options say where headers are
/// looked for.
std::string cached_build(support::Hash command, const Options& options,
                         const std::function<BuildProduct()>& build);

}  // namespace anywarp::cc
