#include "libraries/solver/dense/eigenvalues.h"

#include <climits>

#include "libraries/solver/dense/lapack.h"
#include "libraries/solver/dense/triangular.h"

namespace anywarp::solver {
namespace {

/// LAPACK's workspace has twice as many elements as the matrix.
constexpr Size kMostEigenvalues = 32000;

struct Hermitian {
  bool has_vectors;
  Triangle triangle;
  Matrix a;
  int kind = 0;  ///< of the pencil, if there is one
  Matrix b;

  void name_ranges(Work& work) const {
    use_triangle(work, &Work::updates, a, triangle, "A");
    if (has_vectors) work.writes(a.range(), "A");
    if (kind != 0) use_triangle(work, &Work::updates, b, triangle, "B");
  }
};

/// Gives devInfo.
int decompose(const Hermitian& problem, const Matrix& w) {
  const auto& [has_vectors, triangle, a, kind, b] = problem;
  const int n = a.rows;
  if (n == 0) return 0;
  if (!is_finite(a, triangle) || !is_finite(b, triangle)) {
    fill_with_nan(w);
    if (has_vectors) fill_with_nan(a);
    return 1;
  }
  const cudaDataType type = a.type();
  const char job = has_vectors ? 'V' : 'N';
  const char uplo = triangle.letter();
  const Scratch reals(w.type(), is_complex(type) ? 1 + (5 * n) + (has_vectors ? 2 * n * n : 0) : 0);
  std::vector<int> integers(3 + (5 * n));
  return with_workspace(type, [&](Pointer space, int size) {
    if (is_complex(type) && kind != 0) {
      return LAPACK_COMPLEX(type, hegvd, kind, job, uplo, n, Pointer(a), a.leading, Pointer(b),
                            b.leading, Pointer(w), space, size, Pointer(reals), reals.rows,
                            integers.data(), integers.size());
    }
    if (is_complex(type)) {
      return LAPACK_COMPLEX(type, heevd, job, uplo, n, Pointer(a), a.leading, Pointer(w), space,
                            size, Pointer(reals), reals.rows, integers.data(), integers.size());
    }
    if (kind != 0) {
      return LAPACK_REAL(type, sygvd, kind, job, uplo, n, Pointer(a), a.leading, Pointer(b),
                         b.leading, Pointer(w), space, size, integers.data(), integers.size());
    }
    return LAPACK_REAL(type, syevd, job, uplo, n, Pointer(a), a.leading, Pointer(w), space, size,
                       integers.data(), integers.size());
  });
}

/// Jacobi's method has n + 1 for a failure, and does not add n to a bad minor of B.
int as_jacobi_reports(int info, int n) {
  if (info == 0) return 0;
  return info > n ? info - n : n + 1;
}

/// The residual of A's eigenvectors, or of those of the matrix to which a pencil reduces.
std::function<double()> residual_measure(const Hermitian& problem) {
  const auto kept_a = std::make_shared<Scratch>(problem.a);
  const auto kept_b = std::make_shared<Scratch>(problem.b);
  return [kept_a, kept_b, triangle = problem.triangle, kind = problem.kind] {
    const Scratch a(static_cast<const Matrix&>(*kept_a));
    const Scratch b(static_cast<const Matrix&>(*kept_b));
    if (a.is_empty()) return 0.0;
    if (kind != 0) {
      factor_cholesky(b, triangle);
      LAPACK_EITHER(a.type(), sygst, hegst, kind, triangle.letter(), a.rows, Pointer(a), a.leading,
                    Pointer(b), b.leading);
    }
    const Scratch whole = hermitian_of(a, triangle);
    const Scratch w(real_of(a.type()), a.rows);
    decompose({.has_vectors = true, .triangle = triangle, .a = a}, w);
    return residual_of(whole, a, a, w);
  };
}

void check_selection(const Call& call, const Selection& selection, Size n, int position) {
  if (selection.range == CUSOLVER_EIG_RANGE_V) {
    call.demand(selection.lowest < selection.highest, position + 1);
  } else if (selection.range == CUSOLVER_EIG_RANGE_I) {
    call.demand(selection.first >= 1 && selection.first <= std::max<Size>(n, 1), position + 2);
    call.demand(selection.last >= std::min(n, selection.first) && selection.last <= n,
                position + 3);
  }
}

/// Finds them all, and moves the chosen ones to the front. Gives devInfo.
int decompose_selected(Work& work, const Hermitian& problem, const Selection& selection, Array w,
                       int& count) {
  const Matrix& a = problem.a;
  const Scratch all(w.type, a.rows);
  const int info = decompose(problem, all);
  int first = 0;
  int end = a.rows;
  if (selection.range == CUSOLVER_EIG_RANGE_I) {
    first = selection.first - 1;
    end = selection.last;
  } else if (selection.range == CUSOLVER_EIG_RANGE_V) {
    if (info != 0) end = 0;
    while (first < end && all.get(first).real() <= selection.lowest) ++first;
    while (end > first && all.get(end - 1).real() > selection.highest) --end;
  }
  count = end - first;
  work.writes(column_of(w, count).range(), "W");
  copy(all.after(first), column_of(w, count));
  if (problem.has_vectors && first > 0) {
    copy(a.part(0, first, a.rows, count), a.part(0, 0, a.rows, count));
  }
  return info;
}

}  // namespace

double bound_at(cusolverEigRange_t range, cudaDataType type, const void* bound) {
  if (range != CUSOLVER_EIG_RANGE_V) return 0;
  require(bound != nullptr);
  return Array(real_of(type), bound).get(0).real();
}

void syev(const Call& call, cusolverEigMode_t mode, cublasFillMode_t uplo, Size n, Array a,
          Size lda, Array w, const std::optional<Pencil>& pencil,
          const std::optional<Selection>& selection, const std::shared_ptr<Jacobi>& jacobi) {
  Hermitian problem{};
  const int extra = call.counts_types() ? 1 : 0;
  int position = extra;
  if (pencil) {
    problem.kind = pencil->kind;
    call.demand(problem.kind >= 1 && problem.kind <= 3, ++position);
  }
  problem.has_vectors = call.wants_vectors(mode, ++position);
  if (selection) {
    const int range = selection->range;
    call.demand(range >= CUSOLVER_EIG_RANGE_ALL && range <= CUSOLVER_EIG_RANGE_V, ++position);
  }
  problem.triangle = (pencil ? call.checking_queries() : call).triangle(uplo, ++position);
  (call.counts_types() ? call : call.checking_queries()).demand(n >= 0, ++position);
  problem.a = call.matrix(a, n, n, lda, position += 2 + extra);
  if (pencil) problem.b = call.matrix(pencil->b, n, n, pencil->ldb, position += 2);
  require_at_most(n, kMostEigenvalues);

  if (!selection) {
    return call.submit([=](Work& work) {
      problem.name_ranges(work);
      work.writes(column_of(w, n).range(), "W");
      if (!jacobi) return decompose(problem, column_of(w, n));
      jacobi->keep(residual_measure(problem));
      return as_jacobi_reports(decompose(problem, column_of(w, n)), n);
    });
  }
  check_selection(call, *selection, n, position + 1);
  if (selection->range == CUSOLVER_EIG_RANGE_V) {
    return call.submit_and_wait([&](Work& work) {
      int count = 0;
      problem.name_ranges(work);
      const int info = decompose_selected(work, problem, *selection, w, count);
      selection->give_count(count);
      return info;
    });
  }
  const bool is_all = selection->range == CUSOLVER_EIG_RANGE_ALL;
  if (!call.is_query()) selection->give_count(is_all ? n : selection->last - selection->first + 1);
  call.submit([=](Work& work) {
    int count = 0;
    problem.name_ranges(work);
    return decompose_selected(work, problem, *selection, w, count);
  });
}

void syev_batch(const Call& call, cusolverEigMode_t mode, cublasFillMode_t uplo, Size n,
                Array array, Size lda, Array w, Size count, const std::shared_ptr<Jacobi>& jacobi) {
  const int extra = call.counts_types() ? 1 : 0;
  const bool has_vectors = call.wants_vectors(mode, 1 + extra);
  const Triangle triangle = call.triangle(uplo, 2 + extra);
  (jacobi ? call.checking_queries() : call).demand(n >= 0, 3 + extra);
  const Matrix a = call.matrix(array, n, n, lda, 5 + (2 * extra));
  if (jacobi) {
    require(count >= 0 || !call.is_query());
    count = std::max<Size>(count, 0);
  } else {
    call.demand(count > 0, 16);
  }
  require_at_most(n, kMostEigenvalues);
  require_at_most(count, INT_MAX);
  call.submit_batch(count, [=](Work& work, int* infos) {
    const auto member = [&](Size i) {
      return Hermitian{.has_vectors = has_vectors, .triangle = triangle, .a = a.after(i * lda * n)};
    };
    for (Size i = 0; i < count; ++i) member(i).name_ranges(work);
    work.writes(libraries::bytes_of(w.start, count * n * size_of(w.type)), "W");
    if (jacobi) jacobi->keep(nullptr);
    for_batch(work, count, n, [&](Size i) {
      const int info = decompose(member(i), column_of(w.after(i * n), n));
      infos[i] = jacobi ? as_jacobi_reports(info, n) : info;
    });
  });
}

void geev(Call call, cusolverEigMode_t left_mode, cusolverEigMode_t right_mode, Size n, Array array,
          Size lda, Array w_array, Array right, Size ldvr) {
  libraries::require(left_mode != CUSOLVER_EIG_MODE_VECTOR, CUSOLVER_STATUS_INTERNAL_ERROR);
  const bool has_vectors = right_mode == CUSOLVER_EIG_MODE_VECTOR;
  call = call.is_query() ? call.checking_queries()
                         : call.refusing({.status = CUSOLVER_STATUS_INTERNAL_ERROR, .sign = 0});
  call.demand(n >= 0, 3);
  const Matrix a = call.matrix(array, n, n, lda, 5);
  const Matrix v = call.matrix(right, has_vectors ? n : 0, n, ldvr, 10);
  const cudaDataType type = a.type();
  require(w_array.type == type || w_array.type == complex_of(type));
  require(!has_vectors || v.type() == type);
  call.submit([=](Work& work) {
    // A real W has the real parts, and then the imaginary ones.
    const Matrix w = column_of(w_array, is_complex(w_array.type) ? n : 2 * n);
    work.updates(a.range(), "A");
    work.writes(w.range(), "W");
    work.writes(v.range(), "VR");
    if (n == 0) return 0;
    if (!is_finite(a)) {
      fill_with_nan(w);
      fill_with_nan(v);
      return a.rows;
    }
    const char job = has_vectors ? 'V' : 'N';
    const Scratch reals(real_of(type), 2 * n);
    const int info = with_workspace(type, [&](Pointer space, int size) {
      if (is_complex(type)) {
        return LAPACK_COMPLEX(type, geev, 'N', job, n, Pointer(a), lda, Pointer(w), nullptr, 1,
                              Pointer(v), ldvr, space, size, Pointer(reals));
      }
      return LAPACK_REAL(type, geev, 'N', job, n, Pointer(a), lda, Pointer(reals),
                         Pointer(reals.after(n)), nullptr, 1, Pointer(v), ldvr, space, size);
    });
    if (is_complex(type)) return info;
    if (is_complex(w.type())) {
      for (int i = 0; i < n; ++i) w.set(i, 0, {reals.get(i).real(), reals.get(n + i).real()});
    } else {
      copy(reals, w);
    }
    return info;
  });
}

}  // namespace anywarp::solver
