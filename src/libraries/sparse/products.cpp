// C = alpha op(A) op(B) + beta C, for a sparse A. A vector is a matrix of one column.
//
// Each row of C is a sum of rows of B, so B is brought into row order and the rows of C are shared
// among the threads. Where A is stored the other way it is transposed first, except for a single
// column, which would cost less than the transposition.
#include "libraries/sparse/products.h"

#include <array>

#include "libraries/sparse/sparse_descriptor.h"

namespace anywarp::sparse {
namespace {

template <class T>
struct Product {
  Lines a;
  const T* values;
  View b;
  View c;
  T alpha;
  T beta;

  void finish(T sum, T& result) const {
    result = beta == T{} ? alpha * sum : alpha * sum + beta * result;
  }
};

/// For kWidth columns from `left`, whose sums stay in registers.
template <int kWidth, class T>
void multiply_columns(const Product<T>& shared, Stretch rows, std::int64_t left) {
  const Product<T> product = shared;
  for (int row = rows.first; row < rows.end; ++row) {
    std::array<T, kWidth> sums{};
    for (auto [entry, end] = product.a.line(row); entry < end; ++entry) {
      const T value = product.values[entry];
      const T* const from = product.b.template row<T>(product.a.index(entry)) + left;
#pragma GCC unroll 32
      for (int j = 0; j < kWidth; ++j) sums[j] += value * from[j];
    }
    T* const to = product.c.template row<T>(row);
    for (int j = 0; j < kWidth; ++j)
      product.finish(sums[j], to[(left + j) * product.c.column_step]);
  }
}

/// The rows of a group stay in the cache while all the columns pass.
constexpr int kGroup = 128;

/// The same for vectors. Rows are often short, so what can wait until the group's end does.
template <class T>
void multiply_vector(const Product<T>& shared, Stretch rows) {
  const Product<T> product = shared;
  const T* const x = product.b.template row<T>(0);
  std::array<T, kGroup> sums;
  for (int row = rows.first; row < rows.end; ++row) {
    T sum{};
    for (auto [entry, end] = product.a.line(row); entry < end; ++entry) {
      sum += product.values[entry] * x[static_cast<unsigned>(product.a.index(entry))];
    }
    sums[row - rows.first] = sum;
  }
  T* const y = product.c.template row<T>(rows.first);
  for (int i = 0; i < rows.end - rows.first; ++i) product.finish(sums[i], y[i]);
}

template <class T>
void multiply_by_rows(Work& work, const Product<T>& product) {
  constexpr int kWide = 128 / sizeof(T);
  constexpr int kNarrow = 4;
  const std::int64_t columns = product.c.columns;
  const std::int64_t total = (product.a.size() + product.a.count) * columns;
  share(work, product.a.count, total, [&](std::int64_t first, std::int64_t end) {
    for (; first < end; first += kGroup) {
      const Stretch rows{static_cast<int>(first), static_cast<int>(std::min(first + kGroup, end))};
      if (columns == 1 && product.b.row_step == 1 && product.c.row_step == 1) {
        multiply_vector(product, rows);
        continue;
      }
      std::int64_t left = 0;
      for (; left + kWide <= columns; left += kWide) multiply_columns<kWide>(product, rows, left);
      for (; left + kNarrow <= columns; left += kNarrow) {
        multiply_columns<kNarrow>(product, rows, left);
      }
      for (; left < columns; ++left) multiply_columns<1>(product, rows, left);
    }
  });
}

/// For one column, where the lines are A's columns. Each part adds its own into a vector of its
/// own. The number of parts follows from the sizes alone, so the threads do not change the sums.
template <class T>
void multiply_by_columns(Work& work, const Product<T>& product) {
  constexpr std::int64_t kMostParts = 32;
  const std::int64_t height = product.a.width;
  const std::int64_t parts =
      std::clamp<std::int64_t>(product.a.size() / std::max(2 * height, kLeastWork), 1, kMostParts);
  const Numbers sums = temporary(product.c.type, parts, height);
  work.for_each(parts, [&](std::size_t part) {
    const Lines a = product.a;
    T* const sum = sums.row<T>(part);
    std::fill_n(sum, height, T{});
    const int last = a.count * (part + 1) / parts;
    for (int column = a.count * part / parts; column < last; ++column) {
      auto [entry, end] = a.line(column);
      const T factor = entry < end ? *product.b.template row<T>(column) : T{};
      for (; entry < end; ++entry) sum[a.index(entry)] += product.values[entry] * factor;
    }
  });
  share(work, height, height * parts, [&](std::size_t first, std::size_t end) {
    for (std::size_t row = first; row < end; ++row) {
      T sum{};
      for (int part = 0; part < parts; ++part) sum += sums.row<T>(part)[row];
      product.finish(sum, *product.c.template row<T>(row));
    }
  });
}

struct Multiplication {
  SparseMatrix a;
  cusparseOperation_t a_operation;
  DenseMatrix b;
  cusparseOperation_t b_operation;
  DenseMatrix c;
  Factor alpha;
  Factor beta;
  cudaDataType type;
  std::array<const char*, 3> names;

