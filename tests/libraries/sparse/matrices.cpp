#include "matrices.h"

#include <algorithm>
#include <climits>

namespace {

/// The columns in which each row of blocks has a block.
std::vector<Integers> blocks_of(const Matrix& pattern, int block) {
  std::vector<Integers> rows(pattern.rows / block);
  for (int i = 0; i < pattern.rows; i += block) {
    for (int j = 0; j < pattern.columns; j += block) {
      if (pattern(i, j) != 0.0) rows[i / block].push_back(j / block);
    }
  }
  return rows;
}

void fill_sliced(Arrays& arrays, const Matrix& pattern, const Layout& layout) {
  std::vector<Integers> rows = blocks_of(pattern, 1);
  rows.resize((rows.size() + layout.block - 1) / layout.block * layout.block);
  for (std::size_t top = 0; top < rows.size(); top += layout.block) {
    std::size_t longest = 0;
    for (int i = 0; i < layout.block; ++i) longest = std::max(longest, rows[top + i].size());
    for (std::size_t slot = 0; slot < longest; ++slot) {
      for (std::size_t i = top; i < top + layout.block; ++i) {
        const bool is_real = slot < rows[i].size();
        arrays.inner.push_back(is_real ? rows[i][slot] + layout.base : -1);
        arrays.places.push_back(is_real ? i * pattern.columns + rows[i][slot] : -1);
      }
    }
    arrays.outer.push_back(arrays.inner.size() + layout.base);
  }
}

void fill_blocked_ell(Arrays& arrays, const Matrix& pattern, const Layout& layout) {
  const int block = layout.block;
  std::vector<Integers> rows = blocks_of(pattern, block);
  std::size_t longest = 1;
  for (const Integers& row : rows) longest = std::max(longest, row.size());
  for (Integers& row : rows) {
    row.resize(longest, -1);
    for (const int column : row) arrays.inner.push_back(column < 0 ? -1 : column + layout.base);
  }
  for (int i = 0; i < pattern.rows; ++i) {
    for (const int column : rows[i / block]) {
      for (int j = 0; j < block; ++j) {
        arrays.places.push_back(column < 0 ? -1 : i * pattern.columns + column * block + j);
      }
    }
  }
}

void damage(Integers& outer, Integers& inner, const Matrix& matrix, const Layout& layout) {
  // In the ELL formats, -1 is padding.
  const auto real = std::find_if(inner.rbegin(), inner.rend(), [](int i) { return i >= 0; });
  if (real == inner.rend()) return;
  wants_damage = false;
  const int wild = pick({-2, 100000, INT_MAX, INT_MIN});
  if (!outer.empty() && one_in(2)) {
    outer[between(0, outer.size() - 1)] = wild;
    return;
  }
  const int limit = (layout.format == kCsc ? matrix.rows : matrix.columns) / layout.grain();
  *real = one_in(2) ? wild : limit + layout.base;
}

cusparseSpMatDescr_t describe(const Layout& layout, int rows, int columns, int entries, int padding,
                              void* outer, void* inner, void* values, cudaDataType type) {
  cusparseSpMatDescr_t matrix = nullptr;
  const auto index = layout.index_type;
  const auto base = layout.index_base();
  const int block = layout.block;
  if (layout.format == kCsr || layout.format == kCsc) {
    MUST((layout.format == kCsr ? cusparseCreateCsr : cusparseCreateCsc)(
        &matrix, rows, columns, entries, outer, inner, values, index, index, base, type));
  } else if (layout.format == kCoo) {
    MUST(cusparseCreateCoo(&matrix, rows, columns, entries, outer, inner, values, index, base,
                           type));
  } else if (layout.format == kBsr) {
    MUST(cusparseCreateBsr(&matrix, rows / block, columns / block, entries / block / block, block,
                           block, outer, inner, values, index, index, base, type,
                           layout.block_order));
  } else if (layout.format == kSlicedEll) {
    MUST(cusparseCreateSlicedEll(&matrix, rows, columns, entries - padding, entries, block, outer,
                                 inner, values, index, index, base, type));
  } else {
    MUST(cusparseCreateBlockedEll(&matrix, rows, columns, block, entries / rows, inner, values,
                                  index, base, type));
  }
  later([=] { cusparseDestroySpMat(matrix); });
  return matrix;
}

}  // namespace

Matrix random_dense(int rows, int columns, cudaDataType type) {
  Matrix matrix(rows, columns);
  matrix.values = random_values(matrix.values.size(), type);
  return matrix;
}

