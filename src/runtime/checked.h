// What the runtime tells `anywarp check`: the failures that a program may never look at.
#pragma once

#include <cuda_runtime_api.h>

namespace anywarp::runtime {

/// For the CPU device's library, once it has started. The rest does nothing unless that library is
/// checking the program.
void connect_to_checker(void* library);
/// For a launch with <<<...>>>, which gives its result to nobody.
void tell_of_refused_launch(cudaError_t error);
void tell_of_returned_error(int error);
void tell_of_fetched_error(cudaError_t error);

}  // namespace anywarp::runtime
