/* The runtime API and, in CUDA source, the device language. anywarp-cc includes it implicitly. */
#pragma once

/* Device math is declared first: Clang would take the standard library's constexpr functions for
   device functions too, and then refuse ours. */
#ifdef __CUDA__
#include "anywarp/math.h"
#endif

#include "cuda_runtime_api.h"
#include "host_defines.h"
#include "vector_functions.h"
#include "vector_types.h"

#ifdef __cplusplus
#include "anywarp/runtime_templates.h"
#endif
