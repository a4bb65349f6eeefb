// Decides where a gang goes next when its lanes want different things.
//
// A gang visits blocks in Flow's order. After a divergent branch it takes the earlier side and
// remembers the other as *pending*; after a uniform branch it jumps, but never past a pending
// block. This is Moll and Hack's partial linearisation (PLDI 2018). The pending sets double as the
// divergence analysis: lanes reach a block by different edges exactly when an edge leads to a block
// that is already pending.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "simt/ir/flow.h"

namespace anywarp::simt {

/// Sorted.
using NodeSet = llvm::SmallVector<Node, 4>;

class Linearizer {
 public:
  /// Edges for which `follows(from, to)` is false take their lanes out of the picture.
  using Follows = llvm::function_ref<bool(Node from, Node to)>;

  explicit Linearizer(const Flow& flow) : flow_(flow) {}

  /// Starts a pass, in which `visit` is called in order. Passes repeat until one leaves `stable`.
  void restart();
  void visit(Node node, bool diverges, Follows follows);
  [[nodiscard]] bool stable() const { return stable_; }

  /// Where other lanes may be waiting while `node` runs.
  [[nodiscard]] const NodeSet& pending(Node node) const { return facts(node).pending; }
  /// The gang may come to `node` without any lane that wants it.
  [[nodiscard]] bool may_be_empty(Node node) const { return facts(node).may_be_empty; }
  /// Lanes may come by different edges, or from different iterations of a loop.
  [[nodiscard]] bool is_join(Node node) const { return facts(node).is_join; }
  /// Every block that the gang may visit straight after `node`.
  [[nodiscard]] const NodeSet& next(Node node) const { return facts(node).next; }
  /// The block to visit after `node` has sent lanes to `wanted`, or kNoNode.
  [[nodiscard]] Node choose(Node node, llvm::ArrayRef<Node> wanted) const;

 private:
  struct Facts {
    NodeSet pending, next;
    bool may_be_empty = false, is_join = false;
  };

  [[nodiscard]] const Facts& facts(Node node) const;
  void go_on(Node node, llvm::ArrayRef<Node> wanted);

  const Flow& flow_;
  llvm::DenseMap<Node, Facts> facts_;
  /// By loop header: exits where lanes wait while others go round again.
  llvm::DenseMap<Node, NodeSet> carried_;
  bool stable_ = false;
};

}  // namespace anywarp::simt
