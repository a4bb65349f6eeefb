/* cuBLASXt: matrix products whose arguments may lie on the host. */
#pragma once

#include "cublas_v2.h"

typedef struct cublasXtContext* cublasXtHandle_t;
typedef enum { CUBLASXT_PINNING_DISABLED, CUBLASXT_PINNING_ENABLED } cublasXtPinnedMemMode_t;

#include <anywarp/cublasXt_functions.h>
