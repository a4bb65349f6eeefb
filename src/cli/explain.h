// anywarp explain: what the CPU device makes of each source line.
#pragma once

#include "cc/words.h"

namespace anywarp::cli {

/// Gives the exit status.
int explain(const cc::Words& arguments);

}  // namespace anywarp::cli
