/* The name that this header had in NVTX 2. */
#pragma once

#include "nvtx3/nvToolsExtCuda.h"
