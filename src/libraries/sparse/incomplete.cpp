#include "libraries/sparse/incomplete.h"

namespace anywarp::sparse {
namespace {

/// A private copy of the pattern with sorted rows, so that the loops need test no index.
struct Factors {
  Factors(Work& work, const SparseMatrix& matrix, bool is_lower_only) {
    std::vector<Entry> entries = entries_of(transposed(stored_lines(work, matrix, "A")));
    for (Entry& entry : entries) std::swap(entry.line, entry.index);
    if (is_lower_only)
      std::erase_if(entries, [](const Entry& one) { return one.index > one.line; });
    rows = pattern_from("A", matrix.rows, matrix.rows, entries);
    for (int row = 0; row < rows.count; ++row) {
      const auto [first, end] = rows.line(row);
      splits.push_back(std::lower_bound(rows.indices + first, rows.indices + end, row) -
                       rows.indices);
    }
  }

  [[nodiscard]] bool has_diagonal(int row) const {
    return splits[row] < rows.offsets[row + 1] && rows.indices[splits[row]] == row;
  }
  /// Notes where the row has each column. What is left of earlier rows lies before its first entry.
  Stretch open_row(int row, std::vector<int>& entry_of) const {
    const Stretch entries = rows.line(row);
    for (int entry = entries.first; entry < entries.end; ++entry) {
      entry_of[rows.indices[entry]] = entry;
    }
    return entries;
  }
  void note_zero(int row) {
    if (zero_pivot < 0) zero_pivot = row;
  }

  Pattern rows;
  std::vector<int> splits;  ///< each row's first entry that is not left of the diagonal
  int zero_pivot = -1;
};

struct BoostValues {
  double tolerance = -1;
  Number value;
};

template <class T>
void incomplete_lu(Factors& factors, T* values, const BoostValues& boost) {
  const Lines rows = factors.rows;
  std::vector<int> entry_of(rows.count, -1);
  for (int row = 0; row < rows.count; ++row) {
    const int first = factors.open_row(row, entry_of).first;
    for (int entry = first; entry < factors.splits[row]; ++entry) {
      const int above = rows.indices[entry];
      if (!factors.has_diagonal(above)) continue;
      const T multiplier = values[entry] /= values[factors.splits[above]];
      for (int other = factors.splits[above] + 1; other < rows.offsets[above + 1]; ++other) {
        const int target = entry_of[rows.indices[other]];
        if (target >= first) values[target] -= multiplier * values[other];
      }
    }
    T* const pivot = factors.has_diagonal(row) ? values + factors.splits[row] : nullptr;
    if (pivot != nullptr && std::abs(*pivot) <= boost.tolerance) *pivot = as<T>(boost.value);
    if (pivot == nullptr || *pivot == T{}) factors.note_zero(row);
  }
}

template <class T>
void incomplete_cholesky(Factors& factors, T* values) {
  const Lines rows = factors.rows;
  std::vector<int> entry_of(rows.count, -1);
  for (int row = 0; row < rows.count; ++row) {
    const auto [first, end] = factors.open_row(row, entry_of);
    if (!factors.has_diagonal(row)) factors.note_zero(row);
    for (int entry = first; entry < end; ++entry) {
      const int above = rows.indices[entry];
      if (!factors.has_diagonal(above)) continue;
      T rest = values[entry];
      for (int other = rows.offsets[above]; other < factors.splits[above]; ++other) {
        const int own = entry_of[rows.indices[other]];
        if (own >= first) rest -= values[own] * conjugate(values[other]);
      }
      if (above < row) {
        values[entry] = rest / values[factors.splits[above]];
      } else {
        if (std::real(rest) <= 0) factors.note_zero(row);
        values[entry] = std::sqrt(std::abs(std::real(rest)));
      }
    }
  }
}

}  // namespace

void eliminate(Elimination kind, const Handle& handle, const SparseMatrix& matrix,
               const PivotInfo& info) {
  require(matrix.entries == 0 || matrix.values.data != nullptr);
  run(handle, [=](Work& work) {
    Factors factors(work, matrix, kind != Elimination::kLu);
    if (kind == Elimination::kAnalysis) {
      for (int row = 0; row < matrix.rows; ++row) {
        if (!factors.has_diagonal(row)) factors.note_zero(row);
      }
      return info.report(factors.zero_pivot, matrix.base);
    }
    BoostValues boost;
    if (info.boost) {
      boost = {info.boost->tolerance.get(work, "tol").real(),
               info.boost->value.get(work, "boost_val")};
    }
    const Numbers values =
        values_of(work, &Work::updates, matrix.value_view(), factors.rows, matrix.values.type);
    with_type(values.type, [&]<class T>(T) {
      if (kind == Elimination::kLu) return incomplete_lu(factors, values.row<T>(0), boost);
      incomplete_cholesky(factors, values.row<T>(0));
    });
    put_back(work, values, factors.rows, matrix.value_view());
    info.report(factors.zero_pivot, matrix.base);
  });
}

void set_boost(cusparseHandle_t handle, csrilu02Info_t info, int is_enabled, double* tolerance,
               Array value) {
  const Handle& own = handle_of(handle);
  std::optional<PivotInfo::Boost>& boost = PivotInfos<csrilu02Info>::find(info).boost;
  if (is_enabled == 0) return boost.reset();
  boost = {{own, tolerance}, {own, value}};
}

}  // namespace anywarp::sparse
