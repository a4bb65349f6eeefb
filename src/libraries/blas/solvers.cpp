#include "libraries/blas/solvers.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "libraries/blas/routine.h"
#include "libraries/common/call.h"

namespace anywarp::blas {
namespace {

constinit Routine getrf_routine("sgetrf dgetrf cgetrf zgetrf");
constinit Routine getrs_routine("sgetrs dgetrs cgetrs zgetrs");
constinit Routine geqrf_routine("sgeqrf dgeqrf cgeqrf zgeqrf");
constinit Routine unmqr_routine("sormqr dormqr cunmqr zunmqr");
constinit Routine substitution_routine("strsm dtrsm ctrsm ztrsm");
constinit Routine elimination_routine("sgemm dgemm cgemm zgemm");

/// LAPACK's workspace, in elements for each column.
constexpr Int kLapackBlock = 32;

void for_systems(Work& work, Int count, const Region& shape, const std::function<void(Int)>& body) {
  const double cost =
      static_cast<double>(shape.rows) * static_cast<double>(shape.columns * shape.columns);
  // A call of LAPACK costs about as much as this many multiplications, however small the matrix.
  constexpr double kCostOfCall = 2000;
  for_blocks(work, count, 1, 1, cost + kCostOfCall, [&](Int job, Int, Int) { body(job); });
}

/// From 1, or 0 if there is none.
int first_zero_on_diagonal(const Region& a) {
  for (int i = 0; i < a.columns; ++i) {
    if (a.data.get(i * (a.leading + 1)) == 0.0) return i + 1;
  }
  return 0;
}

/// LAPACK has no LU without pivoting. This leaves all arithmetic to BLAS: it factors the first half
/// of the matrix, eliminates that from the second, and factors what is left.
void factor_unpivoted(const Region& a) {
  if (a.rows <= 1) return;
  const cudaDataType type = a.data.type;
  const Int half = a.rows / 2;
  const Int rest = a.rows - half;
  const Int ld = a.leading;
  const Elements lower = a.data + half;
  const Elements upper = a.data + (half * ld);
  const Region corner = a.block(half, half, rest, rest);
  factor_unpivoted(a.block(0, 0, half, half));
  substitution_routine(type, {'L', 'L', 'N', 'U', half, rest, Number(1), a.data, ld, upper, ld});
  substitution_routine(type, {'R', 'U', 'N', 'N', rest, half, Number(1), a.data, ld, lower, ld});
  elimination_routine(type, {'N', 'N', rest, rest, half, Number(-1), lower, ld, upper, ld,
                             Number(1), corner.data, ld});
  factor_unpivoted(corner);
}

/// Gives the first zero pivot, as `info` does.
int factor_lu(const Region& a, int* pivots) {
  if (pivots == nullptr) {
    factor_unpivoted(a);
    return first_zero_on_diagonal(a);
  }
  int info = 0;
  getrf_routine(a.data.type, {a.rows, a.rows, a.data, a.leading, pivots, &info});
  return info;
}

/// The pivots that getrs and getri are given. With none, no row was exchanged.
class GivenPivots {
 public:
  GivenPivots(Work& work, const int* pivots, Int n, Int count, const char* argument)
      : given_(pivots), n_(n) {
    if (pivots == nullptr) {
      in_order_.resize(n);
      std::iota(in_order_.begin(), in_order_.end(), 1);
      return;
    }
    work.reads(libraries::vector_of(pivots, n * count), argument);
    if (std::any_of(pivots, pivots + (n * count), [n](int row) { return row < 1 || row > n; })) {
      work.fail("a pivot is not between 1 and n");
    }
  }

  const int* operator[](Int job) const {
    return given_ == nullptr ? in_order_.data() : given_ + (job * n_);
  }

