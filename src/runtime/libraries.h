// Loads cuBLAS and its kin for the device in use: anywarp's for the CPU, and NVIDIA's for a GPU.
#pragma once

namespace anywarp::runtime {

bool is_in_loaded_library(const char* function);

}  // namespace anywarp::runtime
