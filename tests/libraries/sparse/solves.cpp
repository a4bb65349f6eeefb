// Triangular and banded systems, whose right-hand sides come from known solutions, and incomplete
// factors.
#include "matrices.h"

namespace {

struct Triangular {
  Triangular(const Layout& layout, cudaDataType type, int least = 0)
      : fill(pick({CUSPARSE_FILL_MODE_LOWER, CUSPARSE_FILL_MODE_UPPER})),
        diagonal(pick({CUSPARSE_DIAG_TYPE_NON_UNIT, CUSPARSE_DIAG_TYPE_UNIT})),
        operation(random_operation(type)),
        size(layout.fit(random_size(least))),
        stored(random_sparse(size, size, type, layout.grain())) {
    note("fill mode", fill);
    note("unit", diagonal);
    const int block = layout.grain();
    for (int i = 0; i < size; ++i) {
      for (int j = i / block * block; j < (i / block + 1) * block; ++j) {
        stored(i, j) = random_number(type);
      }
    }
    make_dominant(stored);
    // A unit diagonal must outweigh the rest too.
    for (Number& value : stored.values) value /= is_large ? 2048 : 128;
  }

  /// The other triangle is stored too, and must be ignored.
  [[nodiscard]] Matrix used() const {
    Matrix matrix = stored;
    for (int i = 0; i < size; ++i) {
      for (int j = 0; j < i; ++j)
        (fill == CUSPARSE_FILL_MODE_LOWER ? matrix(j, i) : matrix(i, j)) = 0;
      if (diagonal == CUSPARSE_DIAG_TYPE_UNIT) matrix(i, i) = 1;
    }
    return after(operation, matrix);
  }
  void mark(const Sparse& matrix) {
    MUST(cusparseSpMatSetAttribute(matrix.description, CUSPARSE_SPMAT_FILL_MODE, &fill,
                                   sizeof fill));
    MUST(cusparseSpMatSetAttribute(matrix.description, CUSPARSE_SPMAT_DIAG_TYPE, &diagonal,
                                   sizeof diagonal));
  }
  /// Doubles the diagonal, and gives what updateMatrix must be given for that.
  Values change(const Sparse& matrix, bool is_only_diagonal) {
    note("updates the diagonal only", is_only_diagonal);
    Values values;
    if (is_only_diagonal) diagonal = CUSPARSE_DIAG_TYPE_NON_UNIT;
    if (!is_only_diagonal) stored = combination(0.5, stored, 0, stored);
    for (int i = 0; i < size; ++i) values.push_back(stored(i, i) *= 2);
    return is_only_diagonal ? values : matrix.arrays.values_in(stored);
  }

  cusparseFillMode_t fill;
  cusparseDiagType_t diagonal;
  cusparseOperation_t operation;
  int size;
  Matrix stored;
};

Matrix incomplete_lu(Matrix a) {
  const Matrix pattern = a;
  for (int k = 0; k < a.rows; ++k) {
    for (int i = k + 1; i < a.rows; ++i) {
      if (pattern(i, k) == 0.0) continue;
      a(i, k) /= a(k, k);
      for (int j = k + 1; j < a.rows; ++j) {
        if (pattern(i, j) != 0.0) a(i, j) -= a(i, k) * a(k, j);
      }
    }
  }
  return a;
}

/// For a Hermitian matrix, the Cholesky factor is L scaled by the roots of U's diagonal.
Matrix incomplete_cholesky(Matrix a) {
  const Matrix lu = incomplete_lu(a);
  for (int i = 0; i < a.rows; ++i) {
    for (int j = 0; j <= i; ++j) a(i, j) = (i == j ? 1 : lu(i, j)) * std::sqrt(lu(j, j).real());
  }
  return a;
}

void expect_pivot(const std::function<cusparseStatus_t(int*)>& ask, int row, int base) {
  const Any position{scalar(-7, CUDA_R_32I)};
  expect_status(ask(position), row < 0 ? 0 : CUSPARSE_STATUS_ZERO_PIVOT, "zeroPivot");
  expect_near("the pivot", {scalar_at(position, CUDA_R_32I)}, {Number(row < 0 ? -1 : row + base)},
              CUDA_R_32I);
}

}  // namespace