 private:
  const int* given_;
  Int n_;
  std::vector<int> in_order_;
};

void solve_lu(cublasOperation_t trans, const Region& lu, const int* pivots, const Region& b) {
  int info = 0;
  getrs_routine(b.data.type,
                {trans, b.rows, b.columns, lu.data, lu.leading, pivots, b.data, b.leading, &info});
}

/// Gives the first zero pivot, as `info` does.
int invert_lu(const Region& lu, const int* pivots, const Region& inverse) {
  scale(inverse, 0);
  for (Int i = 0; i < inverse.rows; ++i) inverse.data.set(1, i * (inverse.leading + 1));
  solve_lu(CUBLAS_OP_N, lu, pivots, inverse);
  return first_zero_on_diagonal(lu);
}

void factor_qr(const Region& a, Elements tau) {
  const Scratch space(tau.type, kLapackBlock * a.columns);
  int info = 0;
  geqrf_routine(tau.type, {a.rows, a.columns, a.data, a.leading, tau, space.data(),
                           space.vector().count, &info});
}

/// LAPACK's gels would rescale the factors, and would take a matrix of zeros to be solvable.
int solve_least_squares(const Region& a, const Region& c) {
  const cudaDataType type = a.data.type;
  const Scratch tau(type, a.columns);
  factor_qr(a, tau.data());
  if (c.is_empty()) return first_zero_on_diagonal(a);
  const Scratch space(type, kLapackBlock * c.columns);
  int info = 0;
  unmqr_routine(type,
                {'L', is_complex(type) ? 'C' : 'T', c.rows, c.columns, a.columns, a.data, a.leading,
                 tau.data(), c.data, c.leading, space.data(), space.vector().count, &info});
  substitution_routine(type, {'L', 'U', 'N', 'N', a.columns, c.columns, Number(1), a.data,
                              a.leading, c.data, c.leading});
  return first_zero_on_diagonal(a);
}

/// For the functions that also tell the host which argument is invalid, counting from 1 after the
/// handle.
void require_argument(bool is_valid, int position, int* info) {
  answer(info, is_valid ? 0 : -position);
  require(is_valid);
}

}  // namespace

void getrf_batched(cublasHandle_t handle, Int n, ArrayList a, Int lda, int* pivots, int* info,
                   Int count) {
  const Handle& own = handle_of(handle);
  const Region shape = Region::general(a.nowhere(), n, n, lenient_leading(n == 0, lda, n));
  require_size(count);
  if (n == 0 || count == 0) return;
  libraries::submit(own.stream, [=](Work& work) {
    a.name(work, &Work::updates, shape, count, "A");
    if (pivots != nullptr) work.writes(libraries::vector_of(pivots, n * count), "P");
    if (info != nullptr) work.writes(libraries::vector_of(info, count), "info");
    for_systems(work, count, shape, [&](Int job) {
      const int zero =
          factor_lu(shape.at(a[job]), pivots == nullptr ? nullptr : pivots + (job * n));
      if (info != nullptr) info[job] = zero;
    });
  });
}

void getrs_batched(cublasHandle_t handle, cublasOperation_t trans, Int n, Int nrhs, ArrayList a,
                   Int lda, const int* pivots, ArrayList b, Int ldb, int* info, Int count) {
  const Handle& own = handle_of(handle);
  require_argument(static_cast<unsigned>(trans) <= CUBLAS_OP_C, 1, info);
  require_argument(n >= 0, 2, info);
  require_argument(nrhs >= 0, 3, info);
  require_argument(lda >= std::max<Int>(n, 1), 5, info);
  require_argument(ldb >= std::max<Int>(n, 1), 8, info);
  require_argument(count >= 0, 10, info);
  const Region shape = Region::general(a.nowhere(), n, n, lda);
  const Region sides = Region::general(b.nowhere(), n, nrhs, ldb);
  if (sides.is_empty() || count == 0) return;
  libraries::submit(own.stream, [=](Work& work) {
    a.name(work, &Work::reads, shape, count, "Aarray");
    const GivenPivots rows(work, pivots, n, count, "devIpiv");
    b.name(work, &Work::updates, sides, count, "Barray");
    for_systems(work, count, sides,
                [&](Int job) { solve_lu(trans, shape.at(a[job]), rows[job], sides.at(b[job])); });
  });
}

void getri_batched(cublasHandle_t handle, Int n, ArrayList a, Int lda, const int* pivots,
                   ArrayList c, Int ldc, int* info, Int count) {
  const Handle& own = handle_of(handle);
  const Region shape = Region::general(a.nowhere(), n, n, lenient_leading(n == 0, lda, n));
  const Region inverse = Region::general(c.nowhere(), n, n, lenient_leading(n == 0, ldc, n));
  require_size(count);
  if (n == 0 || count == 0) return;
  libraries::submit(own.stream, [=](Work& work) {
    a.name(work, &Work::reads, shape, count, "A");
    const GivenPivots rows(work, pivots, n, count, "P");
    c.name(work, &Work::writes, inverse, count, "C");
    work.writes(libraries::vector_of(info, count), "info");
    for_systems(work, count, shape, [&](Int job) {
      info[job] = invert_lu(shape.at(a[job]), rows[job], inverse.at(c[job]));
    });
  });
}

void matinv_batched(cublasHandle_t handle, Int n, ArrayList a, Int lda, ArrayList c, Int ldc,
                    int* info, Int count) {
  constexpr Int kLargest = 32;
  const Handle& own = handle_of(handle);
  const Region shape = Region::general(a.nowhere(), n, n, lenient_leading(n == 0, lda, n));
  const Region inverse = Region::general(c.nowhere(), n, n, lenient_leading(n == 0, ldc, n));
  require_size(count);
  if (n == 0 || count == 0) return;
  require(n <= kLargest);
  libraries::submit(own.stream, [=](Work& work) {
    a.name(work, &Work::reads, shape, count, "A");
    c.name(work, &Work::writes, inverse, count, "Ainv");
    work.writes(libraries::vector_of(info, count), "info");
    for_systems(work, count, shape, [&](Int job) {
      const Scratch factors(shape.data.type, n * n);
      const Region lu = Region::general(factors.data(), n, n, n);
      std::array<int, kLargest> rows;
      convert(shape.at(a[job]), lu);
      factor_lu(lu, rows.data());
      info[job] = invert_lu(lu, rows.data(), inverse.at(c[job]));
    });
  });
}

void geqrf_batched(cublasHandle_t handle, Int m, Int n, ArrayList a, Int lda, ArrayList tau,
                   int* info, Int count) {
  const Handle& own = handle_of(handle);
  require_argument(m >= 0, 1, info);
  require_argument(n >= 0, 2, info);
  require_argument(lda >= std::max<Int>(m, 1), 4, info);
  require_argument(count >= 0, 7, info);
  require_narrow(kLapackBlock * n);
  const Region shape = Region::general(a.nowhere(), m, n, lda);
  if (shape.is_empty() || count == 0) return;
  libraries::submit(own.stream, [=](Work& work) {
    a.name(work, &Work::updates, shape, count, "Aarray");
    tau.name(work, &Work::writes, Vector{tau.nowhere(), std::min(m, n)}, count, "TauArray");
    for_systems(work, count, shape, [&](Int job) { factor_qr(shape.at(a[job]), tau[job]); });
  });
}

void gels_batched(cublasHandle_t handle, cublasOperation_t trans, Int m, Int n, Int nrhs,
                  ArrayList a, Int lda, ArrayList c, Int ldc, int* info, int* device_info,
                  Int count) {
  const Handle& own = handle_of(handle);
  // NVIDIA's numbers, which are not the positions here.
  require_argument(m >= 0, 1, info);
  require_argument(nrhs >= 0, 2, info);
  require_argument(n >= 0, 3, info);
  require_argument(lda >= std::max<Int>(m, 1), 5, info);
  require_argument(ldc >= std::max<Int>(m, 1), 7, info);
  require_argument(count >= 0, 8, info);
  if (m == 0) return;
  libraries::require(trans == CUBLAS_OP_N && m >= n, CUBLAS_STATUS_NOT_SUPPORTED);
  require_narrow(kLapackBlock * std::max(n, nrhs));
  const Region shape = Region::general(a.nowhere(), m, n, lda);
  const Region sides = Region::general(c.nowhere(), m, nrhs, ldc);
  if (n == 0 || count == 0) return;
  libraries::submit(own.stream, [=](Work& work) {
    a.name(work, &Work::updates, shape, count, "Aarray");
    c.name(work, &Work::updates, sides, count, "Carray");
    if (device_info != nullptr)
      work.writes(libraries::vector_of(device_info, count), "devInfoArray");
    for_systems(work, count, shape, [&](Int job) {
      const int zero = solve_least_squares(shape.at(a[job]), sides.at(c[job]));
      if (device_info != nullptr) device_info[job] = zero;
    });
  });
}

}  // namespace anywarp::blas