  void operator()(Work& work) const {
    const Number alpha_value = alpha.get(work, "alpha");
    const Number beta_value = beta.get(work, "beta");
    if (c.view.rows == 0 || c.view.columns == 0) return;
    for (int batch = 0; batch < c.batches; ++batch) multiply(work, batch, alpha_value, beta_value);
  }

  void multiply(Work& work, int batch, Number alpha_value, Number beta_value) const {
    SparseMatrix matrix = a.batch(batch);
    // A NaN in A or B must not reach C then.
    if (alpha_value == 0.0) matrix = {.rows = a.rows, .columns = a.columns, .values = a.values};
    const View input = b.batch(batch).after(b_operation);
    const View output = c.batch(batch);
    const bool is_by_columns = output.columns == 1 && !matrix.stores_rows_of(a_operation);
    const Pattern lines = is_by_columns ? stored_lines(work, matrix, names[0])
                                        : rows_of(work, matrix, a_operation, names[0]);
    const Numbers values = values_of(work, &Work::reads, matrix.value_view(), lines, type,
                                     a_operation == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE);
    const Numbers rows = read_rows(
        work, input, is_by_columns ? lines_in_use(work, lines) : indices_in_use(work, lines), type,
        b_operation == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE, names[1]);
    (work.*use_with(beta_value))(output.range(), names[2]);

    const Numbers result = output.type == type ? Numbers{output}
                           : beta_value == 0.0 ? temporary(type, output.rows, output.columns)
                                               : copy_of(work, output, type);
    with_type(type, [&]<class T>(T) {
      const Product<T> product{lines,  values.row<T>(0),   rows,
                               result, as<T>(alpha_value), as<T>(beta_value)};
      is_by_columns ? multiply_by_columns(work, product) : multiply_by_rows(work, product);
    });
    if (output.type != type) copy_numbers(work, result, output);
  }

