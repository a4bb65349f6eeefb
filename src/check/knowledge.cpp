#include "check/knowledge.h"

#include <array>
#include <bit>

namespace anywarp::check {

struct Knowledge::Node {
  std::uint64_t prefix = 0;  ///< a leaf's actor, or the bits above `branch` that all below share
  std::uint64_t branch = 0;  ///< the bit that chooses a child; 0 in a leaf
  std::uint64_t bound = 0;
  std::array<Tree, 2> children;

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
  if (left == right) return left;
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
  if (joined.children == right->children) return right;
  if (joined.children == left->children) return left;
  return std::make_shared<Node>(std::move(joined));
}

}  // namespace anywarp::check
