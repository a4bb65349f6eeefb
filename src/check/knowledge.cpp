#include "check/knowledge.h"

#include <array>
#include <atomic>
#include <bit>

namespace anywarp::check {

struct Knowledge::Node {
  std::uint64_t prefix = 0;  ///< a leaf's actor, or the bits above `branch` that all below share
  std::uint64_t branch = 0;  ///< the bit that chooses a child; 0 in a leaf
  std::uint64_t bound = 0;
  std::array<Tree, 2> children;
  /// Of an inner node: a number that no other has, and that of the last one found to add nothing
  /// to it.
  std::uint64_t serial = 0;
  mutable std::uint64_t contained = 0;

  [[nodiscard]] bool is_known_to_contain(const Node& other) const {
    return other.serial != 0 &&
           std::atomic_ref(contained).load(std::memory_order_relaxed) == other.serial;
  }
  void note_contained(const Node& other) const {
    std::atomic_ref(contained).store(other.serial, std::memory_order_relaxed);
  }
  [[nodiscard]] bool may_hold(std::uint64_t actor) const {
    return ((actor ^ prefix) >> 1) < branch;
  }
  [[nodiscard]] std::size_t side_of(std::uint64_t actor) const {
    return (actor & branch) != 0 ? 1 : 0;
  }
};

Knowledge::Knowledge(std::uint64_t actor, std::uint64_t bound)
    : root_(bound == 0 ? nullptr : std::make_shared<Node>(Node{.prefix = actor, .bound = bound})) {}

std::uint64_t Knowledge::of(std::uint64_t actor) const {
  const Node* node = root_.get();
  while (node != nullptr && node->branch != 0) node = node->children[node->side_of(actor)].get();
  return node != nullptr && node->prefix == actor ? node->bound : 0;
}

Knowledge& Knowledge::operator|=(const Knowledge& other) {
  if (other.root_ != nullptr && other.root_ != root_)
    root_ = root_ == nullptr ? other.root_ : join(root_, other.root_);
  return *this;
}

Knowledge::Tree Knowledge::join(const Tree& left, const Tree& right) {
  if (left == right || left->is_known_to_contain(*right)) return left;
  if (right->is_known_to_contain(*left)) return right;
  if (left->branch < right->branch) return join(right, left);
  Node joined{.prefix = left->prefix, .branch = left->branch};
  if (left->branch == right->branch && left->prefix == right->prefix) {
    if (left->branch == 0) return left->bound > right->bound ? left : right;
    joined.children = {join(left->children[0], right->children[0]),
                       join(left->children[1], right->children[1])};
  } else if (left->may_hold(right->prefix)) {
    joined.children = left->children;
    Tree& child = joined.children[left->side_of(right->prefix)];
    child = join(child, right);
  } else {
    joined.branch = std::bit_floor(left->prefix ^ right->prefix);
    joined.prefix &= ~(joined.branch | (joined.branch - 1));
    joined.children[joined.side_of(left->prefix)] = left;
    joined.children[joined.side_of(right->prefix)] = right;
  }
  if (joined.children == right->children) {
    right->note_contained(*left);
    return right;
  }
  if (joined.children == left->children) {
    left->note_contained(*right);
    return left;
  }
  static std::atomic<std::uint64_t> serials = 0;
  joined.serial = serials.fetch_add(1, std::memory_order_relaxed) + 1;
  return std::make_shared<Node>(std::move(joined));
}

}  // namespace anywarp::check