void test_spsv() {
  const Layout layout = random_layout({kCsr, kCsr, kCoo, kSlicedEll});
  const cudaDataType type = random_type();
  Triangular a(layout, type);
  const Sparse matrix({a.stored}, layout, type);
  a.mark(matrix);
  const Number alpha = random_factor(type);
  const Matrix solution = random_dense(a.size, 1, type);
  const Vector x(poisoned(a.size, 1, type).values, type);
  const Vector y = one_in(3) ? x : Vector(poisoned(a.size, 1, type).values, type);
  note("in place", x.data == y.data);
  cusparseSpSVDescr_t plan = nullptr;
  MUST(cusparseSpSV_createDescr(&plan));
  later([=] { cusparseSpSV_destroyDescr(plan); });
  const auto call = [&, alpha = scalar(alpha, type)](auto function, auto... last) {
    return function(handle, a.operation, alpha, matrix.description, x.description, y.description,
                    type, CUSPARSE_SPSV_ALG_DEFAULT, plan, last...);
  };
  size_t size = 0;
  MUST(call(cusparseSpSV_bufferSize, &size));
  MUST(call(cusparseSpSV_analysis, allocate(size)));
  if (a.size > 0 && one_in(3)) {
    const auto part = pick({CUSPARSE_SPSV_UPDATE_GENERAL, CUSPARSE_SPSV_UPDATE_DIAGONAL});
    MUST(cusparseSpSV_updateMatrix(handle, plan, upload(a.change(matrix, part), type), part));
  }
  overwrite(x.data, (a.used() * solution).values, type);
  launch("SpSV_solve", [&] { return call(cusparseSpSV_solve); });
  y.expect("y", combination(alpha, solution, 0, solution).values);
}

void test_spsm() {
  const Layout layout = random_layout({kCsr, kCoo});
  const cudaDataType type = random_type();
  Triangular a(layout, type);
  const auto b_operation = random_operation(CUDA_R_32F);
  const Sparse matrix({a.stored}, layout, type);
  a.mark(matrix);
  const Number alpha = random_factor(type);
  const Matrix solution = random_dense(a.size, is_large ? 11 : random_size(1), type);
  const Dense b({after(b_operation, solution)}, type, random_order());
  const Dense c = b_operation == kPlain && one_in(3) ? b : Dense({solution}, type, random_order());
  note("in place", b.data == c.data);
  cusparseSpSMDescr_t plan = nullptr;
  MUST(cusparseSpSM_createDescr(&plan));
  later([=] { cusparseSpSM_destroyDescr(plan); });
  const auto call = [&, alpha = scalar(alpha, type)](auto function, auto... last) {
    return function(handle, a.operation, b_operation, alpha, matrix.description, b.description,
                    c.description, type, CUSPARSE_SPSM_ALG_DEFAULT, plan, last...);
  };
  size_t size = 0;
  MUST(call(cusparseSpSM_bufferSize, &size));
  MUST(call(cusparseSpSM_analysis, allocate(size)));
  if (a.size > 0 && one_in(3)) {
    const auto part = pick({CUSPARSE_SPSM_UPDATE_GENERAL, CUSPARSE_SPSM_UPDATE_DIAGONAL});
    MUST(cusparseSpSM_updateMatrix(handle, plan, upload(a.change(matrix, part), type), part));
  }
  overwrite(b.data, b.stored({after(b_operation, a.used() * solution)}), type);
  // In a graph, NVIDIA's library misreads an alpha that is on the device.
  launch("SpSM_solve", [&] { return call(cusparseSpSM_solve); }, !has_device_scalars);
  c.expect("C", {combination(alpha, solution, 0, solution)});
}

