// Writes a kernel's block function: its regions, and the scheduler that runs them.
#pragma once

#include "simt/widen/gang.h"

namespace anywarp::simt {

/// The gang's function is an abi::BlockFunction. Gives whether it may yield.
bool write_schedule(Gang& gang, Arena& state);

}  // namespace anywarp::simt
