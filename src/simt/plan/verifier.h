// Checks a finished plan against the promises of flow.h, plan.h and shape.h.
#pragma once

#include "simt/plan/plan.h"

namespace anywarp::simt {

/// Throws support::InternalError, with the block that is at fault.
void verify_plan(const Plan& plan);

}  // namespace anywarp::simt
