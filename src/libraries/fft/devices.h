// Plans for several devices.
//
// The CPU's devices share their cores, so nothing is gained by dividing the work. The pieces are
// brought together, transformed as one array, and spread again as the manual describes.
#pragma once

#include "libraries/fft/plan.h"

namespace anywarp::fft {

/// Refuses what NVIDIA's library cannot do on so many devices.
void require_spreadable(const Problem& problem, int devices);

void set_devices(cufftHandle handle, int count, const int* devices);
void allocate_spread(cufftHandle handle, cudaLibXtDesc** array, cufftXtSubFormat format);
void free_spread(cudaLibXtDesc* array);
void copy_spread(cufftHandle handle, void* to, void* from, cufftXtCopyType type);
void query_plan(cufftHandle handle, void* answer, cufftXtQueryType type);

void execute_spread(cufftHandle handle, cudaLibXtDesc* input, cudaLibXtDesc* output, int direction);

template <int kDirection>
void execute_spread_real(cufftHandle handle, cudaLibXtDesc* input, cudaLibXtDesc* output) {
  execute_spread(handle, input, output, kDirection);
}

}  // namespace anywarp::fft
