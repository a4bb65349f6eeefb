// SDDMM: C = alpha op(A) op(B) + beta C, only where the sparse C has entries.
#include <array>
#include <numeric>

#include "libraries/sparse/products.h"
#include "libraries/sparse/sparse_descriptor.h"

namespace anywarp::sparse {
namespace {

template <class T>
T dot_product(const T* x, const T* y, std::int64_t count) {
  // Independent sums, which the compiler puts in vector registers.
  constexpr int kSums = 32 / sizeof(T);
  std::array<T, kSums> sums{};
  std::int64_t i = 0;
  for (; i + kSums <= count; i += kSums) {
#pragma GCC unroll 8
    for (int j = 0; j < kSums; ++j) sums[j] += x[i + j] * y[i + j];
  }
  return std::inner_product(x + i, x + count, y + i,
                            std::accumulate(sums.begin(), sums.end(), T{}));
}

struct Sampling {
  DenseMatrix a;
  cusparseOperation_t a_operation;
  DenseMatrix b;
  cusparseOperation_t b_operation;
  SparseMatrix c;
  Factor alpha;
  Factor beta;
  cudaDataType type;

  void operator()(Work& work) const {
    const Number alpha_value = alpha.get(work, "alpha");
    const Number beta_value = beta.get(work, "beta");
    if (c.entries == 0) return;
    for (int batch = 0; batch < c.batches; ++batch) sample(work, batch, alpha_value, beta_value);
  }

  void sample(Work& work, int batch, Number alpha_value, Number beta_value) const {
    const SparseMatrix matrix = c.batch(batch);
    const Pattern pattern = rows_of(work, matrix, CUSPARSE_OPERATION_NON_TRANSPOSE, "matC");
    const View left = a.batch(batch).after(a_operation);
    const View right = b.batch(batch).after(b_operation).transposed();
    const Numbers rows = read_rows(work, left, lines_in_use(work, pattern), type,
                                   a_operation == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE, "matA");
    const Numbers columns =
        read_rows(work, right, indices_in_use(work, pattern), type,
                  b_operation == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE, "matB");
    const Numbers values =
        values_of(work, use_with(beta_value), matrix.value_view(), pattern, type);
    share(work, pattern.count, pattern.size() * left.columns, [&](int first, int last) {
      with_type(type, [&]<class T>(T) {
        for (int row = first; row < last; ++row) {
          for (auto [entry, end] = pattern.line(row); entry < end; ++entry) {
            const T sum =
                as<T>(alpha_value) *
                dot_product(rows.row<T>(row), columns.row<T>(pattern.index(entry)), left.columns);
            T& value = *values.row<T>(entry);
            value = beta_value == 0.0 ? sum : sum + as<T>(beta_value) * value;
          }
        }
      });
    });
    put_back(work, values, pattern, matrix.value_view());
  }
};

}  // namespace

Body sddmm(const Handle& handle, cusparseOperation_t a_operation, cusparseOperation_t b_operation,
           const void* alpha, cusparseConstDnMatDescr_t a, cusparseConstDnMatDescr_t b,
           const void* beta, cusparseSpMatDescr_t c, cudaDataType compute,
           cusparseSDDMMAlg_t algorithm, void*) {
  const Sampling job{operand(a),
                     a_operation,
                     operand(b),
                     b_operation,
                     operand(c),
                     {handle, {alpha, compute}},
                     {handle, {beta, compute}},
                     working_type(compute)};
  require_operation(a_operation, job.a.view.type);
  require_operation(b_operation, job.b.view.type);
  require(algorithm == CUSPARSE_SDDMM_ALG_DEFAULT);
  const View left = job.a.view.after(a_operation);
  const View right = job.b.view.after(b_operation);
  require(left.rows == job.c.rows && left.columns == right.rows && right.columns == job.c.columns);
  require(job.a.batches == job.c.batches && job.b.batches == job.c.batches);
  require_support(job.c.format == CUSPARSE_FORMAT_CSR || job.c.format == CUSPARSE_FORMAT_BSR);

  require_support(left.type == right.type &&
                  (left.type == CUDA_R_16F || is_working_type(left.type)) &&
                  compute == working_type(left.type) &&
                  (job.c.values.type == left.type || job.c.values.type == compute));
  return job;
}

}  // namespace anywarp::sparse
