// Guesses how often each part of a function runs, from its loops alone.
#pragma once

#include <vector>

#include "simt/ir/flow.h"

namespace anywarp::explain {

/// For each node, how often it runs in one call of the function if no branch skips it.
std::vector<double> guess_repeats(const simt::Flow& flow);

}  // namespace anywarp::explain