void test_block_solves() {
  const Layout layout = random_layout({kBsr}, false);
  const cudaDataType type = random_type();
  const Triangular a(layout, type, 1);
  const Sparse matrix({a.stored}, layout, type);
  const cusparseMatDescr_t description = description_of(layout);
  MUST(cusparseSetMatFillMode(description, a.fill));
  MUST(cusparseSetMatDiagType(description, a.diagonal));
  const int width = one_in(2) ? 1 : between(2, 11);
  note("width", width);
  const auto x_operation = width == 1 ? kPlain : random_operation(CUDA_R_32F);
  const Number alpha = random_factor(type);
  const Any factor{scalar(alpha, type)};
  const Matrix solution = random_dense(a.size, width, type);
  const Dense b({after(x_operation, a.used() * solution)}, type, CUSPARSE_ORDER_COL);
  // NVIDIA's library mixes up the two leading dimensions where they are transposed.
  Dense x = b;
  x.data = upload(x.stored({after(x_operation, solution)}), type);
  const int mb = a.size / layout.block;
  const int blocks = matrix.arrays.inner.size();
  const auto policy = pick({CUSPARSE_SOLVE_POLICY_NO_LEVEL, CUSPARSE_SOLVE_POLICY_USE_LEVEL});
  int size = 0;
#define HEAD handle, layout.direction(), a.operation
#define BSR description, Any{matrix.values}, matrix.outer, matrix.inner, layout.block, info
  if (width == 1) {
    bsrsv2Info_t info = nullptr;
    MUST(cusparseCreateBsrsv2Info(&info));
    later([=] { cusparseDestroyBsrsv2Info(info); });
    MUST(TYPED(type, bsrsv2_bufferSize, HEAD, mb, blocks, BSR, &size));
    void* const buffer = allocate(size);
    MUST(TYPED(type, bsrsv2_analysis, HEAD, mb, blocks, BSR, policy, buffer));
    MUST(TYPED(type, bsrsv2_solve, HEAD, mb, blocks, factor, BSR, Any{b.data}, Any{x.data}, policy,
               buffer));
    expect_pivot([&](int* at) { return cusparseXbsrsv2_zeroPivot(handle, info, at); }, -1, 0);
  } else {
    bsrsm2Info_t info = nullptr;
    MUST(cusparseCreateBsrsm2Info(&info));
    later([=] { cusparseDestroyBsrsm2Info(info); });
    MUST(TYPED(type, bsrsm2_bufferSize, HEAD, x_operation, mb, width, blocks, BSR, &size));
    void* const buffer = allocate(size);
    MUST(TYPED(type, bsrsm2_analysis, HEAD, x_operation, mb, width, blocks, BSR, policy, buffer));
    MUST(TYPED(type, bsrsm2_solve, HEAD, x_operation, mb, width, blocks, factor, BSR, Any{b.data},
               b.leading, Any{x.data}, x.leading, policy, buffer));
    expect_pivot([&](int* at) { return cusparseXbsrsm2_zeroPivot(handle, info, at); }, -1, 0);
  }
  x.expect("X", {after(x_operation, combination(alpha, solution, 0, solution))});
}

