// Eigenvalues and eigenvectors.
#pragma once

#include <optional>

#include "libraries/solver/dense/jacobi.h"

namespace anywarp::solver {

/// The B of A x = w B x, A B x = w x or B A x = w x.
struct Pencil {
  cusolverEigType_t kind;
  Array b;
  int ldb;
};

/// The eigenvalues in (lowest, highest], or those from `first` to `last`, counted from 1.
struct Selection {
  cusolverEigRange_t range;
  double lowest;
  double highest;
  Size first;
  Size last;
  std::function<void(Size count)> give_count;
};

template <class Count>
Selection selection(cusolverEigRange_t range, double lowest, double highest, Size first, Size last,
                    Count* count) {
  return {range, lowest, highest, first, last, [=](Size found) { give(count, found); }};
}

/// A bound that an X form passes by its address, in the type of the eigenvalues.
double bound_at(cusolverEigRange_t range, cudaDataType type, const void* bound);

/// All forms for one symmetric or Hermitian matrix.
void syev(const Call& call, cusolverEigMode_t mode, cublasFillMode_t uplo, Size n, Array a,
          Size lda, Array w, const std::optional<Pencil>& pencil = {},
          const std::optional<Selection>& selection = {},
          const std::shared_ptr<Jacobi>& jacobi = {});
void syev_batch(const Call& call, cusolverEigMode_t mode, cublasFillMode_t uplo, Size n, Array a,
                Size lda, Array w, Size count, const std::shared_ptr<Jacobi>& jacobi = {});

void geev(Call call, cusolverEigMode_t left_mode, cusolverEigMode_t right_mode, Size n, Array a,
          Size lda, Array w, Array right, Size ldvr);

}  // namespace anywarp::solver
