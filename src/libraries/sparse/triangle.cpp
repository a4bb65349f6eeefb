#include "libraries/sparse/triangle.h"

#include <array>

namespace anywarp::sparse {
namespace {

/// Solves in place for kWidth columns. No divisors means that all are 1.
template <int kWidth, class T>
void substitute(const Lines rest, const T* values, const T* divisors, bool is_lower, T alpha,
                const View x) {
  for (int step = 0; step < rest.count; ++step) {
    const int row = is_lower ? step : rest.count - 1 - step;
    T* const own = x.row<T>(row);
    std::array<T, kWidth> sums;
    for (int j = 0; j < kWidth; ++j) sums[j] = alpha * own[j];
    for (int entry = rest.offsets[row]; entry < rest.offsets[row + 1]; ++entry) {
      const T* const known = x.row<T>(rest.indices[entry]);
#pragma GCC unroll 8
      for (int j = 0; j < kWidth; ++j) sums[j] -= values[entry] * known[j];
    }
    for (int j = 0; j < kWidth; ++j) own[j] = divisors ? sums[j] / divisors[row] : sums[j];
  }
}

}  // namespace

Triangle::Triangle(Work& work, const SparseMatrix& matrix, cusparseOperation_t operation,
                   const char* argument)
    : is_lower_((matrix.fill_mode == CUSPARSE_FILL_MODE_LOWER) ==
                (operation == CUSPARSE_OPERATION_NON_TRANSPOSE)),
      is_unit_(matrix.diagonal_type == CUSPARSE_DIAG_TYPE_UNIT),
      conjugates_(operation == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE) {
  std::vector<Entry> rest;
  std::vector<Entry> diagonal;
  for (Entry entry : entries_of(stored_lines(work, matrix, argument))) {
    if (!matrix.stores_rows_of(operation)) std::swap(entry.line, entry.index);
    if (entry.line == entry.index) {
      if (!is_unit_) diagonal.push_back(entry);
    } else if (is_lower_ == (entry.index < entry.line)) {
      rest.push_back(entry);
    }
  }
  rest_ = std::make_shared<Pattern>(pattern_from(argument, matrix.rows, matrix.rows, rest));
  diagonal_ = std::make_shared<Pattern>(pattern_from(argument, matrix.rows, matrix.rows, diagonal));
}

Triangle Triangle::with_values(Work& work, const View& values) const {
  Triangle result = *this;
  result.rest_values_ = std::make_shared<Numbers>(
      values_of(work, &Work::reads, values, *rest_, values.type, conjugates_));
  if (is_unit_) return result;
  const Numbers stored =
      values_of(work, &Work::reads, values, *diagonal_, values.type, conjugates_);
  Numbers divisors = temporary(values.type, rest_->count);
  with_type(values.type, [&]<class T>(T) {
    for (int row = 0; row < rest_->count; ++row) {
      const auto [first, end] = diagonal_->line(row);
      *divisors.row<T>(row) = first < end ? *stored.row<T>(first) : T{};
    }
  });
  result.divisors_ = std::make_shared<Numbers>(std::move(divisors));
  return result;
}

Triangle Triangle::with_diagonal(Work& work, const View& diagonal) const {
  Triangle result = *this;
  work.reads(diagonal.range(), "newValues");
  result.divisors_ = std::make_shared<Numbers>(copy_of(work, diagonal, diagonal.type, conjugates_));
  return result;
}

void Triangle::solve(Work& work, Number alpha, const View& b, bool conjugates_b,
                     const View& c) const {
  // Each row waits for those before it, so only the columns are shared among the threads. Each
  // group of them is solved in a copy, whose rows lie side by side.
  constexpr std::int64_t kWidth = 8;
  const std::int64_t wide = c.columns / kWidth;
  std::vector<Numbers> groups;
  const auto group_of = [&](const View& view, std::int64_t group) {
    const std::int64_t first = group < wide ? group * kWidth : wide * kWidth + group - wide;
    return view.transposed().some_rows(first, first + (group < wide ? kWidth : 1)).transposed();
  };
  for (std::int64_t group = 0; group < wide + c.columns % kWidth; ++group) {
    groups.push_back(copy_of(work, group_of(b, group), c.type, conjugates_b));
  }
  share(work, groups.size(), (rest_->size() + c.rows) * c.columns, [&](int first, int end) {
    with_type(c.type, [&]<class T>(T) {
      for (int group = first; group < end; ++group) {
        (group < wide ? substitute<kWidth, T>
                      : substitute<1, T>)(*rest_, rest_values_->row<T>(0),
                                          divisors_ ? divisors_->row<T>(0) : nullptr, is_lower_,
                                          as<T>(alpha), groups[group]);
      }
    });
  });
  for (std::size_t group = 0; group < groups.size(); ++group) {
    copy_numbers(work, groups[group], group_of(c, group));
  }
}

int Triangle::zero_pivot() const {
  for (int row = 0; row < rest_->count && !is_unit_; ++row) {
    const auto [first, end] = diagonal_->line(row);
    if (first == end) return row;
    if (divisors_ != nullptr && load_number(divisors_->at(row), divisors_->type) == 0.0) return row;
  }
  return -1;
}

}  // namespace anywarp::sparse
