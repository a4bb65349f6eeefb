/* Tells a profiler when to collect. None is ever attached, so these do nothing. */
#pragma once

#include "cuda.h"

static __inline__ CUresult cuProfilerStart(void) { return CUDA_SUCCESS; }
static __inline__ CUresult cuProfilerStop(void) { return CUDA_SUCCESS; }
