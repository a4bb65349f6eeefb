/* cuSOLVER's sparse solvers and orderings. */
#pragma once

/* Portable code tests this to learn whether the header has been read. */
#define CUSOLVERSP_H_

#include "cublas_v2.h"
#include "cusolver_common.h"
#include "cusparse.h"

typedef struct cusolverSpContext* cusolverSpHandle_t;
typedef struct csrqrInfo* csrqrInfo_t;

#include <anywarp/cusolverSp_functions.h>
