// The C++ interface of NVTX, of which CCCL carries a copy.
#pragma once

#include <cuda/__nvtx/nvtx3.h>
