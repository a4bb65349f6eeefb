/* cuSOLVER's sparse LU for a series of matrices that share their pattern and their pivots. */
#pragma once

/* Portable code tests this to learn whether the header has been read. */
#define CUSOLVERRF_H_

#include "cuComplex.h"
#include "cusolver_common.h"
#include "driver_types.h"

typedef enum {
  CUSOLVERRF_RESET_VALUES_FAST_MODE_OFF,
  CUSOLVERRF_RESET_VALUES_FAST_MODE_ON
} cusolverRfResetValuesFastMode_t;

typedef enum {
  CUSOLVERRF_MATRIX_FORMAT_CSR,
  CUSOLVERRF_MATRIX_FORMAT_CSC
} cusolverRfMatrixFormat_t;

typedef enum {
  CUSOLVERRF_UNIT_DIAGONAL_STORED_L,
  CUSOLVERRF_UNIT_DIAGONAL_STORED_U,
  CUSOLVERRF_UNIT_DIAGONAL_ASSUMED_L,
  CUSOLVERRF_UNIT_DIAGONAL_ASSUMED_U
} cusolverRfUnitDiagonal_t;

typedef enum {
  CUSOLVERRF_FACTORIZATION_ALG0,
  CUSOLVERRF_FACTORIZATION_ALG1,
  CUSOLVERRF_FACTORIZATION_ALG2
} cusolverRfFactorization_t;

typedef enum {
  CUSOLVERRF_TRIANGULAR_SOLVE_ALG1 = 1,
  CUSOLVERRF_TRIANGULAR_SOLVE_ALG2,
  CUSOLVERRF_TRIANGULAR_SOLVE_ALG3
} cusolverRfTriangularSolve_t;

typedef enum {
  CUSOLVERRF_NUMERIC_BOOST_NOT_USED,
  CUSOLVERRF_NUMERIC_BOOST_USED
} cusolverRfNumericBoostReport_t;

typedef struct cusolverRfCommon* cusolverRfHandle_t;

#include <anywarp/cusolverRf_functions.h>
