// Device functions of the program that load the input or store the output.
//
// A kernel calls the load callback for each element and fills a packed array, the transform works
// on that, and another launch passes the result to the store callback. The kernel is the program's
// own, from toolkit/include/anywarp/cufft_callbacks.h.
#pragma once

#include "libraries/fft/plan.h"

namespace anywarp::fft {

void set_callback(cufftHandle handle, void** function, cufftXtCallbackType type,
                  void** caller_info);
void clear_callback(cufftHandle handle, cufftXtCallbackType type);
void set_callback_shared_size(cufftHandle handle, cufftXtCallbackType type, std::size_t bytes);

void submit_with_callbacks(const Plan& plan, const Array& input, const Array& output,
                           bool is_forward);

}  // namespace anywarp::fft
