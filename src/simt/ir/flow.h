// A function's basic blocks in the order in which a gang visits them.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <vector>

namespace anywarp::simt {

/// A basic block, by its position in the order.
using Node = unsigned;
constexpr Node kNoNode = ~Node{0};

/// The order is topological but for back edges. A loop's blocks are consecutive, from its header to
/// its latch, and so are the blocks of one loop that a block dominates. The exit is last.
class Flow {
 public:
  /// The function is reducible, and its loops are in simplified and LCSSA form.
  explicit Flow(llvm::Function& function);

  [[nodiscard]] Node size() const { return blocks_.size(); }
  [[nodiscard]] llvm::BasicBlock& block(Node node) const { return *blocks_[node]; }
  [[nodiscard]] Node node(const llvm::BasicBlock* block) const { return nodes_.at(block); }
  [[nodiscard]] llvm::SmallVector<Node, 2> successors(Node node) const;

  [[nodiscard]] const llvm::LoopInfo& loops() const { return loops_; }
  [[nodiscard]] const llvm::Loop* loop(Node node) const { return loops_.getLoopFor(blocks_[node]); }
  [[nodiscard]] bool is_header(Node node) const { return loops_.isLoopHeader(blocks_[node]); }
  [[nodiscard]] const llvm::DominatorTree& dominators() const { return dominators_; }

  /// The nearest dominator outside the loops that are left on the way to `node`. It runs once
  /// before all the edges that bring lanes to one visit of `node`.
  [[nodiscard]] Node anchor(Node node) const { return anchors_[node]; }
  /// Every thread that passes the anchor comes to `node`.
  [[nodiscard]] bool rejoins_anchor(Node node) const;
  /// Nothing is left to do for a thread that comes here.
  [[nodiscard]] bool is_finished(Node node) const;

 private:
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<llvm::BasicBlock*> blocks_;
  llvm::DenseMap<const llvm::BasicBlock*, Node> nodes_;
  std::vector<Node> anchors_;
};

}  // namespace anywarp::simt
