#include "libraries/solver/sparse/csr.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace anywarp::solver {

std::vector<Entry> Csr::entries() const {
  std::vector<Entry> all;
  all.reserve(indices.size());
  for (int row = 0; row < rows; ++row) {
    for (int at = starts[row]; at < starts[row + 1]; ++at) {
      all.push_back({row, indices[at], values.empty() ? 1.0 : values[at]});
    }
  }
  return all;
}

Csr Csr::with_entries(std::vector<Entry> entries) const {
  std::sort(entries.begin(), entries.end(), [](const Entry& one, const Entry& other) {
    return std::tie(one.row, one.column) < std::tie(other.row, other.column);
  });
  Csr result{.rows = rows, .columns = columns, .is_complex = is_complex};
  result.starts.resize(std::size_t{1} + rows);
  for (const Entry& entry : entries) {
    ++result.starts[entry.row + 1];
    result.indices.push_back(entry.column);
    result.values.push_back(entry.value);
  }
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  return result;
}

bool is_permutation(std::span<const int> order) {
  std::vector<bool> is_taken(order.size());
  for (const int index : order) {
    if (index < 0 || index >= std::ssize(order) || is_taken[index]) return false;
    is_taken[index] = true;
  }
  return true;
}

std::vector<int> inverse_of(std::span<const int> order) {
  std::vector<int> places(order.size());
  for (int place = 0; place < std::ssize(order); ++place) places[order[place]] = place;
  return places;
}

Csr permuted(const Csr& matrix, std::span<const int> row_order, std::span<const int> column_order) {
  const std::vector<int> row_places = inverse_of(row_order);
  const std::vector<int> column_places = inverse_of(column_order);
  std::vector<Entry> entries = matrix.entries();
  for (Entry& entry : entries) {
    entry.row = row_places[entry.row];
    entry.column = column_places[entry.column];
  }
  return matrix.with_entries(std::move(entries));
}

Numbers permuted(const Numbers& vector, std::span<const int> order) {
  Numbers result;
  result.reserve(order.size());
  for (const int index : order) result.push_back(vector[index]);
  return result;
}

Csr mirrored(const Csr& matrix) {
  std::vector<Entry> entries;
  for (const Entry& entry : matrix.entries()) {
    if (entry.row < entry.column) continue;
    entries.push_back(entry);
    if (entry.row > entry.column) entries.push_back({entry.column, entry.row, conj(entry.value)});
  }
  return matrix.with_entries(std::move(entries));
}

Csr shifted(const Csr& matrix, Number shift) {
  std::vector<Entry> entries = matrix.entries();
  for (int i = 0; i < std::min(matrix.rows, matrix.columns); ++i) entries.push_back({i, i, -shift});
  return matrix.with_entries(std::move(entries));
}

}  // namespace anywarp::solver
