// Rows of any length, in buffers that belong to someone else.
#pragma once

#include <cuda/std/functional>
#include <string>

#include "detail/basics.cuh"

namespace anywarp {

/// Element i is i.
struct index_sequence {
  __device__ int64_t operator[](int64_t index) const { return index; }
};

/// Element i is `function(values[i])`, computed when it is read.
template <class Values, class Function>
struct mapped {
  __device__ auto operator[](int64_t index) const {
    return function(detail::element_at(values, index));
  }

  Values values;
  Function function;
};

/// One row, for device code.
template <class Values>
class row_view {
 public:
  struct iterator {
    __device__ decltype(auto) operator*() const { return values[index]; }
    __device__ iterator& operator++() {
      ++index;
      return *this;
    }
    __device__ bool operator==(const iterator& other) const { return index == other.index; }
    __device__ bool operator!=(const iterator& other) const { return index != other.index; }

    Values values;
    int64_t index;
  };

  __device__ row_view(Values values, int64_t first, int64_t last)
      : values_(values), first_(first), last_(last) {}

  [[nodiscard]] __device__ int64_t size() const { return last_ - first_; }
  [[nodiscard]] __device__ bool empty() const { return last_ == first_; }
  __device__ decltype(auto) operator[](int64_t rank) const { return values_[first_ + rank]; }
  [[nodiscard]] __device__ iterator begin() const { return {values_, first_}; }
  [[nodiscard]] __device__ iterator end() const { return {values_, last_}; }

 private:
  Values values_;
  int64_t first_;
  int64_t last_;
};

/// The caller vouches for the offsets.
struct unchecked_t {};
inline constexpr unchecked_t unchecked{};

namespace detail {

struct value_range {
  int64_t first;
  int64_t last;
};

/// The first row that ends before it starts, or else -1 and the range of all rows.
struct offsets_found {
  int64_t row;
  value_range range;
};

template <class Offsets>
value_range check_offsets(Offsets offsets, int64_t rows, int64_t values, const workspace& work) {
  using std::to_string;
  if (rows < 0) throw invalid_input("the number of rows, " + to_string(rows) + ", is negative");
  if (rows == 0) return {0, 0};  // Arrow allows such an array to have no offsets.
  scratch memory(work);
  const auto decrease = first_position::make(memory);
  for_each_index(rows, work.stream(), [=] __device__(int64_t row) {
    if (element_at(offsets, row) > element_at(offsets, row + 1)) decrease.report(row);
  });
  offsets_found* found = memory.take<offsets_found>(1);
  for_each_index(1, work.stream(), [=] __device__(int64_t) {
    const auto row = static_cast<int64_t>(*decrease.least);
    *found = {row,
              {static_cast<int64_t>(element_at(offsets, row < 0 ? 0 : row)),
               static_cast<int64_t>(element_at(offsets, row < 0 ? rows : row + 1))}};
  });
  const auto [row, range] = download(found, work.stream());
  if (row >= 0) {
    throw invalid_input("the offsets decrease: row " + to_string(row) + " starts at " +
                        to_string(range.first) + " and ends at " + to_string(range.last));
  }
  if (range.first < 0) {
    throw invalid_input("the first offset, " + to_string(range.first) + ", is negative");
  }
  if (range.last > values || range.last < 0) {
    throw invalid_input("the last offset, " + to_string(range.last) + ", is past the " +
                        to_string(values) + " values");
  }
  return range;
}

}  // namespace detail

/// Row r is `values[offsets[r]]` up to `values[offsets[r + 1]]`, as in Arrow and CSR. Both are
/// device iterators. The values may also be another ragged_view, whose rows are then the elements.
template <class Values, class Offsets>
class ragged_view {
 public:
  /// Checks the offsets, which waits for the stream.
  ragged_view(Values values, int64_t value_count, Offsets offsets, int64_t rows,
              const workspace& work = {})
      : values_(values),
        offsets_(offsets),
        rows_(rows),
        range_(detail::check_offsets(offsets, rows, value_count, work)) {}

  /// `first` and `last` are `offsets[0]` and `offsets[rows]`.
  __host__ __device__ ragged_view(unchecked_t, Values values, Offsets offsets, int64_t rows,
                                  int64_t first, int64_t last)
      : values_(values), offsets_(offsets), rows_(rows), range_{first, last} {}

  /// The number of rows.
  [[nodiscard]] __host__ __device__ int64_t size() const { return rows_; }
  [[nodiscard]] __host__ __device__ int64_t first_offset() const { return range_.first; }
  [[nodiscard]] __host__ __device__ int64_t last_offset() const { return range_.last; }
  [[nodiscard]] __host__ __device__ int64_t element_count() const {
    return range_.last - range_.first;
  }
  [[nodiscard]] __host__ __device__ const Values& values() const { return values_; }
  [[nodiscard]] __host__ __device__ const Offsets& offsets() const { return offsets_; }
  [[nodiscard]] ragged_view view() const { return *this; }

  /// The same rows over other values, such as a scan's output.
  template <class Other>
  [[nodiscard]] __host__ __device__ ragged_view<Other, Offsets> with_values(Other other) const {
    return {unchecked_t{}, other, offsets_, rows_, range_.first, range_.last};
  }
  /// The same rows, where each element is its own index among the values.
  [[nodiscard]] ragged_view<index_sequence, Offsets> indices() const {
    return with_values(index_sequence{});
  }

  [[nodiscard]] __device__ int64_t offset(int64_t row) const {
    return static_cast<int64_t>(detail::element_at(offsets_, row));
  }
  __device__ row_view<Values> operator[](int64_t row) const {
    return {values_, offset(row), offset(row + 1)};
  }

 private:
  Values values_;
  Offsets offsets_;
  int64_t rows_;
  detail::value_range range_;
};

/// Runs nothing: the algorithm that takes the result calls the function as it reads.
template <class Rows, class Function>
auto map(const Rows& rows, Function function) {
  const auto view = rows.view();
  using values = std::decay_t<decltype(view.values())>;
  return view.with_values(mapped<values, Function>{view.values(), function});
}

namespace detail {

template <>
struct element_of<index_sequence> {
  using type = int64_t;
};
template <class Values, class Function>
struct element_of<mapped<Values, Function>> {
  using type = std::decay_t<cuda::std::invoke_result_t<Function, element_t<Values>>>;
};
template <class Values, class Offsets>
struct element_of<ragged_view<Values, Offsets>> {
  using type = row_view<Values>;
};

template <class Rows>
using view_t = decltype(std::declval<const Rows&>().view());
template <class Rows>
using values_t = std::decay_t<decltype(std::declval<view_t<Rows>>().values())>;

/// `Named`, unless the caller named no type.
template <class Named, class Values>
using named_or_element_t = typename std::conditional_t<std::is_void_v<Named>, element_of<Values>,
                                                       cuda::std::type_identity<Named>>::type;

}  // namespace detail
}  // namespace anywarp
