#include "libraries/sparse/reordering.h"

#include <numeric>

#include "libraries/sparse/formats.h"

namespace anywarp::sparse {
namespace {

/// Sorts the indices of each line, and gives the position from which each has come.
std::vector<int> sorted_positions(Work& work, const Pattern& lines) {
  std::vector<int> positions(lines.entries.end);
  std::iota(positions.begin(), positions.end(), 0);
  share(work, lines.count, 8 * lines.size(), [&](int first, int last) {
    // The position in the low half keeps equal indices in their order.
    std::vector<std::uint64_t> keys;
    for (int line = first; line < last; ++line) {
      const auto [start, end] = lines.line(line);
      keys.clear();
      for (int entry = start; entry < end; ++entry) {
        keys.push_back(static_cast<std::uint64_t>(lines.index(entry)) << 32 |
                       lines.position(entry));
      }
      std::sort(keys.begin(), keys.end());
      std::copy(keys.begin(), keys.end(), positions.begin() + start);
    }
  });
  return positions;
}

/// Only `entries` are touched, whose positions lie among themselves.
void permute(Work& work, int* array, Stretch entries, std::span<const int> positions,
             const char* argument) {
  const View part = vector_view({array + entries.first, CUDA_R_32I}, entries.end - entries.first);
  work.updates(part.range(), argument);
  const Numbers moved = temporary(part.type, part.rows);
  gather_numbers(work, vector_view({array, part.type}, entries.end),
                 positions.subspan(entries.first), moved);
  copy_numbers(work, moved, part);
}

void sort_coo(cusparseHandle_t handle, int count, int width, int entries, int* major,
              const char* major_name, int* minor, const char* minor_name, int* permutation) {
  const Handle& own = handle_of(handle);
  csr_matrix(count, width, entries, 0, major, minor);
  if (entries == 0) return;
  run(own, [=](Work& work) {
    // These functions are not told the base, so both are allowed.
    const std::vector<int> lines =
        checked_indices(work, indices_at(major), entries, 0, count + 1, major_name);
    const std::vector<int> indices =
        checked_indices(work, indices_at(minor), entries, 0, width + 1, minor_name);
    std::vector<Entry> all(entries);
    for (int i = 0; i < entries; ++i) all[i] = {lines[i], indices[i], i};
    const int used = *std::max_element(lines.begin(), lines.end()) + 1;
    const std::vector<int> positions =
        sorted_positions(work, pattern_from(minor_name, used, width + 1, all));
    permute(work, major, {0, entries}, positions, major_name);
    permute(work, minor, {0, entries}, positions, minor_name);
    permute(work, permutation, {0, entries}, positions, "P");
  });
}

}  // namespace

Body csr_to_csc(const Handle&, int m, int n, int entries, const void* values, const int* offsets,
                const int* indices, void* csc_values, int* csc_offsets, int* csc_indices,
                cudaDataType type, cusparseAction_t action, cusparseIndexBase_t base,
                cusparseCsr2CscAlg_t algorithm, void*) {
  const SparseMatrix a = csr_matrix(m, n, entries, base_of(base), offsets, indices, {values, type});
  require_among(action, CUSPARSE_ACTION_SYMBOLIC, CUSPARSE_ACTION_NUMERIC);
  require(algorithm == CUSPARSE_CSR2CSC_ALG1);
  require_support(size_of(type) != 0);
  return [=](Work& work) {
    if (entries == 0 && csc_offsets == nullptr) return;
    const Pattern columns = transposed(stored_lines(work, a, "the CSR matrix"));
    write_indices(work, columns.own_offsets, a.base, indices_at(csc_offsets), "cscColPtr");
    write_indices(work, columns.own_indices, a.base, indices_at(csc_indices), "cscRowInd");
    if (action == CUSPARSE_ACTION_SYMBOLIC) return;
    const View output = vector_view({csc_values, type}, columns.size());
    name_values(work, &Work::peeks, a.value_view(), columns);
    work.writes(output.range(), "cscVal");
    gather_numbers(work, a.value_view(), columns.positions, output);
  };
}

void coo_to_csr(cusparseHandle_t handle, const int* rows, int entries, int m, int* offsets,
                cusparseIndexBase_t base) {
  const SparseMatrix a = csr_matrix(m, 0, entries, base_of(base), offsets, rows);
  run(handle_of(handle), [=](Work& work) {
    if (m == 0 && offsets == nullptr) return;
    std::vector<int> lengths(m + 1);
    for (const int row : checked_indices(work, a.inner, entries, a.base, m, "cooRowInd")) {
      ++lengths[row + 1];
    }
    add_up(lengths);
    write_indices(work, lengths, a.base, a.outer, "csrRowPtr");
  });
}

void csr_to_coo(cusparseHandle_t handle, const int* offsets, int entries, int m, int* rows,
                cusparseIndexBase_t base) {
  const SparseMatrix a = csr_matrix(m, 0, entries, base_of(base), offsets, rows);
  run(handle_of(handle), [=](Work& work) {
    if (entries == 0) return;
    std::vector<int> copy;
    const Lines lines = offsets_only(work, a.outer, m, entries, a.base, copy, "csrRowPtr");
    write_indices(work, line_of_each_entry(lines), a.base, a.inner.from(lines.entries.first),
                  "cooRowInd");
  });
}

void identity_permutation(cusparseHandle_t handle, int count, int* permutation) {
  require(count == 0 || (count > 0 && permutation != nullptr));
  run(handle_of(handle), [=](Work& work) {
    work.writes(libraries::vector_of(permutation, count), "p");
    std::iota(permutation, permutation + count, 0);
  });
}

void sort_csr(cusparseHandle_t handle, int m, int n, int entries, cusparseMatDescr_t description,
              const int* offsets, int* indices, int* permutation, void*) {
  const SparseMatrix a =
      csr_matrix(m, n, entries, description_of(description).index_base, offsets, indices);
  run(handle_of(handle), [=](Work& work) {
    const Pattern lines = stored_lines(work, a, "A");
    const std::vector<int> positions = sorted_positions(work, lines);
    permute(work, indices, lines.entries, positions, "A");
    permute(work, permutation, lines.entries, positions, "P");
  });
}

void sort_csc(cusparseHandle_t handle, int m, int n, int entries, cusparseMatDescr_t description,
              const int* offsets, int* indices, int* permutation, void*) {
  sort_csr(handle, n, m, entries, description, offsets, indices, permutation, nullptr);
}

void sort_coo_by_rows(cusparseHandle_t handle, int m, int n, int entries, int* rows, int* columns,
                      int* permutation, void*) {
  sort_coo(handle, m, n, entries, rows, "cooRows", columns, "cooCols", permutation);
}

void sort_coo_by_columns(cusparseHandle_t handle, int m, int n, int entries, int* rows,
                         int* columns, int* permutation, void*) {
  sort_coo(handle, n, m, entries, columns, "cooCols", rows, "cooRows", permutation);
}

}  // namespace anywarp::sparse