  void check_shapes() const {
    require_operation(a_operation, a.values.type);
    require_operation(b_operation, b.view.type);
    const View left = View{.rows = a.rows, .columns = a.columns}.after(a_operation);
    const View right = b.view.after(b_operation);
    require(left.rows == c.view.rows && left.columns == right.rows &&
            right.columns == c.view.columns);
    require(a.batches == c.batches && b.batches == c.batches);
  }
};

bool suits(cusparseSpMVAlg_t algorithm, cusparseFormat_t format) {
  switch (algorithm) {
    case CUSPARSE_SPMV_CSR_ALG1:
    case CUSPARSE_SPMV_CSR_ALG2:
      return format <= CUSPARSE_FORMAT_CSC;
    case CUSPARSE_SPMV_COO_ALG1:
    case CUSPARSE_SPMV_COO_ALG2:
      return format == CUSPARSE_FORMAT_COO;
    case CUSPARSE_SPMV_SELL_ALG1:
      return format == CUSPARSE_FORMAT_SLICED_ELLPACK;
    case CUSPARSE_SPMV_BSR_ALG1:
      return format == CUSPARSE_FORMAT_BSR;
    default:
      return algorithm == CUSPARSE_SPMV_ALG_DEFAULT;
  }
}

bool suits(cusparseSpMMAlg_t algorithm, cusparseFormat_t format) {
  switch (algorithm) {
    case CUSPARSE_SPMM_CSR_ALG1:
    case CUSPARSE_SPMM_CSR_ALG2:
    case CUSPARSE_SPMM_CSR_ALG3:
      return format <= CUSPARSE_FORMAT_CSC;
    case CUSPARSE_SPMM_COO_ALG1:
    case CUSPARSE_SPMM_COO_ALG2:
    case CUSPARSE_SPMM_COO_ALG3:
    case CUSPARSE_SPMM_COO_ALG4:
      return format == CUSPARSE_FORMAT_COO;
    case CUSPARSE_SPMM_BLOCKED_ELL_ALG1:
      return format == CUSPARSE_FORMAT_BLOCKED_ELL;
    case CUSPARSE_SPMM_BSR_ALG1:
      return format == CUSPARSE_FORMAT_BSR;
    default:
      return algorithm == CUSPARSE_SPMM_ALG_DEFAULT;
  }
}

bool can_multiply(cudaDataType a, cudaDataType b, cudaDataType c, cudaDataType compute) {
  if (a != b || size_of(a) == 0) return false;
  if (a == CUDA_R_8I) return c == compute && (c == CUDA_R_32I || c == CUDA_R_32F);
  if (a == CUDA_R_32I) return false;
  return compute == working_type(a) && (c == a || (c == compute && !is_complex(a)));
}

/// With vectors, A may also be real where they are complex, or float where they are double.
bool can_widen(cudaDataType a, cudaDataType x, cudaDataType y, cudaDataType compute) {
  return x == y && y == compute &&
         ((a == CUDA_R_32F && (x == CUDA_R_64F || x == CUDA_C_32F)) ||
          (a == CUDA_R_64F && x == CUDA_C_64F));
}

}  // namespace

Body spmv(const Handle& handle, cusparseOperation_t operation, const void* alpha,
          cusparseConstSpMatDescr_t a, cusparseConstDnVecDescr_t x, const void* beta,
          cusparseDnVecDescr_t y, cudaDataType compute, cusparseSpMVAlg_t algorithm, void*) {
  const Multiplication job{operand(a),
                           operation,
                           {operand(x)},
                           CUSPARSE_OPERATION_NON_TRANSPOSE,
                           {operand(y)},
                           {handle, {alpha, compute}},
                           {handle, {beta, compute}},
                           working_type(compute),
                           {"matA", "vecX", "vecY"}};
  require(suits(algorithm, job.a.format));
  require_support(job.a.batches == 1);
  job.check_shapes();
  require_support(can_multiply(job.a.values.type, job.b.view.type, job.c.view.type, compute) ||
                  can_widen(job.a.values.type, job.b.view.type, job.c.view.type, compute));
  return job;
}

Body spmm(const Handle& handle, cusparseOperation_t a_operation, cusparseOperation_t b_operation,
          const void* alpha, cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b,
          const void* beta, cusparseDnMatDescr_t c, cudaDataType compute,
          cusparseSpMMAlg_t algorithm, void*) {
  const Multiplication job{operand(a),
                           a_operation,
                           operand(b),
                           b_operation,
                           operand(c),
                           {handle, {alpha, compute}},
                           {handle, {beta, compute}},
                           working_type(compute),
                           {"matA", "matB", "matC"}};
  require(suits(algorithm, job.a.format));
  job.check_shapes();
  // Only the format that is made for tensor cores computes in half precision.
  const bool is_half = job.a.format == CUSPARSE_FORMAT_BLOCKED_ELL && compute == CUDA_R_16F &&
                       job.a.values.type == compute && job.c.view.type == compute;
  require_support(can_multiply(job.a.values.type, job.b.view.type, job.c.view.type,
                               is_half ? CUDA_R_32F : compute));
  return job;
}

void bsrmv(cusparseHandle_t handle, cusparseDirection_t direction, cusparseOperation_t operation,
           int mb, int nb, int blocks, Array alpha, cusparseMatDescr_t description, Array values,
           const int* offsets, const int* indices, int block_size, Array x, Array beta, Array y) {
  const Handle& own = handle_of(handle);
  const SparseMatrix a = bsr_matrix(direction, mb, nb, blocks, block_size, base_of(description),
                                    offsets, indices, values);
  require(operation == CUSPARSE_OPERATION_NON_TRANSPOSE);
  run(own, Multiplication{a,
                          operation,
                          {vector_view(x, a.columns)},
                          operation,
                          {vector_view(y, a.rows)},
                          {own, alpha},
                          {own, beta},
                          values.type,
                          {"A", "x", "y"}});
}

void bsrmm(cusparseHandle_t handle, cusparseDirection_t direction, cusparseOperation_t a_operation,
           cusparseOperation_t b_operation, int mb, int n, int kb, int blocks, Array alpha,
           cusparseMatDescr_t description, Array values, const int* offsets, const int* indices,
           int block_size, Array b, int ldb, Array beta, Array c, int ldc) {
  const Handle& own = handle_of(handle);
  const SparseMatrix a = bsr_matrix(direction, mb, kb, blocks, block_size, base_of(description),
                                    offsets, indices, values);
  require(a_operation == CUSPARSE_OPERATION_NON_TRANSPOSE);
  require_operation(b_operation);
  const View stored = View{.rows = a.columns, .columns = n}.after(b_operation);
  require(n >= 0 && ldb >= stored.rows && ldc >= a.rows);
  run(own, Multiplication{a,
                          a_operation,
                          {{b.data, b.type, stored.rows, stored.columns, 1, ldb}},
                          b_operation,
                          {{c.data, c.type, a.rows, n, 1, ldc}},
                          {own, alpha},
                          {own, beta},
                          values.type,
                          {"A", "B", "C"}});
}

}  // namespace anywarp::sparse
