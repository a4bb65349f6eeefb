/* cuBLAS, with the names of the functions that take a handle. */
#pragma once

#ifdef CUBLAS_H_
#error "cublas.h and cublas_v2.h give the same names to different functions; include only one"
#else
#define CUBLAS_V2_H_

#include <anywarp/cublas_short_names.h>

#include "cublas_api.h"
#endif
