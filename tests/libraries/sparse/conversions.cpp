// Conversions between formats, and sorts.
#include <algorithm>
#include <numeric>

#include "matrices.h"

namespace {

cudaDataType stored_type() {
  const cudaDataType type = one_in(3) ? pick({CUDA_R_16F, CUDA_R_16BF, CUDA_R_8I}) : random_type();
  note("stored type", type);
  return type;
}

Integers lengths_of(const Integers& offsets) {
  Integers lengths;
  for (std::size_t i = 1; i < offsets.size(); ++i) lengths.push_back(offsets[i] - offsets[i - 1]);
  return lengths;
}

Integers permuted(const Integers& values, const Integers& order) {
  Integers result;
  for (const int position : order) result.push_back(values[position]);
  return result;
}

/// Takes a tolerance of any of the four types.
struct AnyNumber {
  double value;
  operator float() const { return value; }
  operator double() const { return value; }
  operator cuComplex() const { return make_cuComplex(value, 0); }
  operator cuDoubleComplex() const { return make_cuDoubleComplex(value, 0); }
};

}  // namespace

void test_dense_conversions() {
  const Layout layout = random_layout({kCsr, kCsc, kCoo});
  const cudaDataType type = stored_type();
  const int rows = random_size(1);
  const Matrix a = random_sparse(rows, random_size(1), type);
  const Sparse sparse({a}, layout, type);
  const Dense dense({poisoned(rows, a.columns, type)}, type, random_order());
  size_t size = 0;
  const auto to_dense = CUSPARSE_SPARSETODENSE_ALG_DEFAULT;
  MUST(cusparseSparseToDense_bufferSize(handle, sparse.description, dense.description, to_dense,
                                        &size));
  launch("SparseToDense", [&, buffer = allocate(size)] {
    return cusparseSparseToDense(handle, sparse.description, dense.description, to_dense, buffer);
  });
  dense.expect("the dense matrix", {a});

  Growing back(rows, a.columns, layout, type);
  const auto call = [&](auto function, auto last) {
    return function(handle, dense.description, back.description, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT,
                    last);
  };
  MUST(call(cusparseDenseToSparse_bufferSize, &size));
  void* const buffer = allocate(size);
  MUST(call(cusparseDenseToSparse_analysis, buffer));
  back.make_room();
  MUST(call(cusparseDenseToSparse_convert, buffer));
  // The order within a line is not specified, so the result is judged by way of a dense matrix.
  expect(back.entries == sparse.entries(), "the number of entries");
  expect(download(back.outer, sparse.arrays.outer.size(), layout.index_type) == sparse.arrays.outer,
         "the lines");
  const Dense again({poisoned(rows, a.columns, type)}, type, random_order());
  MUST(cusparseSparseToDense_bufferSize(handle, back.description, again.description, to_dense,
                                        &size));
  MUST(
      cusparseSparseToDense(handle, back.description, again.description, to_dense, allocate(size)));
  again.expect("the sparse matrix", {a});
}

void test_compression() {
  const Layout layout = random_layout({kCsr}, false);
  const cudaDataType type = random_type();
  const int m = random_size(1);
  const int n = random_size(1);
  Matrix a = random_sparse(m, n, type);
  // NVIDIA's csr2csr_compress drops the negative real entries that its nnz_compress has counted.
  for (Number& value : a.values) value = is_complex(type) ? value : std::abs(value);
  const cusparseMatDescr_t description = description_of(layout);
  const Any total{scalar(-1, CUDA_R_32I)};
  const auto expect_counts = [&](const int* counts, const Arrays& arrays) {
    expect(download(counts, arrays.outer.size() - 1) == lengths_of(arrays.outer), "the counts");
    expect(scalar_at(total, CUDA_R_32I).real() == arrays.inner.size(), "the total");
  };

  const Dense dense({a}, type, CUSPARSE_ORDER_COL);
  const bool is_by_rows = one_in(2);
  int* counts = upload(Integers(is_by_rows ? m : n, -1));
  MUST(TYPED(type, nnz, handle, is_by_rows ? CUSPARSE_DIRECTION_ROW : CUSPARSE_DIRECTION_COLUMN, m,
             n, description, Any{dense.data}, dense.leading, counts, total));
  expect_counts(counts, Arrays(a, {is_by_rows ? kCsr : kCsc}));

  const AnyNumber tolerance{wants_damage ? 0 : pick({0.0, 0.6, 1.3})};
  note("10 x tolerance", 10 * tolerance.value);
  Matrix kept = a;
  for (Number& value : kept.values) value = std::abs(value) > tolerance.value ? value : 0;
  const Sparse sparse({a}, layout, type);
  counts = upload(Integers(m, -1));
  MUST(TYPED(type, nnz_compress, handle, m, description, Any{sparse.values}, sparse.outer, counts,
             total, tolerance));
  expect_counts(counts, Arrays(kept, layout));
  Growing c(m, n, layout, type);
  c.entries = scalar_at(total, CUDA_R_32I).real();
  c.inner = upload(Integers(c.entries));
  c.values = upload(Values(c.entries), type);
  MUST(TYPED(type, csr2csr_compress, handle, m, n, description, Any{sparse.values}, sparse.inner,
             sparse.outer, sparse.entries(), counts, Any{c.values}, c.inner, c.outer, tolerance));
  c.expect(kept, kept);
}

