// SpSV and SpSM. The analysis copies the matrix, and later solves use that copy.
#pragma once

#include "libraries/sparse/handle.h"

namespace anywarp::sparse {

/// Which of an operation's functions is called.
enum class Phase { kSize, kAnalysis, kSolve };

void create_solve(cusparseSpSVDescr_t* plan);
void create_solve(cusparseSpSMDescr_t* plan);
void destroy(cusparseSpSVDescr_t plan);
void destroy(cusparseSpSMDescr_t plan);

/// `last` is where the size goes, or the workspace.
void triangular(Phase phase, cusparseHandle_t handle, cusparseOperation_t operation,
                const void* alpha, cusparseConstSpMatDescr_t a, cusparseConstDnVecDescr_t x,
                cusparseDnVecDescr_t y, cudaDataType compute, cusparseSpSVAlg_t algorithm,
                cusparseSpSVDescr_t plan, void* last = nullptr);
void triangular(Phase phase, cusparseHandle_t handle, cusparseOperation_t a_operation,
                cusparseOperation_t b_operation, const void* alpha, cusparseConstSpMatDescr_t a,
                cusparseConstDnMatDescr_t b, cusparseDnMatDescr_t c, cudaDataType compute,
                cusparseSpSMAlg_t algorithm, cusparseSpSMDescr_t plan, void* last = nullptr);

template <Phase kPhase, class... Arguments>
void triangular_phase(Arguments... arguments) {
  triangular(kPhase, arguments...);
}

void update_matrix(cusparseHandle_t handle, cusparseSpSVDescr_t plan, void* values,
                   cusparseSpSVUpdate_t part);
void update_matrix(cusparseHandle_t handle, cusparseSpSMDescr_t plan, void* values,
                   cusparseSpSMUpdate_t part);

}  // namespace anywarp::sparse
