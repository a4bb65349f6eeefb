#include "libraries/sparse/formats.h"

#include <atomic>

namespace anywarp::sparse {
namespace {

/// Marks a slot without an entry in the ELL formats, whatever the base.
constexpr int kPadding = -1;

Pattern compressed_lines(Work& work, const SparseMatrix& matrix, int count, int width, int entries,
                         const char* argument) {
  if (entries == 0) return {argument, width, std::vector<int>(count + 1), {}};
  Pattern pattern;
  static_cast<Lines&>(pattern) =
      offsets_only(work, matrix.outer, count, entries, matrix.base, pattern.own_offsets, argument);
  pattern.width = width;
  // Only what the offsets cover is read, which may be less than the arrays hold.
  const auto [first, end] = pattern.entries;
  pattern.indices = read_indices(work, matrix.inner, first, end, pattern.own_indices, argument);
  return pattern;
}

Pattern coo_lines(Work& work, const SparseMatrix& matrix, const char* argument) {
  const int count = matrix.entries;
  std::vector<int> row_copy;
  const Lines rows{.argument = argument,
                   .width = static_cast<int>(matrix.rows),
                   .base = matrix.base,
                   .indices = read_indices(work, matrix.outer, 0, count, row_copy, argument)};
  Pattern pattern;
  static_cast<Lines&>(pattern) = {
      argument, rows.width, static_cast<int>(matrix.columns), matrix.base, {0, count}};
  pattern.indices = read_indices(work, matrix.inner, 0, count, pattern.own_indices, argument);

  std::atomic<bool> is_sorted = true;
  share(work, count, count, [&, rows](int first, int end) {
    if (!std::is_sorted(rows.indices + std::max(first - 1, 0), rows.indices + end)) {
      is_sorted = false;
    }
  });
  // Where they are sorted, the first and the last stand for all in the test of their range.
  if (count > 0 && (!is_sorted || rows.index(0) > rows.index(count - 1))) {
    std::vector<Entry> entries(count);
    for (int i = 0; i < count; ++i) entries[i] = {rows.index(i), pattern.index(i), i};
    return pattern_from(argument, pattern.count, pattern.width, entries);
  }
  pattern.own_offsets.resize(pattern.count + 1);
  pattern.offsets = pattern.own_offsets.data();
  share(work, pattern.count + 1, count, [&, rows](int first, int end) {
    int entry =
        std::lower_bound(rows.indices, rows.indices + count, first + rows.base) - rows.indices;
    for (int row = first; row < end; ++row) {
      pattern.own_offsets[row] = entry + rows.base;
      while (entry < count && rows.indices[entry] == row + rows.base) ++entry;
    }
  });
  return pattern;
}

std::vector<Entry> bsr_entries(Work& work, const SparseMatrix& matrix, const char* argument) {
  const int height = matrix.block_rows;
  const int width = matrix.block_columns;
  const Pattern blocks =
      compressed_lines(work, matrix, matrix.rows / height, matrix.columns / width,
                       matrix.entries / height / width, argument);
  const bool is_by_rows = matrix.block_order == CUSPARSE_ORDER_ROW;
  std::vector<Entry> entries;
  for (const Entry& block : entries_of(blocks)) {
    for (int i = 0; i < height; ++i) {
      for (int j = 0; j < width; ++j) {
        entries.push_back(
            {block.line * height + i, block.index * width + j,
             block.position * height * width + (is_by_rows ? i * width + j : j * height + i)});
      }
    }
  }
  return entries;
}

/// A slice holds the first entry of each of its rows, then the second of each, and so on.
std::vector<Entry> sliced_entries(Work& work, const SparseMatrix& matrix, const char* argument) {
  const std::int64_t height = matrix.block_rows;
  const Pattern slices = compressed_lines(work, matrix, (matrix.rows + height - 1) / height,
                                          matrix.columns, matrix.entries, argument);
  std::vector<Entry> entries;
  for (int slice = 0; slice < slices.count; ++slice) {
    const auto [first, end] = slices.line(slice);
    for (int slot = first; slot < end; ++slot) {
      const std::int64_t row = slice * height + (slot - first) % height;
      if (row >= matrix.rows || slices.indices[slot] == kPadding) continue;
      entries.push_back({static_cast<int>(row), slices.index(slot), slot});
    }
  }
  return entries;
}

/// The values are a dense matrix by rows, with an index for each of its blocks.
std::vector<Entry> blocked_ell_entries(Work& work, const SparseMatrix& matrix,
                                       const char* argument) {
  const int size = matrix.block_rows;
  const int across = matrix.ell_columns / size;
  std::vector<int> copy;
  const Lines blocks{
      .argument = argument,
      .width = static_cast<int>(matrix.columns / size),
      .base = matrix.base,
      .indices = read_indices(work, matrix.inner, 0, matrix.rows / size * across, copy, argument)};
  std::vector<Entry> entries;
  for (int row = 0; row < matrix.rows; ++row) {
    for (int slot = 0; slot < across; ++slot) {
      const int block = row / size * across + slot;
      if (blocks.indices[block] == kPadding) continue;
      for (int j = 0; j < size; ++j) {
        entries.push_back({row, blocks.index(block) * size + j, (row * across + slot) * size + j});
      }
    }
  }
  return entries;
}

}  // namespace

SparseMatrix SparseMatrix::batch(int number) const {
  SparseMatrix one = *this;
  if (batches == 1) return one;
  one.outer = outer.from(number * outer_stride);
  one.inner = inner.from(number * inner_stride);
  one.values.data = value_view().at(number * value_stride);
  return one;
}

SparseMatrix csr_matrix(int rows, int columns, int entries, int base, const int* offsets,
                        const int* indices, Array values) {
  require(rows >= 0 && columns >= 0 && entries >= 0);
  require(entries == 0 || (offsets != nullptr && indices != nullptr));
  require_small(std::max({rows, columns, entries}));
  return {CUSPARSE_FORMAT_CSR, rows,   columns, entries, indices_at(offsets),
          indices_at(indices), values, base};
}

SparseMatrix bsr_matrix(cusparseDirection_t direction, int block_rows, int block_columns,
                        int blocks, int block_size, int base, const int* offsets,
                        const int* indices, Array values) {
  require_among(direction, CUSPARSE_DIRECTION_ROW, CUSPARSE_DIRECTION_COLUMN);
  require(block_size >= 1 && (blocks == 0 || values.data != nullptr));
  SparseMatrix matrix =
      csr_matrix(block_rows, block_columns, blocks, base, offsets, indices, values);
  matrix.format = CUSPARSE_FORMAT_BSR;
  matrix.block_rows = matrix.block_columns = block_size;
  if (direction == CUSPARSE_DIRECTION_COLUMN) matrix.block_order = CUSPARSE_ORDER_COL;
  for (std::int64_t* size : {&matrix.rows, &matrix.columns, &matrix.entries, &matrix.entries}) {
    require_small(*size *= block_size);
  }
  return matrix;
}

Pattern stored_lines(Work& work, const SparseMatrix& matrix, const char* argument) {
  const auto from = [&](const std::vector<Entry>& entries) {
    return pattern_from(argument, matrix.rows, matrix.columns, entries);
  };
  switch (matrix.format) {
    case CUSPARSE_FORMAT_CSR:
      return compressed_lines(work, matrix, matrix.rows, matrix.columns, matrix.entries, argument);
    case CUSPARSE_FORMAT_CSC:
      return compressed_lines(work, matrix, matrix.columns, matrix.rows, matrix.entries, argument);
    case CUSPARSE_FORMAT_COO:
      return coo_lines(work, matrix, argument);
    case CUSPARSE_FORMAT_BSR:
      return from(bsr_entries(work, matrix, argument));
    case CUSPARSE_FORMAT_SLICED_ELLPACK:
      return from(sliced_entries(work, matrix, argument));
    default:
      return from(blocked_ell_entries(work, matrix, argument));
  }
}

Pattern rows_of(Work& work, const SparseMatrix& matrix, cusparseOperation_t operation,
                const char* argument) {
  Pattern stored = stored_lines(work, matrix, argument);
  if (matrix.stores_rows_of(operation)) return stored;
  return transposed(stored);
}

void name_values(Work& work, Use use, const View& values, const Pattern& pattern) {
  if (!pattern.positions.empty()) {
    return name_rows(work, use, values, pattern.positions, pattern.argument);
  }
  (work.*use)(values.some_rows(pattern.entries.first, pattern.entries.end).range(),
              pattern.argument);
}

Numbers values_of(Work& work, Use use, const View& values, const Pattern& pattern,
                  cudaDataType type, bool conjugates) {
  const auto [first, end] = pattern.entries;
  const bool is_read = use != &Work::writes;
  name_values(work, use, values, pattern);
  if (!pattern.positions.empty()) {
    if (!is_read) return temporary(type, end);
    Numbers gathered = temporary(values.type, end);
    gather_numbers(work, values, pattern.positions, gathered);
    if (type == values.type && !conjugates) return gathered;
    return copy_of(work, gathered, type, conjugates);
  }
  if (type == values.type && !(conjugates && is_complex(type))) return {values};
  Numbers copy = temporary(type, end);
  if (is_read) {
    copy_numbers(work, values.some_rows(first, end), copy.some_rows(first, end), conjugates);
  }
  return copy;
}

void put_back(Work& work, const Numbers& numbers, const Pattern& pattern, const View& values) {
  const auto [first, end] = pattern.entries;
  if (!pattern.positions.empty()) {
    scatter_numbers(by_rows(work, numbers, values.type), pattern.positions, values);
  } else if (numbers.storage != nullptr) {
    copy_numbers(work, numbers.some_rows(first, end), values.some_rows(first, end));
  }
}

}  // namespace anywarp::sparse
