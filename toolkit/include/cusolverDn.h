/* cuSOLVER's dense factorisations, eigenvalues and singular values. */
#pragma once

/* Portable code tests this to learn whether the header has been read. */
#define CUSOLVERDN_H_

#include <stdio.h>

#include "cuComplex.h"
#include "cublas_v2.h"
#include "cusolver_common.h"

typedef struct cusolverDnContext* cusolverDnHandle_t;
typedef struct cusolverDnParams* cusolverDnParams_t;
typedef struct syevjInfo* syevjInfo_t;
typedef struct gesvdjInfo* gesvdjInfo_t;
typedef struct cusolverDnIRSParams* cusolverDnIRSParams_t;
typedef struct cusolverDnIRSInfos* cusolverDnIRSInfos_t;

typedef enum { CUSOLVERDN_GETRF, CUSOLVERDN_POTRF } cusolverDnFunction_t;

#include <anywarp/cusolverDn_functions.h>
