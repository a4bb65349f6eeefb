/* Tells a profiler when to collect. None is ever attached, so these do nothing. */
#pragma once

#include "driver_types.h"
#include "host_defines.h"

static __inline__ cudaError_t cudaProfilerStart(void) { return cudaSuccess; }
static __inline__ cudaError_t cudaProfilerStop(void) { return cudaSuccess; }