Matrix random_sparse(int rows, int columns, cudaDataType type, int block) {
  const int rarity = is_large ? 2 : pick({1, 3, 3, 10, 10, 100});
  Matrix matrix(rows, columns);
  for (int i = 0; i < rows; i += block) {
    for (int j = 0; j < columns; j += block) {
      if (!one_in(rarity)) continue;
      for (int k = 0; k < block * block; ++k) {
        matrix(i + k / block, j + k % block) = random_number(type);
      }
    }
  }
  return matrix;
}

void make_dominant(Matrix& matrix) {
  for (int i = 0; i < matrix.rows; ++i) matrix(i, i) += 3.0 * matrix.rows + 4;
}

Matrix after(cusparseOperation_t operation, const Matrix& matrix) {
  if (operation == kPlain) return matrix;
  Matrix result(matrix.columns, matrix.rows);
  for (int i = 0; i < matrix.rows; ++i) {
    for (int j = 0; j < matrix.columns; ++j) {
      result(j, i) = operation == kAdjoint ? std::conj(matrix(i, j)) : matrix(i, j);
    }
  }
  return result;
}

Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix product(a.rows, b.columns);
  for (int i = 0; i < a.rows; ++i) {
    for (int k = 0; k < a.columns; ++k) {
      if (a(i, k) == 0.0) continue;
      for (int j = 0; j < b.columns; ++j) product(i, j) += a(i, k) * b(k, j);
    }
  }
  return product;
}

Matrix combination(Number alpha, const Matrix& a, Number beta, const Matrix& b) {
  Matrix sum = a;
  for (std::size_t i = 0; i < sum.values.size(); ++i) {
    sum.values[i] = alpha * a.values[i] + (beta == 0.0 ? 0 : beta * b.values[i]);
  }
  return sum;
}

Matrix poisoned(int rows, int columns, cudaDataType type) {
  Matrix matrix(rows, columns);
  matrix.values.assign(matrix.values.size(), type == CUDA_R_32I || type == CUDA_R_8I ? 99 : NAN);
  return matrix;
}

Layout random_layout(std::initializer_list<cusparseFormat_t> formats, bool may_be_wide) {
  Layout layout{pick(formats), between(0, 1)};
  if (may_be_wide && one_in(2)) layout.index_type = CUSPARSE_INDEX_64I;
  if (layout.format > kCoo) layout.block = pick({2, 4});
  if (layout.format == kBsr && one_in(2)) layout.block_order = CUSPARSE_ORDER_COL;
  note("format", layout.format);
  note("base", layout.base);
  note("index type", layout.index_type);
  if (layout.format == kBsr) note("block order", layout.block_order);
  return layout;
}

cusparseMatDescr_t description_of(const Layout& layout) {
  cusparseMatDescr_t description = nullptr;
  MUST(cusparseCreateMatDescr(&description));
  later([=] { cusparseDestroyMatDescr(description); });
  MUST(cusparseSetMatIndexBase(description, layout.index_base()));
  return description;
}

Arrays::Arrays(const Matrix& pattern, const Layout& layout) {
  if (layout.format != kCoo && layout.format != kBlockedEll) outer.push_back(layout.base);
  if (layout.format == kSlicedEll || layout.format == kBlockedEll) {
    (layout.format == kSlicedEll ? fill_sliced : fill_blocked_ell)(*this, pattern, layout);
    return;
  }
  const int block = layout.block;
  const bool is_csc = layout.format == kCsc;
  int line = 0;
  for (const Integers& indices : blocks_of(after(is_csc ? kTransposed : kPlain, pattern), block)) {
    for (const int index : indices) {
      if (layout.format == kCoo) outer.push_back(line + layout.base);
      inner.push_back(index + layout.base);
      for (int k = 0; k < block * block; ++k) {
        const bool is_by_rows = layout.block_order == CUSPARSE_ORDER_ROW;
        const int i = line * block + (is_by_rows ? k / block : k % block);
        const int j = index * block + (is_by_rows ? k % block : k / block);
        places.push_back(is_csc ? j * pattern.columns + i : i * pattern.columns + j);
      }
    }
    if (layout.format != kCoo) outer.push_back(inner.size() + layout.base);
    ++line;
  }
}

Values Arrays::values_in(const Matrix& matrix) const {
  Values values;
  for (const int place : places) values.push_back(place < 0 ? 0 : matrix.values[place]);
  return values;
}

