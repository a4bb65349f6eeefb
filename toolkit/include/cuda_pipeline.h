// The pipeline's primitives. Its C++ interface is CCCL's <cuda/pipeline>.
#pragma once

#include "cuda_pipeline_primitives.h"
