// Evaluates trees in which a node's result is any function of its children's.
#pragma once

#include <cuda/atomic>

#include "reduce.cuh"
#include "tree_scans.cuh"

namespace anywarp {

/// Sets `out[v] = evaluate(v)`, each after `out` has the results of v's children. The thread that
/// finishes a node's last child goes on to the node, so the time grows with the depth.
template <class T, class Evaluate>
void fold_up(const tree& nodes, T* out, Evaluate evaluate, const workspace& work = {}) {
  const tree_view view = nodes.view();
  detail::scratch memory(work);
  int* finished = memory.take_filled<int>(view.size(), 0);
  detail::for_each_index(view.size(), work.stream(), [=] __device__(int64_t leaf) {
    auto node = static_cast<int>(leaf);
    if (!view.is_leaf(node)) return;
    for (;;) {
      out[node] = evaluate(node);
      node = view.parent(node);
      if (node < 0) return;
      const int64_t others = view.children(node).size() - 1;
      cuda::atomic_ref<int, cuda::thread_scope_device> count(finished[node]);
      if (others != 0 && count.fetch_add(1, cuda::memory_order_acq_rel) != others) return;
    }
  });
}

namespace detail {

/// A path from a root passes fewer than this many nodes that are not their parent's heaviest child.
constexpr int kLightLevels = 32;

/// Each node's child with the largest subtree, or -1.
inline int* find_heavy_children(const tree& nodes, scratch& memory) {
  const tree_view view = nodes.view();
  int* heavy = memory.take<int>(view.size());
  reduce(
      nodes.children(), heavy, -1,
      [=] __device__(int a, int b) -> int {
        return a < 0 || view.subtree_size(b) > view.subtree_size(a) ? b : a;
      },
      memory.work());
  return heavy;
}

/// Groups the nodes by how many light ones lie on their way down. Within a group, each heavy path
/// is one stretch, from its leaf up. Returns the offsets.
inline std::vector<int> order_by_heavy_paths(const tree& nodes, const int* heavy, int* order,
                                             const workspace& work) {
  const tree_view view = nodes.view();
  scratch memory(work);
  int* levels = memory.take<int>(view.size());
  int* offsets = memory.take<int>(kLightLevels + 1);
  scan_down(nodes, by_node([=] __device__(int node) -> int {
              return view.parent(node) >= 0 && heavy[view.parent(node)] != node ? 1 : 0;
            }),
            levels, cuda::std::plus<>{}, work);
  group_by(
      view.size(), kLightLevels,
      [=] __device__(int i) -> keyed_member {
        const int node = view.node_at(view.size() - 1 - i);
        return {static_cast<unsigned>(levels[node]), node};
      },
      order, offsets, work);
  return download(offsets, kLightLevels + 1, work.stream());
}

}  // namespace detail

/// As `fold_up`, in at most 32 rounds however deep the tree is, for nodes whose functions compose.
///
/// `step(v, child)` returns a Step: v's result as a function of that one child's. `out` then has
/// the results of the other children. For a leaf, the child is -1 and the Step is a constant.
/// `compose(inner, outer)` joins two Steps, and `value(step)` reads a constant one.
template <class Step, class T, class MakeStep, class Compose, class Value>
void contract(const tree& nodes, T* out, MakeStep step, Compose compose, Value value,
              const workspace& work = {}) {
  using path = detail::run<Step>;
  if (nodes.size() == 0) return;
  detail::scratch memory(work);
  const int* heavy = detail::find_heavy_children(nodes, memory);
  int* order = memory.take<int>(nodes.size());
  const std::vector<int> offsets = detail::order_by_heavy_paths(nodes, heavy, order, work);
  const detail::join_runs<Step, Compose> join{compose};
  for (int level = detail::kLightLevels - 1; level >= 0; --level) {
    const int* members = order + offsets[level];
    detail::scan_items<path>(
        offsets[level + 1] - offsets[level], join,
        [=] __device__(int64_t i) -> path {
          const int child = heavy[members[i]];
          return {step(members[i], child), path::kFilled | (child < 0 ? path::kFresh : 0)};
        },
        [=] __device__(int64_t i, const path& below, const path& own) {
          out[members[i]] = value(join(below, own).value);
        },
        work);
  }
}

}  // namespace anywarp
