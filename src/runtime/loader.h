// Bundles to a module of the driver.
#pragma once

#include <vector>

#include "runtime/driver_table.h"

namespace anywarp::runtime {

/// Loads one bundle, or links several relocatable ones, in the current context. Throws Failure,
/// after printing what the driver's compiler said, or abi::BundleError.
CUmodule load(const std::vector<const void*>& bundles, int device);

}  // namespace anywarp::runtime
