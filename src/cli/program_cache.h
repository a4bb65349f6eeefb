// Programs built from source, kept for as long as all that went into them stays the same.
#pragma once

#include <string>

#include "cc/options.h"

namespace anywarp::cli {

/// The bytes of the executable that these options build. Throws as cc::build does.
std::string cached_program(const cc::Options& options);

}  // namespace anywarp::cli
