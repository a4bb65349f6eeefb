/* The old name for the math library's declarations, which come with the runtime's. */
#pragma once

#include "cuda_runtime.h"
