/* Tells NVIDIA's profilers when to collect. On the CPU device these do nothing. */
#pragma once

#include "driver_types.h"
#include "host_defines.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
