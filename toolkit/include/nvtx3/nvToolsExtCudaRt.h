/* NVTX names for the runtime API's objects. They do nothing. */
#pragma once
#pragma GCC system_header

#include "../driver_types.h"
#include "nvToolsExt.h"

ANYWARP_NVTX_NAME(nvtxNameCudaDevice, int device)
ANYWARP_NVTX_NAME(nvtxNameCudaStream, cudaStream_t stream)
ANYWARP_NVTX_NAME(nvtxNameCudaEvent, cudaEvent_t event)

#define nvtxNameCudaDevice nvtxNameCudaDeviceA
#define nvtxNameCudaStream nvtxNameCudaStreamA
#define nvtxNameCudaEvent nvtxNameCudaEventA
