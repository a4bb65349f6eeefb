#include "libraries/sparse/dense_conversions.h"

#include <climits>
#include <cstring>

#include "libraries/sparse/sparse_descriptor.h"

namespace anywarp::sparse {
namespace {

void check_conversion(const SparseMatrix& sparse, const DenseMatrix& dense) {
  require(sparse.rows == dense.view.rows && sparse.columns == dense.view.columns);
  require_support(sparse.values.type == dense.view.type && size_of(dense.view.type) != 0);
  require_support(sparse.batches == 1 && dense.batches == 1);
}

/// The dense matrix, with the sparse one's lines as its rows.
View as_lines(const SparseMatrix& sparse, const View& dense) {
  return sparse.format == CUSPARSE_FORMAT_CSC ? dense.transposed() : dense;
}

/// Copies values between a pattern's entries and their places in a dense matrix.
void exchange_values(Work& work, const Pattern& pattern, const View& values, const View& dense,
                     bool is_to_dense) {
  const std::size_t size = size_of(values.type);
  share(work, pattern.count, pattern.size(), [&](int first, int last) {
    for (int line = first; line < last; ++line) {
      char* const start = static_cast<char*>(dense.at(line));
      for (auto [entry, end] = pattern.line(line); entry < end; ++entry) {
        void* const place = start + pattern.index(entry) * dense.column_step * size;
        void* const value = static_cast<char*>(values.data) + pattern.position(entry) * size;
        std::memmove(is_to_dense ? place : value, is_to_dense ? value : place, size);
      }
    }
  });
}

void clear(Work& work, const View& view) {
  const libraries::Range range = view.range();
  share(work, range.length == 0 ? 0 : range.pieces, view.rows * view.columns / 8,
        [&](std::size_t first, std::size_t end) {
          for (std::size_t piece = first; piece < end; ++piece) {
            std::memset(static_cast<char*>(view.data) + piece * range.pitch, 0, range.length);
          }
        });
}

Pattern nonzeros_of(Work& work, const View& dense, const char* argument) {
  work.reads(dense.range(), argument);
  const Numbers numbers = by_rows(work, dense, working_type(dense.type));
  const auto for_nonzeros = [&](auto visit) {
    share(work, dense.rows, dense.rows * dense.columns, [&](int first, int end) {
      with_type(numbers.type, [&]<class T>(T) {
        for (int row = first; row < end; ++row) {
          const T* const values = numbers.row<T>(row);
          for (int column = 0, found = 0; column < dense.columns; ++column) {
            if (values[column] != T{}) visit(row, column, found++);
          }
        }
      });
    });
  };
  std::vector<int> offsets(dense.rows + 1);
  for_nonzeros([&](int row, int, int found) { offsets[row + 1] = found + 1; });
  add_up(offsets);
  std::vector<int> indices(offsets.back());
  for_nonzeros([&](int row, int column, int found) {
    if (found < offsets[row + 1] - offsets[row]) indices[offsets[row] + found] = column;
  });
  return {argument, static_cast<int>(dense.columns), std::move(offsets), std::move(indices)};
}

/// The program gives blocked ELL its pattern, so only the values are left to fill in.
void fill_blocked_ell(Work& work, const View& dense, const SparseMatrix& sparse) {
  const Pattern pattern = stored_lines(work, sparse, "matB");
  work.peeks(dense.range(), "matA");
  work.writes(sparse.value_view().range(), "matB");
  clear(work, sparse.value_view());
  exchange_values(work, pattern, sparse.value_view(), dense, false);
}

/// The entries of each row that are larger than the tolerance, as offsets and positions.
Pattern large_entries(Work& work, int rows, int entries, int base, const int* offsets, Array values,
                      double tolerance) {
  Pattern all;
  static_cast<Lines&>(all) =
      offsets_only(work, indices_at(offsets), rows, entries, base, all.own_offsets, "A");
  const Numbers numbers =
      values_of(work, &Work::reads, vector_view(values, all.entries.end), all, CUDA_C_64F);
  std::vector<Entry> kept;
  for (int row = 0; row < rows; ++row) {
    for (auto [entry, end] = all.line(row); entry < end; ++entry) {
      if (std::abs(*numbers.row<Number>(entry)) > tolerance) kept.push_back({row, 0, entry});
    }
  }
  return pattern_from("A", rows, 1, kept);
}

int write_counts(Work& work, const Pattern& pattern, int* counts, const char* argument) {
  work.writes(libraries::vector_of(counts, pattern.count), argument);
  for (int i = 0; i < pattern.count; ++i) counts[i] = pattern.offsets[i + 1] - pattern.offsets[i];
  return pattern.size();
}

}  // namespace

Body to_dense(const Handle&, cusparseConstSpMatDescr_t a, cusparseDnMatDescr_t b,
              cusparseSparseToDenseAlg_t algorithm, void*) {
  check_conversion(operand(a), operand(b));
  require(algorithm == CUSPARSE_SPARSETODENSE_ALG_DEFAULT);
  return [sparse = operand(a), dense = operand(b).view](Work& work) {
    const Pattern pattern = stored_lines(work, sparse, "matA");
    name_values(work, &Work::reads, sparse.value_view(), pattern);
    work.writes(dense.range(), "matB");
    clear(work, dense);
    exchange_values(work, pattern, sparse.value_view(), as_lines(sparse, dense), true);
  };
}

Body to_sparse(const Handle&, cusparseConstDnMatDescr_t a, cusparseSpMatDescr_t b,
               cusparseDenseToSparseAlg_t algorithm, void*) {
  const SparseMatrix& sparse = operand(b);
  check_conversion(sparse, operand(a));
  require(algorithm == CUSPARSE_DENSETOSPARSE_ALG_DEFAULT);
  require_support(sparse.format <= CUSPARSE_FORMAT_BLOCKED_ELL);
  return [sparse, dense = as_lines(sparse, operand(a).view)](Work& work) {
    if (sparse.format == CUSPARSE_FORMAT_BLOCKED_ELL) return fill_blocked_ell(work, dense, sparse);
    const Pattern pattern = nonzeros_of(work, dense, "matA");
    if (pattern.size() > sparse.entries) {
      throw WrongMatrix("matA has more entries that are not zero than matB has room for");
    }
    if (sparse.format == CUSPARSE_FORMAT_COO) {
      write_indices(work, line_of_each_entry(pattern), sparse.base, sparse.outer, "matB");
    } else if (sparse.outer.data != nullptr || pattern.size() > 0) {
      write_indices(work, pattern.own_offsets, sparse.base, sparse.outer, "matB");
    }
    write_indices(work, pattern.own_indices, sparse.base, sparse.inner, "matB");
    work.writes(vector_view(sparse.values, pattern.size()).range(), "matB");
    exchange_values(work, pattern, sparse.value_view(), dense, false);
  };
}

void analyse_dense(cusparseHandle_t handle, cusparseConstDnMatDescr_t a, cusparseSpMatDescr_t b,
                   cusparseDenseToSparseAlg_t algorithm, void* workspace) {
  only_check<to_sparse>(handle, a, b, algorithm, workspace);
  SparseMatrix& sparse = operand(b);
  if (sparse.format == CUSPARSE_FORMAT_BLOCKED_ELL) return;
  run_and_wait(handle_of(handle), [&, dense = as_lines(sparse, operand(a).view)](Work& work) {
    const Pattern pattern = nonzeros_of(work, dense, "matA");
    sparse.entries = pattern.size();
    if (sparse.format != CUSPARSE_FORMAT_COO && sparse.outer.data != nullptr) {
      write_indices(work, pattern.own_offsets, sparse.base, sparse.outer, "matB");
    }
  });
}

void count_nonzeros(cusparseHandle_t handle, cusparseDirection_t direction, int m, int n,
                    cusparseMatDescr_t description, Array a, int lda, int* counts, int* total) {
  base_of(description);
  require_among(direction, CUSPARSE_DIRECTION_ROW, CUSPARSE_DIRECTION_COLUMN);
  require(m >= 0 && n >= 0 && lda >= m && total != nullptr);
  require(m == 0 || n == 0 || (a.data != nullptr && counts != nullptr));
  const View dense{a.data, a.type, m, n, 1, lda};
  run_and_count(handle_of(handle), total, [=](Work& work) {
    if (counts == nullptr) return 0;
    const View lines = direction == CUSPARSE_DIRECTION_ROW ? dense : dense.transposed();
    return write_counts(work, nonzeros_of(work, lines, "A"), counts, "nnzPerRowColumn");
  });
}

void count_large(cusparseHandle_t handle, int m, cusparseMatDescr_t description, Array values,
                 const int* offsets, int* counts, int* total, Tolerance tolerance) {
  require(m >= 0 && tolerance.value >= 0 && total != nullptr);
  require(m == 0 || (offsets != nullptr && counts != nullptr));
  run_and_count(handle_of(handle), total, [=, base = base_of(description)](Work& work) {
    if (m == 0) return 0;
    const Pattern kept =
        large_entries(work, m, INT_MAX - 1, base, offsets, values, tolerance.value);
    return write_counts(work, kept, counts, "nnzPerRow");
  });
}

void keep_large(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t description, Array values,
                const int* indices, const int* offsets, int entries, const int* counts,
                Array c_values, int* c_indices, int* c_offsets, Tolerance tolerance) {
  const SparseMatrix a = csr_matrix(m, n, entries, base_of(description), offsets, indices, values);
  require(tolerance.value >= 0 && c_offsets != nullptr);
  run(handle_of(handle), [=](Work& work) {
    const Pattern rows = stored_lines(work, a, "A");
    Pattern kept = large_entries(work, m, entries, a.base, offsets, values, tolerance.value);
    // The program has sized its arrays by these counts, so any others could overrun them.
    work.reads(libraries::vector_of(counts, m), "nnzPerRow");
    for (int row = 0; row < m; ++row) {
      if (counts[row] == kept.offsets[row + 1] - kept.offsets[row]) continue;
      throw WrongMatrix("nnzPerRow is not what nnz_compress gives for this matrix and tolerance");
    }
    for (int i = 0; i < kept.size(); ++i) kept.own_indices[i] = rows.index(kept.positions[i]);
    write_indices(work, kept.own_offsets, a.base, indices_at(c_offsets), "csrRowPtrC");
    write_indices(work, kept.own_indices, a.base, indices_at(c_indices), "csrColIndC");
    const View output = vector_view(c_values, kept.size());
    work.writes(output.range(), "csrValC");
    gather_numbers(work, a.value_view(), kept.positions, output);
  });
}

}  // namespace anywarp::sparse
