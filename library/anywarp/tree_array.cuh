// Builds a forest from a parent array or from brackets, and owns its arrays.
#pragma once

#include <string>

#include "brackets.cuh"
#include "detail/euler_tour.cuh"
#include "detail/group_by.cuh"

namespace anywarp {
namespace detail {

struct by_parent {
  __device__ keyed_member operator()(int node) const { return {parents[node] + 1U, node}; }
  const int* parents;
};

}  // namespace detail

class tree {
 public:
  static constexpr int64_t kMostNodes = INT32_MAX - 2;

  tree() = default;

  /// Element v is the parent of node v, or -1 for a root. Waits for the stream.
  template <class Iterator>
  static tree from_parents(Iterator first, Iterator last, const workspace& work = {}) {
    tree result(last - first);
    const detail::tree_arrays arrays = result.arrays();
    if (arrays.size == 0) return result;
    detail::scratch memory(work);
    const auto stray = detail::first_position::make(memory);
    detail::for_each_index(arrays.size, work.stream(), [=] __device__(int64_t node) {
      const auto parent = static_cast<int64_t>(detail::element_at(first, node));
      if (parent < -1 || parent >= arrays.size) stray.report(node);
      arrays.parent[node] = static_cast<int>(parent);
    });
    if (const int64_t node = stray.get(work.stream()); node >= 0) {
      throw invalid_input("the parent of node " + std::to_string(node) +
                          " is neither -1 nor one of the " + std::to_string(arrays.size) +
                          " nodes");
    }
    result.find_children(work);
    detail::number_nodes(arrays, work);
    return result;
  }

  /// Each opener is a node, and each element that is no bracket is a leaf. They are numbered in
  /// order. `classify` is as for `match_brackets`. Waits for the stream.
  template <class Iterator, class Classify = text_brackets>
  static tree from_brackets(Iterator first, Iterator last, Classify classify = {},
                            const workspace& work = {}) {
    const int64_t size = last - first;
    if (size < 0) throw invalid_input("the range of brackets ends before it starts");
    detail::scratch memory(work);
    const detail::selection nodes = detail::select_indices(
        size, [=] __device__(int64_t i) { return classify(detail::element_at(first, i)) >= 0; },
        memory);
    tree result(nodes.size);
    result.positions_ = buffer<int64_t>(nodes.size);
    const detail::tree_arrays arrays = result.arrays();
    int64_t* positions = result.positions_.data();
    const bracket_balance balance = detail::visit_brackets(
        first, size, classify, [] __device__(int64_t) {},
        [=] __device__(int64_t i, const detail::stack_state& state) {
          const auto node = static_cast<int>(nodes.count_before(i));
          const int above =
              state.top_before < 0 ? -1 : static_cast<int>(nodes.count_before(state.top_before));
          if (state.closes) {
            if (above >= 0) arrays.subtree_size[above] = node - above;
            return;
          }
          if (!state.opens) arrays.subtree_size[node] = 1;
          arrays.parent[node] = above;
          arrays.depth[node] = static_cast<int>(state.depth);
          arrays.preorder[node] = arrays.node_at[node] = node;
          positions[node] = i;
        },
        work);
    if (!balance.balanced()) throw invalid_input(balance.message());
    if (arrays.size != 0) result.find_children(work);
    return result;
  }

  [[nodiscard]] int size() const { return static_cast<int>(parents_.size()); }
  /// What lambdas and kernels capture.
  [[nodiscard]] tree_view view() const& { return tree_view(arrays()); }
  void view() && = delete;

  [[nodiscard]] const buffer<int>& parents() const { return parents_; }
  [[nodiscard]] const buffer<int>& depths() const { return depths_; }
  [[nodiscard]] const buffer<int>& subtree_sizes() const { return subtree_sizes_; }
  /// Where each node stood among the brackets. Empty for a tree from parents.
  [[nodiscard]] const buffer<int64_t>& positions() const { return positions_; }

  [[nodiscard]] int root_count() const { return size() == 0 ? 0 : root_count_; }
  [[nodiscard]] const int* roots() const { return members_.data(); }
  /// A row for each node.
  [[nodiscard]] ragged_view<const int*, const int*> children() const {
    return {unchecked, members_.data(), size() == 0 ? nullptr : offsets_.data() + 1,
            size(),    root_count(),    size()};
  }

 private:
  explicit tree(int64_t size) {
    if (size > kMostNodes) {
      throw invalid_input("a tree has at most " + std::to_string(kMostNodes) + " nodes, not " +
                          std::to_string(size));
    }
    for (auto* array : {&parents_, &depths_, &subtree_sizes_, &preorder_, &node_at_, &members_}) {
      *array = buffer<int>(size);
    }
    offsets_ = buffer<int>(size + 2);
  }

  [[nodiscard]] detail::tree_arrays arrays() const {
    return {size(),           parents_.data(), depths_.data(),  subtree_sizes_.data(),
            preorder_.data(), node_at_.data(), members_.data(), offsets_.data()};
  }

  void find_children(const workspace& work) {
    detail::group_by(size(), size() + 1, detail::by_parent{parents_.data()}, members_.data(),
                     offsets_.data(), work);
    root_count_ = detail::download(offsets_.data() + 1, work.stream());
  }

  buffer<int> parents_;
  buffer<int> depths_;
  buffer<int> subtree_sizes_;
  buffer<int> preorder_;
  buffer<int> node_at_;
  buffer<int> members_;
  buffer<int> offsets_;
  buffer<int64_t> positions_;
  int root_count_ = 0;
};

}  // namespace anywarp
