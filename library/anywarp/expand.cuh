// Lets each element yield any number of others.
#pragma once

#include "detail/selection.cuh"
#include "for_each.cuh"
#include "ragged_array.cuh"

namespace anywarp {
namespace detail {

constexpr int64_t kMostYields = int64_t{1} << 40;

/// The offsets of what `values[first]` and the next ones yield. Returns their sum.
template <class Values, class Count>
int64_t count_yields(Values values, int64_t first, int64_t size, Count count, int64_t* offsets,
                     const workspace& work) {
  scratch memory(work);
  const auto absurd = first_position::make(memory);
  for_each_index(size, work.stream(), [=] __device__(int64_t i) {
    const auto yields = static_cast<int64_t>(count(element_at(values, first + i)));
    const bool sound = yields >= 0 && yields <= kMostYields;
    if (!sound) absurd.report(first + i);
    offsets[i] = sound ? yields : 0;
  });
  const int64_t total = sizes_to_offsets(offsets, size, work);
  // A sum that wraps round passes the limit on its way.
  for_each_index(size, work.stream(), [=] __device__(int64_t i) {
    if (offsets[i + 1] > kMostYields) absurd.report(first + i);
  });
  if (const int64_t at = absurd.get(work.stream()); at >= 0) {
    throw invalid_input("the count for element " + std::to_string(at) +
                        " is negative, or takes the sum past 2^40");
  }
  return total;
}

template <class T, class Values, class Count, class Make>
buffer<T> make_yields(Values values, int64_t first, int64_t size, Count count, Make make,
                      int64_t* offsets, const workspace& work) {
  buffer<T> result(count_yields(values, first, size, count, offsets, work));
  visit_elements(
      ragged_view(unchecked, index_sequence{}, static_cast<const int64_t*>(offsets), size, 0,
                  result.size()),
      [=, to = result.data()] __device__(int64_t source, int64_t rank, int64_t index) {
        to[index] = make(element_at(values, first + source), rank);
      },
      work);
  return result;
}

}  // namespace detail

/// A row for each `x` in [first, last), with `make(x, 0)` up to `make(x, count(x) - 1)`.
template <class T, class Iterator, class Count, class Make,
          class Enable = std::enable_if_t<detail::kIsIterator<Iterator>>>
ragged<T> expand(Iterator first, Iterator last, Count count, Make make,
                 const workspace& work = {}) {
  const int64_t size = last - first;
  if (size < 0) throw invalid_input("the range to expand ends before it starts");
  buffer<int64_t> offsets(size + 1);
  buffer<T> values = detail::make_yields<T>(first, 0, size, count, make, offsets.data(), work);
  return {unchecked, std::move(values), std::move(offsets)};
}

/// The same rows, with each element replaced by all that it yields.
template <class T, class Rows, class Count, class Make, class View = detail::view_t<Rows>>
ragged<T> expand(const Rows& rows, Count count, Make make, const workspace& work = {}) {
  const View view = rows.view();
  detail::scratch memory(work);
  auto* yields = memory.take<int64_t>(view.element_count() + 1);
  buffer<T> values = detail::make_yields<T>(view.values(), view.first_offset(),
                                            view.element_count(), count, make, yields, work);
  buffer<int64_t> offsets(view.size() + 1);
  int64_t* to = offsets.data();
  detail::for_each_index(offsets.size(), work.stream(), [=] __device__(int64_t row) {
    to[row] = row == 0 ? 0 : yields[view.offset(row) - view.first_offset()];
  });
  return {unchecked, std::move(values), std::move(offsets)};
}

}  // namespace anywarp
