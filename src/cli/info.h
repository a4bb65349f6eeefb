// anywarp info: the devices, the cache and the versions.
#pragma once

namespace anywarp::cli {

/// Returns the exit status, which is 1 if the device that ANYWARP_DEVICE picks cannot be used.
int info();

}  // namespace anywarp::cli
