// A forest, as device code sees it.
#pragma once

#include "ragged_view.cuh"

namespace anywarp {
namespace detail {

/// All are by node, except for `node_at`. Row 0 of `members` has the roots, and row v + 1 the
/// children of v.
struct tree_arrays {
  int size = 0;
  int* parent = nullptr;
  int* depth = nullptr;
  int* subtree_size = nullptr;
  int* preorder = nullptr;
  int* node_at = nullptr;
  int* members = nullptr;
  int* offsets = nullptr;
};

}  // namespace detail

/// Nodes are numbers from 0. Their data lives in arrays of the user's own, of any type.
class tree_view {
 public:
  explicit tree_view(const detail::tree_arrays& arrays) : arrays_(arrays) {}

  [[nodiscard]] __host__ __device__ int size() const { return arrays_.size; }
  /// -1 for a root.
  [[nodiscard]] __device__ int parent(int node) const { return arrays_.parent[node]; }
  /// 0 for a root.
  [[nodiscard]] __device__ int depth(int node) const { return arrays_.depth[node]; }
  /// With the node itself.
  [[nodiscard]] __device__ int subtree_size(int node) const { return arrays_.subtree_size[node]; }
  [[nodiscard]] __device__ bool is_leaf(int node) const { return subtree_size(node) == 1; }
  /// In ascending order.
  [[nodiscard]] __device__ row_view<const int*> children(int node) const {
    return {arrays_.members, arrays_.offsets[node + 1], arrays_.offsets[node + 2]};
  }
  [[nodiscard]] __device__ row_view<const int*> roots() const {
    return {arrays_.members, 0, size() == 0 ? 0 : arrays_.offsets[1]};
  }
  /// The node's place in a walk that takes each node before its children.
  [[nodiscard]] __device__ int preorder(int node) const { return arrays_.preorder[node]; }
  [[nodiscard]] __device__ int node_at(int preorder) const { return arrays_.node_at[preorder]; }

 private:
  detail::tree_arrays arrays_;
};

}  // namespace anywarp
