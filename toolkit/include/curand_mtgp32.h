/* Programs include this name for a part of what curand_kernel.h declares. */
#pragma once

#include "curand_kernel.h"
