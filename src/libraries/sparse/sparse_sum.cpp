#include "libraries/sparse/sparse_sum.h"

#include "libraries/sparse/formats.h"

namespace anywarp::sparse {
namespace {

/// Calls `visit` with each column of a row of the sum, and its entries in A and B or else -1.
template <class Visit>
void merge_row(const Lines& a, const Lines& b, int row, Visit visit) {
  auto [left, left_end] = a.line(row);
  auto [right, right_end] = b.line(row);
  while (left < left_end || right < right_end) {
    const int in_a = left < left_end ? a.index(left) : a.width;
    const int in_b = right < right_end ? b.index(right) : a.width;
    visit(std::min(in_a, in_b), in_a <= in_b ? left++ : -1, in_b <= in_a ? right++ : -1);
  }
}

std::vector<int> offsets_of_sum(Work& work, const Lines& a, const Lines& b) {
  std::vector<int> offsets(a.count + 1);
  share(work, a.count, a.size() + b.size(), [&](int first, int end) {
    for (int row = first; row < end; ++row) {
      merge_row(a, b, row, [&](int, int, int) { ++offsets[row + 1]; });
    }
  });
  add_up(offsets);
  return offsets;
}

}  // namespace

void count_sum(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t a, int a_entries,
               const int* a_offsets, const int* a_indices, cusparseMatDescr_t b, int b_entries,
               const int* b_offsets, const int* b_indices, cusparseMatDescr_t c, int* c_offsets,
               int* total, void*) {
  const SparseMatrix left = csr_matrix(m, n, a_entries, base_of(a), a_offsets, a_indices);
  const SparseMatrix right = csr_matrix(m, n, b_entries, base_of(b), b_offsets, b_indices);
  require(c_offsets != nullptr);
  run_and_count(handle_of(handle), total, [=, base = base_of(c)](Work& work) {
    const std::vector<int> offsets =
        offsets_of_sum(work, stored_lines(work, left, "A"), stored_lines(work, right, "B"));
    write_indices(work, offsets, base, indices_at(c_offsets), "csrRowPtrC");
    return offsets.back();
  });
}

void compute_sum(cusparseHandle_t handle, int m, int n, Array alpha, cusparseMatDescr_t a,
                 int a_entries, Array a_values, const int* a_offsets, const int* a_indices,
                 Array beta, cusparseMatDescr_t b, int b_entries, Array b_values,
                 const int* b_offsets, const int* b_indices, cusparseMatDescr_t c, Array c_values,
                 int* c_offsets, int* c_indices, void*) {
  const Handle& own = handle_of(handle);
  const SparseMatrix left = csr_matrix(m, n, a_entries, base_of(a), a_offsets, a_indices, a_values);
  const SparseMatrix right =
      csr_matrix(m, n, b_entries, base_of(b), b_offsets, b_indices, b_values);
  require(c_offsets != nullptr);
  run(own,
      [=, base = base_of(c), alpha = Factor(own, alpha), beta = Factor(own, beta)](Work& work) {
        const Pattern a_rows = stored_lines(work, left, "A");
        const Pattern b_rows = stored_lines(work, right, "B");
        const std::vector<int> offsets = offsets_of_sum(work, a_rows, b_rows);
        // The program has sized its arrays by these offsets, so any others could overrun them.
        work.reads(libraries::vector_of(c_offsets, m + 1), "csrRowPtrC");
        for (int row = 0; row <= m; ++row) {
          if (c_offsets[row] == offsets[row] + base) continue;
          throw WrongMatrix("csrRowPtrC is not what cusparseXcsrgeam2Nnz gives for these matrices");
        }
        const cudaDataType type = c_values.type;
        const Numbers xs = values_of(work, &Work::reads, left.value_view(), a_rows, type);
        const Numbers ys = values_of(work, &Work::reads, right.value_view(), b_rows, type);
        const Number x_factor = alpha.get(work, "alpha");
        const Number y_factor = beta.get(work, "beta");
        const View sums = vector_view(c_values, offsets.back());
        work.writes(sums.range(), "csrValC");
        work.writes(libraries::vector_of(c_indices, sums.rows), "csrColIndC");
        share(work, m, sums.rows, [&](int first, int end) {
          with_type(type, [&]<class T>(T) {
            for (int row = first; row < end; ++row) {
              int entry = offsets[row];
              merge_row(a_rows, b_rows, row, [&](int column, int x, int y) {
                if (entry == offsets[row + 1]) throw WrongMatrix("A or B changed during the call");
                c_indices[entry] = column + base;
                *sums.row<T>(entry++) = (x < 0 ? T{} : as<T>(x_factor) * *xs.row<T>(x)) +
                                        (y < 0 ? T{} : as<T>(y_factor) * *ys.row<T>(y));
              });
            }
          });
        });
      });
}

}  // namespace anywarp::sparse
