// Functions of CUDA 13.0 that the CPU device lacks.
#pragma once

#include <string_view>

namespace anywarp::driver {

/// A function that fails with a message, or null if the name is not one of them. Clients take a
/// driver that finds no such function to be broken, even if they never call it.
void* find_refusal(std::string_view name);

}  // namespace anywarp::driver
