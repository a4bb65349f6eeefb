// Sorts each row.
#pragma once

#include <cub/device/device_merge_sort.cuh>
#include <cuda/type_traits>

#include "detail/selection.cuh"
#include "for_each.cuh"

namespace anywarp {
namespace detail {

template <class Row, class T>
struct value_in_row {
  Row row;
  T value;
};

/// With NaN, plain `<` is no ordering, and a merge sort then loses elements.
struct less_with_nan_last {
  template <class T>
  __device__ bool operator()(const T& left, const T& right) const {
    if constexpr (cuda::is_floating_point_v<T>) {
      if (!(right == right)) return left == left;
    }
    return left < right;
  }
};

template <class Less>
struct by_row_then {
  template <class Entry>
  __device__ bool operator()(const Entry& left, const Entry& right) const {
    return left.row != right.row ? left.row < right.row : less(left.value, right.value);
  }

  Less less;
};

// CUB's segmented sorts give a whole row to one block, and take no comparison. One flat sort does
// the same work however long the rows are. A row's key is the low bits of its offset, so the rows
// are sorted in batches within which those bits do not wrap.
template <class Key, class View, class Less>
void sort_rows(const View& rows, Less less, const workspace& work) {
  using entry = value_in_row<Key, element_t<values_t<View>>>;
  constexpr int64_t kBatch = int64_t{1} << (8 * sizeof(Key));
  const auto values = rows.values();
  const int64_t first = rows.first_offset();
  const int64_t count = rows.element_count();
  if (count == 0) return;
  scratch memory(work);
  auto* entries = memory.take<entry>(count);
  auto* batch_end = memory.take<int64_t>(1);
  visit_elements(
      rows,
      [=] __device__(int64_t, int64_t rank, int64_t index) {
        entries[index - first] = {static_cast<Key>(index - rank - first),
                                  element_at(values, index)};
      },
      work);
  for (int64_t begin = 0, end = 0; begin < count; begin = end) {
    end = (begin / kBatch + 1) * kBatch;
    if (end < count) {
      for_each_index(1, work.stream(), [=] __device__(int64_t) {
        const auto inside = [&](int64_t row) { return rows.offset(row) - first < end; };
        *batch_end = rows.offset(partition_point(0, rows.size(), inside)) - first;
      });
      end = download(batch_end, work.stream());
    }
    call_cub(work, [&](void* temporary, std::size_t& bytes) {
      return cub::DeviceMergeSort::StableSortKeys(temporary, bytes, entries + begin,
                                                  std::min(end, count) - begin,
                                                  by_row_then<Less>{less}, work.stream());
    });
  }
  for_each_index(count, work.stream(),
                 [=] __device__(int64_t i) { values[first + i] = entries[i].value; });
}

}  // namespace detail

/// Sorts the values of each row in place. Equal elements keep their order.
template <class Rows, class Less = detail::less_with_nan_last>
void sort(const Rows& rows, Less less = {}, const workspace& work = {}) {
  detail::sort_rows<std::uint32_t>(rows.view(), less, work);
}

}  // namespace anywarp
