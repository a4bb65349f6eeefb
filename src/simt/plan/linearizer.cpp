#include "simt/plan/linearizer.h"

#include <algorithm>

namespace anywarp::simt {

using namespace llvm;

namespace {

/// Whether the set grew.
bool add_all(NodeSet& set, ArrayRef<Node> sorted) {
  NodeSet both;
  std::ranges::set_union(set, sorted, std::back_inserter(both));
  const bool grew = both.size() != set.size();
  set = std::move(both);
  return grew;
}

}  // namespace

void Linearizer::restart() {
  facts_.clear();
  for (const auto& [header, exits] : carried_) facts_[header].pending = exits;
  stable_ = true;
}

const Linearizer::Facts& Linearizer::facts(Node node) const {
  static const Facts kNone;
  const auto found = facts_.find(node);
  return found == facts_.end() ? kNone : found->second;
}

Node Linearizer::choose(Node node, ArrayRef<Node> wanted) const {
  Node next = pending(node).empty() ? kNoNode : pending(node).front();
  for (const Node target : wanted) next = std::min(next, target);
  return next;
}

void Linearizer::go_on(Node node, ArrayRef<Node> wanted) {
  NodeSet all = pending(node);
  for (const Node target : wanted) {
    if (!add_all(all, target)) facts_[target].is_join = true;
  }
  if (all.empty()) return;
  for (const Node target : all) {
    if (wanted.size() != 1 || target != wanted.front() || target != all.front())
      facts_[target].may_be_empty = true;
  }
  add_all(facts_[node].next, all.front());
  add_all(facts_[all.front()].pending, ArrayRef(all).drop_front());
}

void Linearizer::visit(Node node, bool diverges, Follows follows) {
  if (may_be_empty(node)) go_on(node, {});
  NodeSet wanted;
  for (const Node target : flow_.successors(node)) {
    if (!follows(node, target)) {
      if (!diverges) go_on(node, {});
    } else if (target <= node) {
      stable_ &= !add_all(carried_[target], pending(node));
      add_all(facts_[node].next, target);
    } else if (diverges) {
      wanted.push_back(target);
    } else {
      go_on(node, target);
    }
  }
  if (!diverges) return;
  go_on(node, wanted);
  for (const Node target : wanted) facts_[target].may_be_empty = true;
}

}  // namespace anywarp::simt
