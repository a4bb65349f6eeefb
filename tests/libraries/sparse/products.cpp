// Products and sums, and operations on sparse vectors.
#include "matrices.h"

namespace {

struct Types {
  cudaDataType a;
  cudaDataType b;
  cudaDataType c;
  cudaDataType compute;
};

Types uniform_types() {
  const cudaDataType type = random_type();
  return {type, type, type, type};
}

Types noted(std::initializer_list<Types> choices) {
  const Types types = pick(choices);
  note("type of A", types.a);
  note("type of C", types.c);
  return types;
}

Types mixed_types() {
  return noted({{CUDA_R_8I, CUDA_R_8I, CUDA_R_32I, CUDA_R_32I},
                {CUDA_R_8I, CUDA_R_8I, CUDA_R_32F, CUDA_R_32F},
                {CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUDA_R_32F},
                {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_32F},
                {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F},
                {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F},
                {CUDA_C_16F, CUDA_C_16F, CUDA_C_16F, CUDA_C_32F},
                {CUDA_C_16BF, CUDA_C_16BF, CUDA_C_16BF, CUDA_C_32F}});
}

Types widening_types() {
  return noted({{CUDA_R_32F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},
                {CUDA_R_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
                {CUDA_R_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F}});
}

Matrix random_output(int rows, int columns, Number beta, cudaDataType type) {
  return beta == 0.0 ? poisoned(rows, columns, type) : random_dense(rows, columns, type);
}

/// Other values, where `pattern` has its entries.
Matrix refilled(Matrix pattern, cudaDataType type) {
  for (Number& value : pattern.values) value = value == 0.0 ? 0 : random_number(type);
  return pattern;
}

/// No entry of a sum or product of these cancels.
Matrix ones_of(Matrix pattern) {
  for (Number& value : pattern.values) value = value == 0.0 ? 0 : 1;
  return pattern;
}

const Matrix& of_batch(const std::vector<Matrix>& matrices, int batch) {
  return matrices[batch % matrices.size()];
}

}  // namespace

void test_spmv() {
  const Layout layout = random_layout({kCsr, kCsr, kCsc, kCoo, kBsr, kSlicedEll});
  const Types types = layout.format > kCoo || one_in(2) ? uniform_types()
                      : one_in(3)                       ? widening_types()
                                                        : mixed_types();
  const auto operation = layout.format == kBsr ? kPlain : random_operation(types.a);
  const int rows = layout.fit(random_size());
  const Matrix a = random_sparse(rows, layout.fit(random_size()), types.a, layout.grain());
  const Matrix left = after(operation, a);
  const Number alpha = random_factor(types.compute);
  const Number beta = random_factor(types.compute);
  const Matrix x = random_dense(left.columns, 1, types.b);
  const Matrix y = random_output(left.rows, 1, beta, types.c);
  const Sparse matrix({a}, layout, types.a);
  const bool is_ignored = alpha == 0.0 && layout.format == kCsr && !has_device_scalars;
  const Vector input((is_ignored ? poisoned(x.rows, 1, types.b) : x).values, types.b);
  const Vector output(y.values, types.c);
  const auto call = [&, alpha = scalar(alpha, types.compute), beta = scalar(beta, types.compute)](
                        auto function, auto last) {
    return function(handle, operation, alpha, matrix.description, input.description, beta,
                    output.description, types.compute, CUSPARSE_SPMV_ALG_DEFAULT, last);
  };
  size_t size = 0;
  MUST(call(cusparseSpMV_bufferSize, &size));
  void* const buffer = allocate(size);
  if (one_in(3)) MUST(call(cusparseSpMV_preprocess, buffer));
  launch("SpMV", [&] { return call(cusparseSpMV, buffer); });
  output.expect("y", combination(alpha, left * x, beta, y).values);
}

void test_spmm() {
  Layout layout = random_layout({kCsr, kCsr, kCsc, kCoo, kCoo, kBsr, kBlockedEll});
  const bool has_blocks = layout.format > kCoo;
  Types types = has_blocks || one_in(2) ? uniform_types() : mixed_types();
  // NVIDIA's library has less of the block formats.
  layout.block_order = CUSPARSE_ORDER_ROW;
  if (layout.format == kBlockedEll && has_device_scalars) layout.format = kBsr;
  if (layout.format == kBlockedEll) {
    layout.index_type = CUSPARSE_INDEX_32I;
    types = noted({{CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
                   {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_16F}});
  }
  const auto a_operation = has_blocks ? kPlain : random_operation(types.a);

  const int rows = layout.fit(random_size(has_blocks));
  const int columns = layout.fit(random_size(has_blocks));
  const int width = is_large ? 37 : random_size();
  const auto b_operation = random_operation(width == 1 ? CUDA_R_32F : types.b);
  const bool has_batches = layout.format == kCsr || layout.format == kCoo;
  const int batches = has_batches && !is_large && one_in(2) ? 3 : 1;
  note("width", width);
  note("batches", batches);
  std::vector<Matrix> a{random_sparse(rows, columns, types.a, layout.grain())};
  const Matrix shape = after(a_operation, a[0]);
  std::vector<Matrix> b{after(b_operation, random_dense(shape.columns, width, types.b))};
  const bool is_a_shared = layout.format == kCsr && one_in(3);
  const bool is_b_shared = !is_a_shared && one_in(2);
  const Number alpha = random_factor(types.compute);
  const Number beta = random_factor(types.compute);
  std::vector<Matrix> c;
  std::vector<Matrix> wanted;
  for (int i = 0; i < batches; ++i) {
    if (i > 0 && !is_a_shared) a.push_back(refilled(a[0], types.a));
    if (i > 0 && !is_b_shared) b.push_back(refilled(b[0], types.b));
    c.push_back(random_output(shape.rows, width, beta, types.c));
    wanted.push_back(
        combination(alpha, after(a_operation, of_batch(a, i)) * after(b_operation, of_batch(b, i)),
                    beta, c[i]));
  }
  const Sparse matrix(a, layout, types.a);
  const Dense input(b, types.b, random_order());
  const Dense output(c, types.c, random_order());
  if (is_a_shared) MUST(cusparseCsrSetStridedBatch(matrix.description, batches, 0, 0));
  if (is_b_shared) MUST(cusparseDnMatSetStridedBatch(input.description, batches, 0));
  const auto call = [&, alpha = scalar(alpha, types.compute), beta = scalar(beta, types.compute)](
                        auto function, auto last) {
    return function(handle, a_operation, b_operation, alpha, matrix.description, input.description,
                    beta, output.description, types.compute, CUSPARSE_SPMM_ALG_DEFAULT, last);
  };
  size_t size = 0;
  MUST(call(cusparseSpMM_bufferSize, &size));
  void* const buffer = allocate(size);
  if (one_in(3)) MUST(call(cusparseSpMM_preprocess, buffer));
  launch("SpMM", [&] { return call(cusparseSpMM, buffer); });
  output.expect("C", wanted);
}

void test_sddmm() {
  const Layout layout = random_layout({kCsr, kCsr, kBsr});
  const Types types = one_in(4) ? noted({{CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUDA_R_32F},
                                         {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_32F}})
                                : uniform_types();
  const auto a_operation = random_operation(CUDA_R_32F);
  const auto b_operation = random_operation(CUDA_R_32F);
  const int rows = layout.fit(random_size());
  const int columns = layout.fit(random_size());
  const int depth = layout.fit(is_large ? 9 : random_size());
  const int batches = !is_large && one_in(3) ? 2 : 1;
  note("depth", depth);
  const Number alpha = random_factor(types.compute);
  const Number beta = random_factor(types.compute);
  const Matrix pattern = random_sparse(rows, columns, types.c, layout.grain());
  std::vector<Matrix> a;
  std::vector<Matrix> b;
  std::vector<Matrix> c;
  Values wanted;
  for (int i = 0; i < batches; ++i) {
    const Matrix left = random_dense(rows, depth, types.a);
    const Matrix right = random_dense(depth, columns, types.b);
    a.push_back(after(a_operation, left));
    b.push_back(after(b_operation, right));
    c.push_back(refilled(pattern, types.c));
    const Matrix full = combination(alpha, left * right, beta, c[i]);
    for (const Number& value : Arrays(pattern, layout).values_in(full)) wanted.push_back(value);
  }
  const Dense left(a, types.a, random_order());
  const Dense right(b, types.b, random_order());
  const Sparse output(c, layout, types.c);
  const auto call = [&, alpha = scalar(alpha, types.compute), beta = scalar(beta, types.compute)](
                        auto function, auto last) {
    return function(handle, a_operation, b_operation, alpha, left.description, right.description,
                    beta, output.description, types.compute, CUSPARSE_SDDMM_ALG_DEFAULT, last);
  };
  size_t size = 0;
  MUST(call(cusparseSDDMM_bufferSize, &size));
  void* const buffer = allocate(size);
  if (one_in(2)) MUST(call(cusparseSDDMM_preprocess, buffer));
  launch("SDDMM", [&] { return call(cusparseSDDMM, buffer); });
  expect_near("C", download(output.values, wanted.size(), types.c), wanted, types.c);
}

void test_block_products() {
  const Layout layout = random_layout({kBsr}, false);
  const cudaDataType type = random_type();
  const int block = layout.block;
  const int rows = layout.fit(random_size(1));
  const Matrix a = random_sparse(rows, layout.fit(random_size(1)), type, block);
  const int width = one_in(2) ? 1 : between(2, 9);
  const auto operation = width == 1 ? kPlain : random_operation(CUDA_R_32F);
  const Number alpha = random_factor(type);
  const Number beta = random_factor(type);
  const Matrix b = random_dense(a.columns, width, type);
  const Matrix c = random_output(rows, width, beta, type);
  const Sparse matrix({a}, layout, type);
  const Dense input({after(operation, b)}, type, CUSPARSE_ORDER_COL);
  const Dense output({c}, type, CUSPARSE_ORDER_COL);
  const Any factors[] = {{scalar(alpha, type)}, {scalar(beta, type)}};
  const cusparseMatDescr_t description = description_of(layout);
  const int blocks = matrix.arrays.inner.size();
  launch(width == 1 ? "bsrmv" : "bsrmm", [&] {
    if (width == 1) {
      return TYPED(type, bsrmv, handle, layout.direction(), kPlain, rows / block, a.columns / block,
                   blocks, factors[0], description, Any{matrix.values}, matrix.outer, matrix.inner,
                   block, Any{input.data}, factors[1], Any{output.data});
    }
    return TYPED(type, bsrmm, handle, layout.direction(), kPlain, operation, rows / block, width,
                 a.columns / block, blocks, factors[0], description, Any{matrix.values},
                 matrix.outer, matrix.inner, block, Any{input.data}, input.leading, factors[1],
                 Any{output.data}, output.leading);
  });
  output.expect("C", {combination(alpha, a * b, beta, c)});
}

void test_spgemm() {
  const Layout layout = random_layout({kCsr}, false);
  const bool reuses = one_in(2);
  note("reuse", reuses);
  const cudaDataType type = !reuses && one_in(5) ? CUDA_R_16F : random_type();
  const int rows = random_size();
  Matrix a = random_sparse(rows, is_large ? 30 : random_size(), type);
  const Matrix b = random_sparse(a.columns, random_size(), type);
  const Number alpha = random_number(type);
  const Sparse left({a}, layout, type);
  // With nothing in A, nothing of B is looked at.
  if (wants_damage) return;
  const Sparse right({b}, layout, type);
  Growing c(rows, b.columns, layout, type);
  cusparseSpGEMMDescr_t plan = nullptr;
  MUST(cusparseSpGEMM_createDescr(&plan));
  later([=] { cusparseSpGEMM_destroyDescr(plan); });
  void* const alpha_at = scalar(alpha, type);
  void* beta_at = scalar(0, type);
  const auto numeric = [&](auto function, auto... rest) {
    return function(handle, kPlain, kPlain, alpha_at, left.description, right.description, beta_at,
                    c.description, type, CUSPARSE_SPGEMM_DEFAULT, plan, rest...);
  };
  const auto symbolic = [&](auto function, auto... rest) {
    return function(handle, kPlain, kPlain, left.description, right.description, c.description,
                    CUSPARSE_SPGEMM_DEFAULT, plan, rest...);
  };
  const Matrix pattern = ones_of(a) * ones_of(b);
  size_t sizes[5] = {};
  if (!reuses) {
    MUST(numeric(cusparseSpGEMM_workEstimation, sizes, nullptr));
    MUST(numeric(cusparseSpGEMM_workEstimation, sizes, allocate(sizes[0])));
    int64_t products = -1;
    MUST(cusparseSpGEMM_getNumProducts(plan, &products));
    for (const Number& count : pattern.values) products -= count.real();
    expect(products == 0, "the number of products");
    MUST(numeric(cusparseSpGEMM_compute, sizes + 1, nullptr));
    MUST(numeric(cusparseSpGEMM_compute, sizes + 1, allocate(sizes[1])));
    c.make_room();
    MUST(numeric(cusparseSpGEMM_copy));
    return c.expect(pattern, combination(alpha, a * b, 0, pattern));
  }
  MUST(symbolic(cusparseSpGEMMreuse_workEstimation, sizes, nullptr));
  MUST(symbolic(cusparseSpGEMMreuse_workEstimation, sizes, allocate(sizes[0])));
  MUST(symbolic(cusparseSpGEMMreuse_nnz, sizes + 1, nullptr, sizes + 2, nullptr, sizes + 3,
                nullptr));
  MUST(symbolic(cusparseSpGEMMreuse_nnz, sizes + 1, allocate(sizes[1]), sizes + 2,
                allocate(sizes[2]), sizes + 3, allocate(sizes[3])));
  c.make_room();
  MUST(symbolic(cusparseSpGEMMreuse_copy, sizes + 4, nullptr));
  MUST(symbolic(cusparseSpGEMMreuse_copy, sizes + 4, allocate(sizes[4])));
  MUST(numeric(cusparseSpGEMMreuse_compute));
  const Matrix first = combination(alpha, a * b, 0, pattern);
  c.expect(pattern, first);
  a = refilled(a, type);
  overwrite(left.values, left.arrays.values_in(a), type);
  const Number beta = random_factor(type);
  beta_at = scalar(beta, type);
  launch("SpGEMMreuse_compute", [&] { return numeric(cusparseSpGEMMreuse_compute); });
  c.expect(pattern, combination(alpha, a * b, beta, first));
}

void test_sum() {
  const Layout layout = random_layout({kCsr}, false);
  const cudaDataType type = random_type();
  const int m = random_size(1);
  const int n = random_size(1);
  const Matrix a = random_sparse(m, n, type);
  const Matrix b = random_sparse(m, n, type);
  const Number alpha = random_factor(type);
  const Number beta = random_factor(type);
  const Sparse x({a}, layout, type);
  const Sparse y({b}, layout, type);
  Growing c(m, n, layout, type);
  const cusparseMatDescr_t kind = description_of(layout);
  const Any factors[] = {{scalar(alpha, type)}, {scalar(beta, type)}};
#define SUM(name, last)                                                                           \
  TYPED(type, name, handle, m, n, factors[0], kind, x.entries(), Any{x.values}, x.outer, x.inner, \
        factors[1], kind, y.entries(), Any{y.values}, y.outer, y.inner, kind, Any{c.values},      \
        c.outer, c.inner, last)
  size_t size = 0;
  MUST(SUM(csrgeam2_bufferSizeExt, &size));
  void* const buffer = allocate(size);
  const Any total{scalar(-1, CUDA_R_32I)};
  MUST(cusparseXcsrgeam2Nnz(handle, m, n, kind, x.entries(), x.outer, x.inner, kind, y.entries(),
                            y.outer, y.inner, kind, c.outer, total, buffer));
  c.entries = scalar_at(total, CUDA_R_32I).real();
  c.inner = upload(Integers(c.entries));
  c.values = upload(Values(c.entries), type);
  launch("csrgeam2", [&] { return SUM(csrgeam2, buffer); });
  c.expect(combination(1, ones_of(a), 1, ones_of(b)), combination(alpha, a, beta, b));
}
