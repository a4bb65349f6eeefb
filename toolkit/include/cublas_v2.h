/* cuBLAS, with the names of the functions that take a handle. */
#pragma once

#include <anywarp/cublas_short_names.h>

#include "cublas_api.h"
