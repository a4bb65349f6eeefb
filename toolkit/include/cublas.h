/* The old API of cuBLAS, whose functions take no handle, and leave errors for cublasGetError. */
#pragma once

#ifdef CUBLAS_V2_H_
#error "cublas.h and cublas_v2.h give the same names to different functions; include only one"
#else
#define CUBLAS_H_

#include "cublas_api.h"
#include "cuda_runtime.h"

#define cublasStatus cublasStatus_t

#include <anywarp/cublas_legacy_functions.h>
#endif
