// Running a plan on one device.
#pragma once

#include "libraries/fft/plan.h"

namespace anywarp::fft {

/// Refuses a direction that the transform does not have.
bool is_forward_for(const Problem& problem, int direction);

void submit_transform(const Plan& plan, const Array& input, const Array& output, bool is_forward);

/// As in NVIDIA's library, the plan decides the type, whichever function the program calls.
void execute(cufftHandle handle, void* input, void* output, int direction);

template <int kDirection>
void execute_real(cufftHandle handle, void* input, void* output) {
  execute(handle, input, output, kDirection);
}

}  // namespace anywarp::fft