void test_conversions() {
  const Layout layout = random_layout({kCsr}, false);
  const cudaDataType type = stored_type();
  const int m = random_size(1);
  const int n = random_size(1);
  const Matrix a = random_sparse(m, n, type);
  const Sparse csr({a}, layout, type);
  const int entries = csr.entries();
  const auto base = layout.index_base();

  Growing csc(m, n, {kCsc, layout.base}, type);
  csc.entries = entries;
  csc.inner = upload(Integers(entries));
  csc.values = upload(Values(entries), type);
  const auto action = pick({CUSPARSE_ACTION_SYMBOLIC, CUSPARSE_ACTION_NUMERIC});
  const auto call = [&](auto function, auto last) {
    return function(handle, m, n, entries, csr.values, csr.outer, csr.inner, csc.values, csc.outer,
                    csc.inner, type, action, base, CUSPARSE_CSR2CSC_ALG1, last);
  };
  size_t size = 0;
  MUST(call(cusparseCsr2cscEx2_bufferSize, &size));
  // Not in a graph, where it faults on a GPU.
  MUST(call(cusparseCsr2cscEx2, allocate(size)));
  csc.expect(a, action == CUSPARSE_ACTION_NUMERIC ? a : Matrix(m, n));

  int* const rows = upload(Integers(entries, -1));
  launch("csr2coo", [&] { return cusparseXcsr2coo(handle, csr.outer, entries, m, rows, base); });
  expect(download(rows, entries) == Arrays(a, {kCoo, layout.base}).outer, "COO's rows");
  int* const offsets = upload(Integers(m + 1, -1));
  launch("coo2csr", [&] { return cusparseXcoo2csr(handle, rows, entries, m, offsets, base); });
  expect(download(offsets, m + 1) == csr.arrays.outer, "CSR's offsets");
}

void test_sorts() {
  const bool is_coo = one_in(2);
  const bool is_by_rows = one_in(2);
  const Layout layout{kCsr, is_coo ? 0 : between(0, 1)};
  const int lines = random_size(1);
  const int width = random_size(1);
  const int m = is_by_rows ? lines : width;
  const int n = is_by_rows ? width : lines;
  const int entries = is_large ? 20000 : between(0, 200);
  note("COO", is_coo);
  note("by rows", is_by_rows);
  note("entries", entries);
  // Many entries are at the same place, which shows whether the sort is stable.
  Integers major(entries);
  Integers minor(entries);
  for (int& line : major) line = between(0, lines - 1);
  for (int& index : minor) index = between(0, width - 1) + layout.base;
  if (!is_coo) std::sort(major.begin(), major.end());
  Integers order(entries);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int a, int b) {
    return std::tie(major[a], minor[a], a) < std::tie(major[b], minor[b], b);
  });
  int* const indices = upload(minor);
  int* const permutation = static_cast<int*>(allocate(entries * sizeof(int)));
  MUST(cusparseCreateIdentityPermutation(handle, entries, permutation));
  size_t size = 0;
  if (is_coo) {
    int* const others = upload(major);
    int* const rows = is_by_rows ? others : indices;
    int* const columns = is_by_rows ? indices : others;
    MUST(cusparseXcoosort_bufferSizeExt(handle, m, n, entries, rows, columns, &size));
    MUST((is_by_rows ? cusparseXcoosortByRow : cusparseXcoosortByColumn)(
        handle, m, n, entries, rows, columns, permutation, allocate(size)));
    expect(download(others, entries) == permuted(major, order), "the lines");
  } else {
    Integers offsets(lines + 1, layout.base);
    for (const int line : major) {
      for (int i = line + 1; i <= lines; ++i) ++offsets[i];
    }
    const int* const outer = upload(offsets);
    MUST((is_by_rows ? cusparseXcsrsort_bufferSizeExt : cusparseXcscsort_bufferSizeExt)(
        handle, m, n, entries, outer, indices, &size));
    MUST((is_by_rows ? cusparseXcsrsort : cusparseXcscsort)(handle, m, n, entries,
                                                            description_of(layout), outer, indices,
                                                            permutation, allocate(size)));
  }
  expect(download(indices, entries) == permuted(minor, order), "the indices");
  expect(download(permutation, entries) == order, "the permutation");
}
