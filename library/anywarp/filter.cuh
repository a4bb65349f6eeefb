// Keeps some elements of each row.
#pragma once

#include "detail/selection.cuh"
#include "ragged_array.cuh"

namespace anywarp {
namespace detail {

template <class T, class View, class Keep>
ragged<T> filter_rows(const View& rows, Keep keep, const workspace& work) {
  scratch memory(work);
  const auto values = rows.values();
  const int64_t first = rows.first_offset();
  const selection kept = select_indices(
      rows.element_count(),
      [=] __device__(int64_t i) -> bool { return keep(element_at(values, first + i)); }, memory);
  buffer<T> result(kept.size);
  buffer<int64_t> offsets(rows.size() + 1);
  for_each_index(rows.element_count(), work.stream(),
                 [=, to = result.data()] __device__(int64_t i) {
                   if (kept.contains(i)) to[kept.count_before(i)] = element_at(values, first + i);
                 });
  for_each_index(offsets.size(), work.stream(), [=, to = offsets.data()] __device__(int64_t row) {
    to[row] = row == 0 ? 0 : kept.count_before(rows.offset(row) - first);
  });
  return {unchecked, std::move(result), std::move(offsets)};
}

}  // namespace detail

/// The same rows, with the elements for which `keep` is true, in order. `keep` is called once for
/// each element.
template <class T = void, class Rows, class Keep>
auto filter(const Rows& rows, Keep keep, const workspace& work = {}) {
  return detail::filter_rows<detail::named_or_element_t<T, detail::values_t<Rows>>>(rows.view(),
                                                                                    keep, work);
}

}  // namespace anywarp
