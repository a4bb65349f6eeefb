#include "libraries/solver/dense/reflectors.h"

#include "libraries/solver/dense/lapack.h"

namespace anywarp::solver {
namespace {

bool is_left_side(const Call& call, cublasSideMode_t side) {
  call.demand(static_cast<unsigned>(side) <= CUBLAS_SIDE_RIGHT, 1);
  return side == CUBLAS_SIDE_LEFT;
}

bool asks_for_adjoint(const Call& call, cublasOperation_t operation, cudaDataType type,
                      int position) {
  const cublasOperation_t adjoint = is_complex(type) ? CUBLAS_OP_C : CUBLAS_OP_T;
  call.demand(operation == CUBLAS_OP_N || operation == adjoint, position);
  return operation == adjoint;
}

char operation_letter(bool is_adjoint, cudaDataType type) {
  if (!is_adjoint) return 'N';
  return is_complex(type) ? 'C' : 'T';
}

}  // namespace

void factor_qr(const Matrix& a, const Matrix& tau) {
  if (a.is_empty()) return;
  with_workspace(a.type(), [&](Pointer space, int size) {
    return LAPACK(a.type(), geqrf, a.rows, a.columns, Pointer(a), a.leading, Pointer(tau), space,
                  size);
  });
}

void multiply_by_q(bool is_left, bool is_adjoint, const Matrix& a, const Matrix& tau,
                   const Matrix& c) {
  // LAPACK may write to the reflectors while it works, and others may be reading them.
  const Scratch own(a);
  with_workspace(a.type(), [&](Pointer space, int size) {
    return LAPACK_EITHER(a.type(), ormqr, unmqr, is_left ? 'L' : 'R',
                         operation_letter(is_adjoint, a.type()), c.rows, c.columns, a.columns,
                         Pointer(own), own.leading, Pointer(tau), Pointer(c), c.leading, space,
                         size);
  });
}

void geqrf(const Call& call, Size m, Size n, Array array, Size lda, Array tau_array) {
  call.demand(m >= 0, 1);
  call.demand(n >= 0, 2);
  const Matrix a = call.matrix(array, m, n, lda, 4);
  require_at_most(n, kMostBlocked);
  call.submit([=](Work& work) {
    const Matrix tau = column_of(tau_array, std::min(m, n));
    work.updates(a.range(), "A");
    work.writes(tau.range(), "tau");
    factor_qr(a, tau);
    return 0;
  });
}

void orgqr(const Call& call, int m, int n, int k, Array array, int lda, Array tau_array) {
  call.demand(m >= 0, 1);
  call.demand(n >= 0 && n <= m, 2);
  call.demand(k >= 0 && k <= n, 3);
  const Matrix a = call.matrix(array, m, n, lda, 5);
  call.submit([=](Work& work) {
    const Matrix tau = column_of(tau_array, k);
    use_triangle(work, &Work::reads, a.part(0, 0, m, k), {true, 1}, "A");
    work.reads(tau.range(), "tau");
    work.writes(a.range(), "A");
    return with_workspace(a.type(), [&](Pointer space, int size) {
      return LAPACK_EITHER(a.type(), orgqr, ungqr, m, n, k, Pointer(a), lda, Pointer(tau), space,
                           size);
    });
  });
}

void ormqr(const Call& call, cublasSideMode_t side, cublasOperation_t operation, int m, int n,
           int k, Array a_array, int lda, Array tau_array, Array c_array, int ldc) {
  const bool is_left = is_left_side(call, side);
  const bool is_adjoint = asks_for_adjoint(call, operation, a_array.type, 2);
  const int order = is_left ? m : n;
  call.demand(m >= 0, 3);
  call.demand(n >= 0, 4);
  call.demand(k >= 0 && k <= order, 5);
  const Matrix a = call.matrix(a_array, order, k, lda, 7);
  const Matrix c = call.matrix(c_array, m, n, ldc, 10);
  if (!is_left) require_at_most(m, kMostBlocked);
  call.submit([=](Work& work) {
    if (c.is_empty() || k == 0) return 0;
    const Matrix tau = column_of(tau_array, k);
    use_triangle(work, &Work::reads, a, {true, 1}, "A");
    work.reads(tau.range(), "tau");
    work.updates(c.range(), "C");
    const auto multiply = [&](const Matrix& part) {
      multiply_by_q(is_left, is_adjoint, a, tau, part);
    };
    is_left ? for_column_blocks(work, c, multiply) : multiply(c);
    return 0;
  });
}

void gebrd(const Call& call, int m, int n, Array array, int lda, Array d_array, Array e_array,
           Array q_array, Array p_array) {
  call.demand(m >= 0, 1);
  call.demand(n >= 0, 2);
  const Matrix a = call.matrix(array, m, n, lda, 4);
  libraries::require(call.is_query() || m >= n, CUSOLVER_STATUS_NOT_SUPPORTED);
  require_at_most(m, kMostBlocked);
  call.submit([=](Work& work) {
    const Matrix d = column_of(d_array, n);
    const Matrix e = column_of(e_array, n - 1);
    const Matrix tau_q = column_of(q_array, n);
    const Matrix tau_p = column_of(p_array, n);
    work.updates(a.range(), "A");
    work.writes(d.range(), "D");
    work.writes(e.range(), "E");
    work.writes(tau_q.range(), "TAUQ");
    work.writes(tau_p.range(), "TAUP");
    if (a.is_empty()) return 0;
    return with_workspace(a.type(), [&](Pointer space, int size) {
      return LAPACK(a.type(), gebrd, m, n, Pointer(a), lda, Pointer(d), Pointer(e), Pointer(tau_q),
                    Pointer(tau_p), space, size);
    });
  });
}

void orgbr(const Call& call, cublasSideMode_t side, int m, int n, int k, Array array, int lda,
           Array tau_array) {
  const bool is_q = is_left_side(call, side);
  // Q's reflectors are columns, and P's are rows.
  const int order = is_q ? m : n;
  const int wanted = is_q ? n : m;
  call.demand(m >= 0, 2);
  call.demand(n >= 0 && wanted <= order && wanted >= std::min(order, k), 3);
  call.demand(k >= 0, 4);
  const Matrix a = call.matrix(array, m, n, lda, 6);
  call.submit([=](Work& work) {
    if (a.is_empty()) return 0;
    const bool is_shifted = is_q ? m < k : n <= k;
    const Matrix tau = column_of(tau_array, is_shifted ? order - 1 : k);
    const Matrix reflectors = is_q ? a.part(0, 0, m, tau.rows) : a.part(0, 0, tau.rows, n);
    use_triangle(work, &Work::reads, reflectors, {is_q, is_shifted ? 2 : 1}, "A");
    work.reads(tau.range(), "tau");
    work.writes(a.range(), "A");
    return with_workspace(a.type(), [&](Pointer space, int size) {
      return LAPACK_EITHER(a.type(), orgbr, ungbr, is_q ? 'Q' : 'P', m, n, k, Pointer(a), lda,
                           Pointer(tau), space, size);
    });
  });
}

void sytrd(const Call& call, cublasFillMode_t uplo, int n, Array array, int lda, Array d_array,
           Array e_array, Array tau_array) {
  const Triangle triangle = call.triangle(uplo, 1);
  call.demand(n >= 0, 2);
  const Matrix a = call.matrix(array, n, n, lda, 4);
  call.submit([=](Work& work) {
    const Matrix d = column_of(d_array, n);
    const Matrix e = column_of(e_array, n - 1);
    const Matrix tau = column_of(tau_array, n - 1);
    use_triangle(work, &Work::updates, a, triangle, "A");
    work.writes(d.range(), "d");
    work.writes(e.range(), "e");
    work.writes(tau.range(), "tau");
    return with_workspace(a.type(), [&](Pointer space, int size) {
      return LAPACK_EITHER(a.type(), sytrd, hetrd, triangle.letter(), n, Pointer(a), lda,
                           Pointer(d), Pointer(e), Pointer(tau), space, size);
    });
  });
}

void orgtr(const Call& call, cublasFillMode_t uplo, int n, Array array, int lda, Array tau_array) {
  const Triangle triangle{call.triangle(uplo, 1).is_lower, 2};
  call.checking_queries().demand(n >= 0, 2);
  const Matrix a = call.matrix(array, n, n, lda, 4);
  call.submit([=](Work& work) {
    const Matrix tau = column_of(tau_array, n - 1);
    use_triangle(work, &Work::reads, a, triangle, "A");
    work.reads(tau.range(), "tau");
    work.writes(a.range(), "A");
    return with_workspace(a.type(), [&](Pointer space, int size) {
      return LAPACK_EITHER(a.type(), orgtr, ungtr, triangle.letter(), n, Pointer(a), lda,
                           Pointer(tau), space, size);
    });
  });
}

void ormtr(const Call& call, cublasSideMode_t side, cublasFillMode_t uplo,
           cublasOperation_t operation, int m, int n, Array a_array, int lda, Array tau_array,
           Array c_array, int ldc) {
  const bool is_left = is_left_side(call, side);
  const Triangle triangle{call.triangle(uplo, 2).is_lower, 2};
  const bool is_adjoint = asks_for_adjoint(call, operation, a_array.type, 3);
  const int order = is_left ? m : n;
  call.demand(m >= 0, 4);
  call.demand(n >= 0, 5);
  const Matrix a = call.matrix(a_array, order, order, lda, 7);
  const Matrix c = call.matrix(c_array, m, n, ldc, 10);
  require_at_most(std::max(m, n), kMostBlocked);
  call.submit([=](Work& work) {
    if (c.is_empty()) return 0;
    const Matrix tau = column_of(tau_array, order - 1);
    use_triangle(work, &Work::reads, a, triangle, "A");
    work.reads(tau.range(), "tau");
    work.updates(c.range(), "C");
    const Scratch own(a);  // as in multiply_by_q
    return with_workspace(a.type(), [&](Pointer space, int size) {
      return LAPACK_EITHER(a.type(), ormtr, unmtr, is_left ? 'L' : 'R', triangle.letter(),
                           operation_letter(is_adjoint, a.type()), m, n, Pointer(own), own.leading,
                           Pointer(tau), Pointer(c), ldc, space, size);
    });
  });
}

}  // namespace anywarp::solver
