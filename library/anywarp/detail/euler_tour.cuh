// Finds each node's depth, subtree size and place in preorder from its parent and children.
//
// A walk round the forest enters and leaves each node, and each step knows the next, so the walk is
// a linked list. One step in 32, picked by a hash, starts a thread that follows the list to the
// next such step. Pointer jumping over those pieces then places them all.
#pragma once

#include <string>

#include "../tree_view.cuh"
#include "pointer_jumping.cuh"

namespace anywarp::detail {

struct tour_progress {
  int entered;
  int depth;
};

/// Step 2v enters node v, and 2v + 1 leaves it.
struct euler_tour {
  static constexpr unsigned kEnd = UINT32_MAX;
  static constexpr unsigned kPiece = 32;

  [[nodiscard]] __device__ unsigned start_of(unsigned piece) const {
    const unsigned head = 2U * tree.members[0];
    if (piece == head / kPiece) return head;
    unsigned hash = piece * 0x9e3779b1U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    return min(piece * kPiece + (hash >> 27), 2U * tree.size - 1);
  }

  tree_arrays tree;
  unsigned* next;
};

inline euler_tour link_tour(const tree_arrays& tree, scratch& memory) {
  auto* next = memory.take<unsigned>(2 * int64_t{tree.size});
  for_each_index(tree.size, memory.stream(), [=] __device__(int64_t place) {
    const int node = tree.members[place];
    const int parent = tree.parent[node];
    const int first_child = tree.offsets[node + 1];
    next[2U * node] =
        first_child < tree.offsets[node + 2] ? 2U * tree.members[first_child] : 2U * node + 1;
    // For a root, leaving the parent is kEnd.
    next[2U * node + 1] =
        place + 1 < tree.offsets[parent + 2] ? 2U * tree.members[place + 1] : 2U * parent + 1;
  });
  return {tree, next};
}

/// Throws if there is a cycle.
inline void number_nodes(const tree_arrays& tree, const workspace& work) {
  using placed = chained<tour_progress>;
  scratch memory(work);
  const euler_tour tour = link_tour(tree, memory);
  const int64_t pieces = divide_up(2 * int64_t{tree.size}, euler_tour::kPiece);
  // All ones make a link of -1.
  auto* steps = memory.take_filled<placed>(2 * int64_t{tree.size}, 0xff);
  auto* starts = memory.take<placed>(pieces);
  for_each_index(pieces, work.stream(),
                 [=] __device__(int64_t piece) { starts[piece] = {-1, {}}; });
  for_each_index(pieces, work.stream(), [=] __device__(int64_t piece) {
    placed place{static_cast<int>(piece), {}};
    unsigned step = tour.start_of(piece);
    do {
      steps[step] = place;
      const bool enters = step % 2 == 0;
      place.value = {place.value.entered + (enters ? 1 : 0), place.value.depth + (enters ? 1 : -1)};
      step = tour.next[step];
      if (step == euler_tour::kEnd) return;
    } while (step != tour.start_of(step / euler_tour::kPiece));
    starts[step / euler_tour::kPiece] = place;
  });
  // Unsigned, since the sums round a cycle have no bound.
  const auto add = [] __device__(tour_progress a, tour_progress b) -> tour_progress {
    return {static_cast<int>(0U + a.entered + b.entered), static_cast<int>(0U + a.depth + b.depth)};
  };
  const placed* placed_starts = jump_to_starts(starts, pieces, add, memory);

  const auto rootless = first_position::make(memory);
  for_each_index(tree.size, work.stream(), [=] __device__(int64_t node) {
    const placed entry = steps[2 * node];
    const placed exit = steps[2 * node + 1];
    if (entry.link < 0 || exit.link < 0 || placed_starts[entry.link].link >= 0) {
      rootless.report(node);
      return;
    }
    const tour_progress at_entry = add(placed_starts[entry.link].value, entry.value);
    const tour_progress at_exit = add(placed_starts[exit.link].value, exit.value);
    tree.preorder[node] = at_entry.entered;
    tree.node_at[at_entry.entered] = static_cast<int>(node);
    tree.depth[node] = at_entry.depth;
    tree.subtree_size[node] = at_exit.entered - at_entry.entered;
  });
  if (const int64_t node = rootless.get(work.stream()); node >= 0) {
    throw invalid_input("the parents have a cycle: node " + std::to_string(node) +
                        " leads to no root (a root's parent is -1)");
  }
}

}  // namespace anywarp::detail