void test_incomplete() {
  const Layout layout = random_layout({kCsr}, false);
  const cudaDataType type = random_type();
  const bool is_lu = one_in(2);
  const int m = is_large ? 90 : random_size(2);
  Matrix a = random_sparse(m, m, type);
  if (!is_lu) a = combination(0.5, a, 0.5, after(kAdjoint, a));
  make_dominant(a);
  enum Flaw { kNone, kMissing, kZero, kBoosted };
  const Flaw flaw = one_in(2) ? kNone : Flaw(between(kMissing, is_lu ? kBoosted : kZero));
  note("LU", is_lu);
  note("flaw", flaw);
  // With nothing to its left, a pivot is the matrix's own entry.
  const int row = flaw == kNone ? -1 : between(0, m - 1);
  for (int j = 0; j < row; ++j) a(row, j) = a(j, row) = 0;
  if (flaw == kMissing) a(row, row) = 0;
  const Sparse matrix({a}, layout, type);
  if (flaw > kMissing) {
    a(row, row) = 0;
    overwrite(matrix.values, matrix.arrays.values_in(a), type);
  }
  const cusparseMatDescr_t description = description_of(layout);
  const auto policy = pick({CUSPARSE_SOLVE_POLICY_NO_LEVEL, CUSPARSE_SOLVE_POLICY_USE_LEVEL});
  int size = 0;
#define CSR handle, m, matrix.entries(), description, Any{matrix.values}, matrix.outer, matrix.inner
#define FACTOR(name, info)                                                                 \
  MUST(TYPED(type, name##_bufferSize, CSR, info, &size));                                  \
  void* const buffer = allocate(size);                                                     \
  const auto ask = [&](int* at) { return cusparseX##name##_zeroPivot(handle, info, at); }; \
  MUST(TYPED(type, name##_analysis, CSR, info, policy, buffer));                           \
  expect_pivot(ask, flaw == kMissing ? row : -1, layout.base);                             \
  if (flaw == kMissing) return;                                                            \
  MUST(TYPED(type, name, CSR, info, policy, buffer));                                      \
  expect_pivot(ask, flaw == kZero ? row : -1, layout.base)
  if (is_lu) {
    csrilu02Info_t info = nullptr;
    MUST(cusparseCreateCsrilu02Info(&info));
    later([=] { cusparseDestroyCsrilu02Info(info); });
    if (flaw == kBoosted) {
      a(row, row) = 64;
      MUST(TYPED(type, csrilu02_numericBoost, handle, info, 1, Any{scalar(0.125, CUDA_R_64F)},
                 Any{scalar(a(row, row), type)}));
    }
    FACTOR(csrilu02, info);
  } else {
    csric02Info_t info = nullptr;
    MUST(cusparseCreateCsric02Info(&info));
    later([=] { cusparseDestroyCsric02Info(info); });
    FACTOR(csric02, info);
  }
  if (flaw == kZero) return;
  expect_near("the factors", download(matrix.values, matrix.entries(), type),
              matrix.arrays.values_in(is_lu ? incomplete_lu(a) : incomplete_cholesky(a)), type);
}

void test_bands() {
  enum Kind { kPivoted, kUnpivoted, kStrided, kInterleaved, kFive };
  const Kind kind = Kind(between(kPivoted, kFive));
  const cudaDataType type = random_type();
  const int m = random_size(3);
  const int count = is_large ? 45 : random_size(1);
  const int reach = kind == kFive ? 2 : 1;
  const int leading = m + (kind >= kInterleaved ? 0 : between(0, 3));
  note("kind", kind);
  note("rows", m);
  note("count", count);
  const auto place = [&](int row, int system) {
    return kind >= kInterleaved ? row * count + system : system * leading + row;
  };
  std::vector<Values> diagonals(5, Values(leading * count));
  const Values solution = random_values(leading * count, type);
  Values sides = solution;
  for (int system = 0; system < count; ++system) {
    const int matrix = kind < kStrided ? 0 : system;
    for (int row = 0; row < m; ++row) {
      sides[place(row, system)] = 0;
      for (int j = std::max(row - reach, 0); j <= std::min(row + reach, m - 1); ++j) {
        Number& value = diagonals[j - row + 2][place(row, matrix)];
        if (matrix == system) value = random_number(type) + (j == row ? 16.0 : 0.0);
        sides[place(row, system)] += value * solution[place(j, system)];
      }
    }
  }
  Any d[5];
  for (int i = 0; i < 5; ++i) d[i] = {upload(diagonals[i], type)};
  const Any x{upload(sides, type)};
  const int algorithm = between(0, 2);
  size_t size = 0;
#define SOLVE(name, ...)                                                           \
  {                                                                                \
    MUST(TYPED(type, name##_bufferSizeExt, handle, __VA_ARGS__, &size));           \
    void* const buffer = allocate(size);                                           \
    launch(#name, [&] { return TYPED(type, name, handle, __VA_ARGS__, buffer); }); \
  }
  if (kind == kPivoted) SOLVE(gtsv2, m, count, d[1], d[2], d[3], x, leading)
  if (kind == kUnpivoted) SOLVE(gtsv2_nopivot, m, count, d[1], d[2], d[3], x, leading)
  if (kind == kStrided) SOLVE(gtsv2StridedBatch, m, d[1], d[2], d[3], x, count, leading)
  if (kind == kInterleaved) SOLVE(gtsvInterleavedBatch, algorithm, m, d[1], d[2], d[3], x, count)
  if (kind == kFive) SOLVE(gpsvInterleavedBatch, 0, m, d[0], d[1], d[2], d[3], d[4], x, count)
  expect_near("x", download(x.data, solution.size(), type), solution, type);
}
