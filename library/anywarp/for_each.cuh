// Visits every element with its row and its rank in the row.
#pragma once

#include <cuda/functional>

#include "detail/look_back.cuh"
#include "detail/row_tiles.cuh"

namespace anywarp {
namespace detail {

constexpr int kVisitedSlots = 8 * kThreads;

template <class View, class Visit>
__global__ void __launch_bounds__(kThreads) visit_tiles(View rows, row_tiles tiles, Visit visit) {
  constexpr int kWords = kVisitedSlots / kWarp;
  __shared__ row_starts<kVisitedSlots> starts;
  __shared__ unsigned short row_starting_at[kVisitedSlots];
  __shared__ int start_before_word[kWords];
  __shared__ block_scan<int>::TempStorage scan_storage;
  static_assert(kVisitedSlots * kRowsPerStep <= UINT16_MAX);

  const row_tile tile = tiles.of_block();
  starts.clear();
  __syncthreads();
  const auto mark = [&](int i, int begin, int end) {
    if (i == 0 || begin == end) return;
    starts.set(begin);
    row_starting_at[begin] = i;
  };
  visit_row_ends<kThreads>(rows, tile, [&](int i, int begin, int end) {
    mark(i, begin, end);
    if (i == tile.row_ends - 1) mark(i + 1, end, tile.end);
  });
  __syncthreads();
  const int thread = thread_in_block();
  const unsigned word = thread < kWords ? starts.words[thread] : 0;
  int before = word == 0 ? -1 : thread * kWarp + highest_bit(word);
  block_scan<int>(scan_storage).ExclusiveScan(before, before, -1, cuda::maximum<>{});
  if (thread < kWords) start_before_word[thread] = before;
  __syncthreads();

  const int64_t first_row_start = rows.offset(tile.row) - tile.first_slot;
  for (int slot = thread; slot < tile.end; slot += kThreads) {
    if (slot < tile.begin) continue;
    const unsigned near = starts.words[slot / kWarp] & low_bits(lane_in_warp() + 1);
    const int start =
        near != 0 ? slot - lane_in_warp() + highest_bit(near) : start_before_word[slot / kWarp];
    visit(start < 0 ? tile.row : tile.row + row_starting_at[start],
          slot - (start < 0 ? first_row_start : start), tile.first_slot + slot);
  }
}

/// Calls `visit(row, rank, index among the values)`.
template <class View, class Visit>
void visit_elements(const View& rows, Visit visit, const workspace& work) {
  if (rows.element_count() == 0) return;
  scratch memory(work);
  const auto shape = rows.indices();
  const row_tiles tiles = cut_into_tiles(shape, kVisitedSlots, memory);
  launch(visit_tiles<std::decay_t<decltype(shape)>, Visit>, tiles.count, kThreads, work.stream(),
         shape, tiles, visit);
}

}  // namespace detail

/// Calls `function(row, rank)` once for each element, in no order.
template <class Rows, class Function>
void for_each(const Rows& rows, Function function, const workspace& work = {}) {
  detail::visit_elements(
      rows.view(), [=] __device__(int64_t row, int64_t rank, int64_t) { function(row, rank); },
      work);
}

}  // namespace anywarp