Sparse::Sparse(const std::vector<Matrix>& matrices, const Layout& layout, cudaDataType type)
    : arrays(matrices[0], layout) {
  Integers all_outer;
  Integers all_inner;
  Values all_values;
  for (const Matrix& matrix : matrices) {
    for (const int index : arrays.outer) all_outer.push_back(index);
    for (const int index : arrays.inner) all_inner.push_back(index);
    for (const Number& value : arrays.values_in(matrix)) all_values.push_back(value);
  }
  if (wants_damage) damage(all_outer, all_inner, matrices[0], layout);
  outer = upload(all_outer, layout.index_type);
  inner = upload(all_inner, layout.index_type);
  values = upload(all_values, type);
  note("rows", matrices[0].rows);
  note("columns", matrices[0].columns);
  note("entries", entries());
  const int padding = std::count(arrays.places.begin(), arrays.places.end(), -1);
  description = describe(layout, matrices[0].rows, matrices[0].columns, entries(), padding, outer,
                         inner, values, type);
  const int count = matrices.size();
  if (count == 1) return;
  note("sparse batches", count);
  const int offsets = arrays.outer.size();
  if (layout.format == kCoo) MUST(cusparseCooSetStridedBatch(description, count, entries()));
  if (layout.format == kCsr)
    MUST(cusparseCsrSetStridedBatch(description, count, offsets, entries()));
  if (layout.format == kBsr) {
    MUST(cusparseBsrSetStridedBatch(description, count, offsets, arrays.inner.size(), entries()));
  }
}

Growing::Growing(int rows, int columns, const Layout& layout, cudaDataType type)
    : layout(layout), type(type) {
  if (layout.format != kCoo) {
    outer = upload(Integers((layout.format == kCsc ? columns : rows) + 1, -5), layout.index_type);
  }
  description = describe(layout, rows, columns, 0, 0, outer, nullptr, nullptr, type);
}

void Growing::make_room() {
  int64_t rows = 0;
  int64_t columns = 0;
  MUST(cusparseSpMatGetSize(description, &rows, &columns, &entries));
  if (layout.format == kCoo) outer = upload(Integers(entries, -5), layout.index_type);
  inner = upload(Integers(entries, -5), layout.index_type);
  values = upload(Values(entries, 7), type);
  MUST((layout.format == kCoo   ? cusparseCooSetPointers
        : layout.format == kCsr ? cusparseCsrSetPointers
                                : cusparseCscSetPointers)(description, outer, inner, values));
}

void Growing::expect(const Matrix& pattern, const Matrix& wanted) const {
  const Arrays arrays(pattern, layout);
  if (entries != static_cast<int64_t>(arrays.inner.size())) return ::expect(false, "the entries");
  ::expect(download(outer, arrays.outer.size(), layout.index_type) == arrays.outer, "the offsets");
  ::expect(download(inner, entries, layout.index_type) == arrays.inner, "the indices");
  expect_near("the values", download(values, entries, type), arrays.values_in(wanted), type);
}

cusparseOrder_t random_order() {
  const cusparseOrder_t order = pick({CUSPARSE_ORDER_COL, CUSPARSE_ORDER_ROW});
  note("order", order);
  return order;
}

Dense::Dense(const std::vector<Matrix>& matrices, cudaDataType type, cusparseOrder_t order)
    : type(type), order(order) {
  const Matrix& first = matrices[0];
  const bool is_by_rows = order == CUSPARSE_ORDER_ROW;
  leading = std::max(is_by_rows ? first.columns : first.rows, 1) + pick({0, 0, 1, 4});
  stride = leading * (is_by_rows ? first.rows : first.columns) + pick({0, 8});
  data = upload(stored(matrices), type);
  MUST(cusparseCreateDnMat(&description, first.rows, first.columns, leading, data, type, order));
  later([matrix = description] { cusparseDestroyDnMat(matrix); });
  if (matrices.size() > 1) MUST(cusparseDnMatSetStridedBatch(description, matrices.size(), stride));
}

Values Dense::stored(const std::vector<Matrix>& matrices) const {
  Values values(matrices.size() * stride, 3);
  Number* start = values.data();
  for (const Matrix& matrix : matrices) {
    for (int i = 0; i < matrix.rows; ++i) {
      for (int j = 0; j < matrix.columns; ++j) {
        start[order == CUSPARSE_ORDER_ROW ? i * leading + j : j * leading + i] = matrix(i, j);
      }
    }
    start += stride;
  }
  return values;
}

void Dense::expect(const char* what, const std::vector<Matrix>& wanted) const {
  expect_near(what, download(data, wanted.size() * stride, type), stored(wanted), type);
}

Vector::Vector(const Values& values, cudaDataType type) : type(type), data(upload(values, type)) {
  MUST(cusparseCreateDnVec(&description, values.size(), data, type));
  later([vector = description] { cusparseDestroyDnVec(vector); });
}

void Vector::expect(const char* what, const Values& wanted) const {
  expect_near(what, download(data, wanted.size(), type), wanted, type);
}
