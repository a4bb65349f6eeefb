/* NVTX names for the driver API's objects. They do nothing. */
#pragma once
#pragma GCC system_header

#include "../cuda.h"
#include "nvToolsExt.h"

ANYWARP_NVTX_NAME(nvtxNameCuDevice, CUdevice device)
ANYWARP_NVTX_NAME(nvtxNameCuContext, CUcontext context)
ANYWARP_NVTX_NAME(nvtxNameCuStream, CUstream stream)
ANYWARP_NVTX_NAME(nvtxNameCuEvent, CUevent event)

#define nvtxNameCuDevice nvtxNameCuDeviceA
#define nvtxNameCuContext nvtxNameCuContextA
#define nvtxNameCuStream nvtxNameCuStreamA
#define nvtxNameCuEvent nvtxNameCuEventA
