#include "simt/ir/flow.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Instructions.h>

#include "support/internal_error.h"

namespace anywarp::simt {

using namespace llvm;

Flow::Flow(Function& function) : dominators_(function), loops_(dominators_) {
  // A tree in which a loop's exits hang from its header, after the loop's own blocks.
  struct Children {
    SmallVector<BasicBlock*, 2> inside, after_loop;
  };
  DenseMap<BasicBlock*, Children> tree;
  DenseMap<BasicBlock*, BasicBlock*> anchors;
  BasicBlock* exit = nullptr;
  const ReversePostOrderTraversal<Function*> traversal(&function);
  for (BasicBlock* block : drop_begin(traversal)) {
    BasicBlock* parent = dominators_[block]->getIDom()->getBlock();
    const Loop* left = nullptr;
    for (const Loop* loop = loops_[parent]; loop != nullptr && !loop->contains(block);
         loop = loop->getParentLoop())
      left = loop;
    support::ensure(left == nullptr || left->getLoopPreheader() != nullptr,
                    "a loop has a preheader");
    anchors[block] = left != nullptr ? left->getLoopPreheader() : parent;
    if (succ_empty(block)) {
      support::ensure(exit == nullptr, "a function has one exit");
      exit = block;
    } else if (left != nullptr) {
      tree[left->getHeader()].after_loop.push_back(block);
    } else {
      tree[parent].inside.push_back(block);
    }
  }

  std::vector<BasicBlock*> stack;
  if (exit != nullptr) stack.push_back(exit);
  stack.push_back(&function.getEntryBlock());
  while (!stack.empty()) {
    BasicBlock* block = stack.back();
    stack.pop_back();
    nodes_[block] = blocks_.size();
    blocks_.push_back(block);
    anchors_.push_back(blocks_.size() == 1 ? kNoNode : node(anchors[block]));
    append_range(stack, reverse(tree[block].after_loop));
    append_range(stack, reverse(tree[block].inside));
  }
}

SmallVector<Node, 2> Flow::successors(Node node) const {
  SmallVector<Node, 2> nodes;
  for (const BasicBlock* successor : llvm::successors(blocks_[node]))
    nodes.push_back(this->node(successor));
  return nodes;
}

bool Flow::rejoins_anchor(Node node) const {
  const Node first = anchors_[node];
  if (first == kNoNode || loop(first) != loop(node)) return false;
  // From the back, since that is where a way around `node` shows first.
  for (Node between = node; between-- > first;) {
    if (any_of(successors(between), [&](Node next) { return next <= first || next > node; }))
      return false;
  }
  return true;
}

bool Flow::is_finished(Node node) const {
  for (; blocks_[node]->size() == 1; node = successors(node).front()) {
    const Instruction* end = blocks_[node]->getTerminator();
    if (isa<ReturnInst>(end)) return end->getNumOperands() == 0;
    if (end->getNumSuccessors() != 1 || successors(node).front() <= node) break;
  }
  return false;
}

}  // namespace anywarp::simt
