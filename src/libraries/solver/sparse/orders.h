// Reordering a sparse matrix on the host.
#pragma once

#include "libraries/solver/sparse/caller.h"
#include "libraries/solver/sparse/factors.h"

namespace anywarp::solver {

/// Reverse Cuthill-McKee, which brings the entries of A + A^T close to the diagonal.
std::vector<int> narrow_band_order(const Csr& matrix);

void find_order(cusolverSpHandle_t handle, std::vector<int> (*method)(const Csr&),
                const CsrArguments& matrix, int* order);

void test_symmetry(cusolverSpHandle_t handle, int n, int count, cusparseMatDescr_t description,
                   const int* starts, const int* ends, const int* indices, int* is_symmetric);

void permute_size(cusolverSpHandle_t handle, const CsrArguments& matrix, std::size_t* bytes);
void permute(cusolverSpHandle_t handle, int m, int n, int count, cusparseMatDescr_t description,
             int* starts, int* indices, const int* p, const int* q, int* map, void* buffer);

}  // namespace anywarp::solver
