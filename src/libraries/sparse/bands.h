// Tridiagonal and pentadiagonal systems. LAPACK solves them all, with row pivoting, on copies.
#pragma once

#include "libraries/sparse/numbers.h"

namespace anywarp::sparse {

void gtsv(cusparseHandle_t handle, int m, int n, Array below, Array diagonal, Array above, Array b,
          int ldb, void*);
void gtsv_strided(cusparseHandle_t handle, int m, Array below, Array diagonal, Array above, Array x,
                  int batches, int stride, void*);
void gtsv_interleaved(cusparseHandle_t handle, int algorithm, int m, Array below, Array diagonal,
                      Array above, Array x, int batches, void*);
void gpsv_interleaved(cusparseHandle_t handle, int algorithm, int m, Array two_below, Array below,
                      Array diagonal, Array above, Array two_above, Array x, int batches, void*);

}  // namespace anywarp::sparse
