// Folds each row to one value.
#pragma once

#include "detail/tile_scan.cuh"

namespace anywarp {
namespace detail {

/// The parts of the two rows that a tile may share with others.
template <class T>
struct tile_edges {
  run<T> first;
  run<T> last;
};

template <class View, class Out, class T, class Op>
__global__ void __launch_bounds__(tile_scan<T>::kBlockThreads)
    reduce_tiles(View rows, row_tiles tiles, Out out, T initial, Op op, tile_edges<T>* edges) {
  __shared__ tile_scan<T> scanned;
  const row_tile tile = tiles.of_block();
  scanned.scan(rows, tile, op);
  if (threadIdx.x == 0) edges[blockIdx.x].last = scanned.last_run(tile);
  visit_row_ends<tile_scan<T>::kBlockThreads>(rows, tile, [&](int i, int begin, int end) {
    if (i == 0) {
      edges[blockIdx.x].first = begin < end ? run<T>{scanned[end - 1], run<T>::kFilled} : run<T>{};
    } else {
      out[tile.row + i] = begin < end ? static_cast<T>(op(initial, scanned[end - 1])) : initial;
    }
  });
}

}  // namespace detail

/// `out[r]` becomes `initial op row[0] op row[1] ...`, in the type of `initial`. The operator must
/// be associative, and need not be commutative.
template <class Rows, class Out, class T, class Op = cuda::std::plus<>>
void reduce(const Rows& rows, Out out, T initial, Op op = {}, const workspace& work = {}) {
  using namespace detail;
  const auto view = rows.view();
  if (view.size() == 0) return;
  scratch memory(work);
  const row_tiles tiles = cut_into_tiles(view.indices(), tile_scan<T>::kSlots, memory);
  auto* edges = memory.take<tile_edges<T>>(tiles.count);
  launch(reduce_tiles<view_t<Rows>, Out, T, Op>, tiles.count, tile_scan<T>::kBlockThreads,
         work.stream(), view, tiles, out, initial, op, edges);

  // A second, small kernel finishes the rows that span tiles, so no block of the first waits.
  const join_runs<T, Op> join{op};
  scan_items<run<T>>(
      tiles.count, join, [=] __device__(int64_t tile) { return edges[tile].last; },
      [=] __device__(int64_t tile, const run<T>& before, const run<T>& own) {
        if ((own.state & run<T>::kFresh) == 0) return;
        const run<T> row = join(before, edges[tile].first);
        out[tiles.cuts[tile].row] =
            row.filled() ? static_cast<T>(join.op(initial, row.value)) : initial;
      },
      work);
}

}  // namespace anywarp
