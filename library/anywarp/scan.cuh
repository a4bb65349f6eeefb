// Running folds within each row.
#pragma once

#include "detail/tile_scan.cuh"

namespace anywarp {
namespace detail {

struct inclusive {};
template <class T>
struct exclusive {
  T initial;
};

template <class T, class View, class Out, class Op, class Kind>
__global__ void __launch_bounds__(tile_scan<T>::kBlockThreads)
    scan_tiles(View rows, row_tiles tiles, Out out, Op op, Kind kind, look_back<run<T>> earlier) {
  using scan = tile_scan<T>;
  __shared__ scan scanned;
  __shared__ typename look_back<run<T>>::storage look_back_storage;
  const row_tile tile = tiles.of_block();
  // Of the earlier tiles, only those with a part of the first row matter.
  const int64_t from =
      max(steps_to_row(rows, tile.row) - 1, int64_t{0}) / steps_in_tile(scan::kSlots);
  const int first_row_end =
      tile.row_ends > 0 ? static_cast<int>(rows.offset(tile.row + 1) - tile.first_slot) : tile.end;
  scanned.scan(rows, tile, op);
  const run<T> carry =
      earlier.prefix(scanned.last_run(tile), join_runs<T, Op>{op}, look_back_storage, from);
  const int carried_end = carry.filled() ? first_row_end : 0;
  const auto up_to = [&](int slot) -> T {
    return slot < carried_end ? static_cast<T>(op(carry.value, scanned[slot])) : scanned[slot];
  };
#pragma unroll
  for (int k = 0; k < scan::kItems; ++k) {
    const int slot = k * scan::kBlockThreads + thread_in_block();
    if (!tile.owns(slot)) continue;
    if constexpr (std::is_same_v<Kind, inclusive>) {
      out[tile.first_slot + slot] = up_to(slot);
    } else {
      T result = kind.initial;
      if (slot == tile.begin) {
        if (slot < carried_end) result = op(result, carry.value);
      } else if (!scanned.starts_row(slot)) {
        result = op(result, up_to(slot - 1));
      }
      out[tile.first_slot + slot] = result;
    }
  }
}

template <class T, class View, class Out, class Op, class Kind>
void scan_rows(const View& rows, Out out, Op op, Kind kind, const workspace& work) {
  if (rows.element_count() == 0) return;
  scratch memory(work);
  const row_tiles tiles = cut_into_tiles(rows.indices(), tile_scan<T>::kSlots, memory);
  launch(scan_tiles<T, View, Out, Op, Kind>, tiles.count, tile_scan<T>::kBlockThreads,
         work.stream(), rows, tiles, out, op, kind, look_back<run<T>>(tiles.count, memory));
}

}  // namespace detail

/// Each element of `out` becomes the fold of its row up to and with it, in the type of `out`'s
/// elements unless another is named. `out` is indexed like the values, and may be them.
template <class T = void, class Rows, class Out, class Op = cuda::std::plus<>>
void scan(const Rows& rows, Out out, Op op = {}, const workspace& work = {}) {
  detail::scan_rows<detail::named_or_element_t<T, Out>>(rows.view(), out, op, detail::inclusive{},
                                                        work);
}

/// As `scan`, but each fold starts with `initial`, has its type, and stops before the element.
template <class Rows, class Out, class T, class Op = cuda::std::plus<>>
void exclusive_scan(const Rows& rows, Out out, T initial, Op op = {}, const workspace& work = {}) {
  detail::scan_rows<T>(rows.view(), out, op, detail::exclusive<T>{initial}, work);
}

}  // namespace anywarp
