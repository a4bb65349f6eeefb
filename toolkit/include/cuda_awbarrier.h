// The barrier's primitives. Its C++ interface is CCCL's <cuda/barrier>.
#pragma once

#include "cuda_awbarrier_primitives.h"
