// Incomplete LU and Cholesky factors with no fill: the usual eliminations, with every update
// dropped that falls outside the matrix's own pattern.
#pragma once

#include "libraries/sparse/formats.h"
#include "libraries/sparse/pivots.h"

namespace anywarp::sparse {

/// The analysis only looks for a diagonal entry that is missing.
enum class Elimination { kAnalysis, kLu, kCholesky };

void eliminate(Elimination kind, const Handle& handle, const SparseMatrix& matrix,
               const PivotInfo& info);

template <Elimination kKind, class Tag>
void incomplete(cusparseHandle_t handle, int m, int entries, cusparseMatDescr_t description,
                Array values, const int* offsets, const int* indices, Tag* info,
                cusparseSolvePolicy_t policy, void*) {
  require_policy(policy);
  eliminate(kKind, handle_of(handle),
            csr_matrix(m, m, entries, base_of(description), offsets, indices, values),
            PivotInfos<Tag>::find(info));
}

void set_boost(cusparseHandle_t handle, csrilu02Info_t info, int is_enabled, double* tolerance,
               Array value);

}  // namespace anywarp::sparse
