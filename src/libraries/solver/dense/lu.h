// LU, with or without row exchanges.
#pragma once

#include "libraries/solver/dense/call.h"

namespace anywarp::solver {

void getrf(Call call, Size m, Size n, Array a, Size lda, Pivots pivots);
void getrs(Call call, cublasOperation_t operation, Size n, Size nrhs, Array a, Size lda,
           Pivots pivots, Array b, Size ldb);
void laswp(const Call& call, int n, Array a, int lda, int k1, int k2, const int* pivots,
           int increment);

}  // namespace anywarp::solver
