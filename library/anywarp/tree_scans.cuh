// Folds over subtrees and down from the roots, in time that does not depend on the tree's shape.
#pragma once

#include "detail/pointer_jumping.cuh"
#include "detail/pyramid.cuh"
#include "tree_array.cuh"

namespace anywarp {
namespace detail {

// In preorder, a subtree is a range.
template <class T, class Values, class Out, class Op>
void fold_subtrees(tree_view nodes, Values values, Out out, Op op, const workspace& work) {
  scratch memory(work);
  const auto folds = pyramid<T>::make(nodes.size(), memory);
  for_each_index(nodes.size(), work.stream(), [=] __device__(int64_t place) {
    folds.at(0, place) = element_at(values, nodes.node_at(place));
  });
  raise(folds, op, work.stream());
  for_each_index(nodes.size(), work.stream(), [=] __device__(int64_t place) {
    const int node = nodes.node_at(place);
    out[node] = folds.fold(place, place + nodes.subtree_size(node), op);
  });
}

/// Folds each node with its ancestors in the same tile of the preorder, and links it to the next.
template <class T, class Values, class Op>
__global__ void __launch_bounds__(kThreadsFor<T>)
    fold_paths_in_tiles(tree_view nodes, Values values, Op op, chained<T>* paths) {
  static_assert(sizeof(T) <= 256, "scan_down takes types of at most 256 bytes");
  __shared__ raw_array<chained<T>, kThreadsFor<T>> tile;
  const int first = static_cast<int>(blockIdx.x) * kThreadsFor<T>;
  const bool exists = thread_in_block() < nodes.size() - first;
  chained<T> own{-1, T{}};
  if (exists) {
    const int node = nodes.node_at(first + thread_in_block());
    const int parent = nodes.parent(node);
    own.link = parent < 0 ? -1 : nodes.preorder(parent);
    own.value = element_at(values, node);
  }
  while (__syncthreads_or(own.link >= first) != 0) {
    tile[thread_in_block()] = own;
    __syncthreads();
    if (own.link >= first) {
      const chained<T> above = tile[own.link - first];
      own = {above.link, static_cast<T>(op(above.value, own.value))};
    }
  }
  if (exists) paths[first + thread_in_block()] = own;
}

// Later tiles can only link to a tile's last node or its ancestors, and in the tile those all have
// the same link. So the tiles form a small tree of their own.
template <class T, class Values, class Out, class Op>
void fold_paths(tree_view nodes, Values values, Out out, Op op, const workspace& work) {
  constexpr int kTile = kThreadsFor<T>;
  scratch memory(work);
  const int64_t tiles = divide_up(nodes.size(), kTile);
  auto* paths = memory.take<chained<T>>(nodes.size());
  auto* tile_links = memory.take<chained<T>>(tiles);
  launch(fold_paths_in_tiles<T, Values, Op>, tiles, kTile, work.stream(), nodes, values, op, paths);
  for_each_index(tiles, work.stream(), [=] __device__(int64_t tile) {
    const int above = paths[min((tile + 1) * kTile, int64_t{nodes.size()}) - 1].link;
    tile_links[tile] =
        above < 0 ? chained<T>{-1, T{}}
                  : chained<T>{paths[above].link < 0 ? -1 : above / kTile, paths[above].value};
  });
  const chained<T>* above_tile = jump_to_starts(tile_links, tiles, op, memory);
  for_each_index(nodes.size(), work.stream(), [=] __device__(int64_t place) {
    chained<T> own = paths[place];
    if (own.link >= 0) {
      chained<T> above = paths[own.link];
      if (above.link >= 0) above.value = op(above_tile[own.link / kTile].value, above.value);
      own.value = op(above.value, own.value);
    }
    out[nodes.node_at(place)] = own.value;
  });
}

}  // namespace detail

/// `out[v]` becomes the fold of the values of v's subtree, in preorder. Both are indexed by node
/// and may be the same. The type is that of `out`'s elements, unless another is named.
template <class T = void, class Values, class Out, class Op = cuda::std::plus<>>
void reduce_subtrees(const tree& nodes, Values values, Out out, Op op = {},
                     const workspace& work = {}) {
  detail::fold_subtrees<detail::named_or_element_t<T, Out>>(nodes.view(), values, out, op, work);
}

/// As `reduce_subtrees`, for the values from v's root down to v.
template <class T = void, class Values, class Out, class Op = cuda::std::plus<>>
void scan_down(const tree& nodes, Values values, Out out, Op op = {}, const workspace& work = {}) {
  detail::fold_paths<detail::named_or_element_t<T, Out>>(nodes.view(), values, out, op, work);
}

/// Element v is `function(v)`: values for the algorithms above that need no array.
template <class Function>
mapped<index_sequence, Function> by_node(Function function) {
  return {{}, function};
}

}  // namespace anywarp
