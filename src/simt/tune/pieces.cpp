#include "simt/tune/pieces.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "abi/matrix.h"
#include "simt/ir/operations.h"
#include "simt/plan/plan.h"
#include "simt/plan/polling.h"
#include "simt/plan/strides.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

/// In instructions, for the whole kernel.
constexpr std::size_t kMostCopiedForGangs = 6000;

struct Extent {
  SmallSetVector<BasicBlock*, 16> blocks;  ///< the entry comes first
  BasicBlock* end = nullptr;               ///< the first block after them
  bool may_be_masked = false;
  /// Indices from before it, each after its operands. It is to compute them again, so that its
  /// gate can rid them of clamps as well.
  SmallSetVector<Instruction*, 8> imports{};
};

/// Threads meet here by the instruction's place, so it cannot have two.
bool must_stay_single(const Instruction& instruction, const Target& target) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return barrier_op(instruction) || (call != nullptr && call->hasFnAttr(abi::kMatrixAttribute)) ||
         (target.width < abi::kWarpSize && acts_by_warp(instruction));
}

/// Lets a piece start after a barrier or a loop's phis, and end before a barrier or a loop's exit.
void split_at_boundaries(Function& kernel, const Target& target) {
  std::vector<Instruction*> starts;
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  for (BasicBlock& block : kernel) {
    const Loop* loop = loops[&block];
    if (loops.isLoopHeader(&block)) starts.push_back(&*block.getFirstNonPHIIt());
    for (Instruction& instruction : block) {
      if (must_stay_single(instruction, target))
        append_range(starts, std::array{&instruction, instruction.getNextNode()});
    }
    if (succ_empty(&block) || (loop != nullptr && loop->isLoopExiting(&block)))
      starts.push_back(block.getTerminator());
  }
  starts.erase(unique(starts), starts.end());
  for (Instruction* start : reverse(starts)) start->getParent()->splitBasicBlock(start);
}

class ExtentFinder {
 public:
  ExtentFinder(Function& kernel, const Target& target)
      : plan_(kernel, target, false), flow_(plan_.flow()), post_dominators_(kernel) {
    const Polling polling(flow_.loops(), flow_.dominators());
    for (const Loop* loop : flow_.loops().getLoopsInPreorder()) {
      polls_ |= polling.may_poll(*loop);
      if (counts_by_thread(*loop, plan_)) stepping_.insert(loop);
    }
  }

  std::vector<Extent> find() const {
    std::vector<Extent> extents;
    DenseSet<const BasicBlock*> covered;
    std::size_t budget = kMostCopiedForGangs;
    for (Node node = 0; node < flow_.size() && !polls_; ++node) {
      if (covered.contains(&flow_.block(node)) || flow_.is_header(node)) continue;
      Extent extent = longest_from(&flow_.block(node));
      covered.insert_range(extent.blocks);
      extent.may_be_masked = may_be_masked(node);
      find_imports(extent);
      std::size_t size = extent.imports.size();
      for (const BasicBlock* block : extent.blocks) size += block->size();
      if (size > budget || !is_promising(extent)) continue;
      budget -= size;
      std::vector<BasicBlock*> blocks(extent.blocks.begin(), extent.blocks.end());
      sort(blocks, [&](BasicBlock* left, BasicBlock* right) {
        return flow_.node(left) < flow_.node(right);
      });
      extent.blocks = {blocks.begin(), blocks.end()};
      extents.push_back(std::move(extent));
    }
    return extents;
  }

 private:
  [[nodiscard]] bool is_boundary(BasicBlock* block) const {
    const Loop* loop = flow_.loops()[block];
    return must_stay_single(block->front(), plan_.target()) ||
           (stepping_.contains(loop) && loop->getHeader() == block);
  }

  Extent longest_from(BasicBlock* entry) const {
    Extent longest;
    SmallSetVector<BasicBlock*, 16> blocks;
    std::size_t accepted = 0;
    for (BasicBlock* last = entry;;) {
      BasicBlock* end = post_dominators_[last]->getIDom()->getBlock();
      bool is_valid = end != nullptr && flow_.node(end) > flow_.node(last);
      std::size_t next = blocks.size();
      for (blocks.insert(last); is_valid && next < blocks.size(); ++next) {
        is_valid = !is_boundary(blocks[next]) && flow_.dominators().dominates(entry, blocks[next]);
        for (BasicBlock* successor : successors(blocks[next])) {
          if (successor != end) blocks.insert(successor);
        }
      }
      if (!is_valid || (flow_.loops()[entry] != nullptr && !flow_.loops()[entry]->contains(end)))
        break;
      if (flow_.loops()[end] == flow_.loops()[entry]) {
        accepted = blocks.size();
        longest.end = end;
      }
      last = end;
    }
    longest.blocks.insert_range(blocks.getArrayRef().take_front(accepted));
    return longest;
  }

  /// The lanes are off only at the end of a row or of the block, so most gangs are whole.
  [[nodiscard]] bool may_be_masked(Node node) const {
    const Target& target = plan_.target();
    if (target.block.threads() % target.width != 0) return true;
    const Loop* loop = flow_.loop(node);
    if (!stepping_.contains(loop)) return false;
    return any_of(loop->blocks(), [&](const BasicBlock* block) {
      return loop->isLoopExiting(block) && plan_.diverges(flow_.node(block));
    });
  }

  void find_imports(Extent& extent) const {
    for (BasicBlock* block : extent.blocks) {
      for (Instruction& user : make_range(block->getFirstNonPHIIt(), block->end())) {
        if (warp_op(user)) continue;  // which lane a shuffle reads is a constant anyway
        for (Value* operand : user.operand_values()) {
          auto* earlier = dyn_cast<Instruction>(operand);
          if (earlier == nullptr || extent.blocks.contains(earlier->getParent())) continue;
          const std::size_t before = extent.imports.size();
          if (import_index(*earlier, extent, 0)) continue;
          while (extent.imports.size() > before) extent.imports.pop_back();
        }
      }
    }
  }

  /// Whether it follows, in a few steps, from values that have shapes.
  bool import_index(Value& value, Extent& extent, unsigned depth) const {
    constexpr unsigned kMaxDepth = 8;
    constexpr std::size_t kMostImports = 64;
    auto* step = dyn_cast<Instruction>(&value);
    if (!plan_.shape(&value).is_varying() || extent.imports.contains(step)) return true;
    if (step == nullptr || !is_pure(*step) || !step->getType()->isIntOrPtrTy() ||
        depth == kMaxDepth || extent.imports.size() >= kMostImports)
      return false;
    const auto is_index = [&](Value* operand) { return import_index(*operand, extent, depth + 1); };
    return all_of(step->operand_values(), is_index) && extent.imports.insert(step);
  }

  [[nodiscard]] bool is_promising(const Extent& extent) const {
    bool reaches_memory = false;
    bool loses_shape = !extent.imports.empty();
    for (const BasicBlock* block : extent.blocks) {
      for (const Instruction& value : *block) {
        reaches_memory |= address_of(value) != nullptr && !is_block_constant(value) &&
                          memory_of(value) != Memory::kShared;
        const Shape shape = plan_.shape(&value);
        loses_shape |= is_pure(value) && value.getType()->isIntegerTy() &&
                       (shape.is_varying() || shape.wrap) &&
                       none_of(value.operand_values(), [&](const Value* operand) {
                         return plan_.shape(operand).is_varying();
                       });
      }
    }
    return reaches_memory && (loses_shape || extent.may_be_masked);
  }

  const Plan plan_;
  const Flow& flow_;
  const PostDominatorTree post_dominators_;
  /// Loops whose lanes leave at different times, or that the plan may cut. Their bodies are pieces.
  SmallPtrSet<const Loop*, 4> stepping_;
  bool polls_ = false;
};

CallInst* new_gate(IRBuilderBase& builder) {
  Module& module = *builder.GetInsertBlock()->getModule();
  auto* test = cast<Function>(
      module.getOrInsertFunction(kWholeGang, FunctionType::get(builder.getInt1Ty(), true))
          .getCallee());
  test->setDoesNotAccessMemory();
  test->setDoesNotThrow();
  test->setWillReturn();
  test->setConvergent();
  return builder.CreateCall(test);
}

void compute_imports_inside(const Extent& extent) {
  const auto is_inside = [&](const Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    return !isa<PHINode>(user) && extent.blocks.contains(user->getParent());
  };
  for (Instruction* import : reverse(extent.imports)) {
    Instruction* again = import->clone();
    again->insertBefore(extent.blocks.front()->getFirstNonPHIIt());
    import->replaceUsesWithIf(again, is_inside);
  }
}

Piece copy_piece(Extent extent) {
  // The entry keeps its phis, and becomes the gate.
  BasicBlock* gate = extent.blocks.front();
  std::vector<BasicBlock*> blocks(extent.blocks.begin(), extent.blocks.end());
  blocks.front() = gate->splitBasicBlock(gate->getFirstNonPHIIt(), "masked");
  SmallPtrSet<BasicBlock*, 16> inside(blocks.begin(), blocks.end());
  SmallSetVector<BasicBlock*, 4> last_blocks;
  for (BasicBlock* from : predecessors(extent.end)) {
    if (inside.contains(from)) last_blocks.insert(from);
  }
  // Two blocks follow: one in which the piece's own paths join, and one for the two copies.
  blocks.push_back(SplitBlockPredecessors(extent.end, last_blocks.getArrayRef(), ".joined"));
  inside.insert(blocks.back());
  BasicBlock* after = blocks.back()->splitBasicBlock(blocks.back()->getTerminator(), "either");

  Piece piece{.may_be_masked = extent.may_be_masked};
  ValueToValueMapTy copies;
  for (BasicBlock* block : blocks) {
    piece.copy.push_back(CloneBasicBlock(block, copies, ".whole", gate->getParent()));
    copies[block] = piece.copy.back();
  }
  remapInstructionsInBlocks(piece.copy, copies);
  for (BasicBlock* block : piece.copy) {
    for (const Instruction& value : *block) piece.at_gate.try_emplace(&value);
  }
  gate->getTerminator()->eraseFromParent();
  IRBuilder<> builder(gate);
  piece.gate = new_gate(builder);
  builder.CreateCondBr(piece.gate, piece.copy.front(), blocks.front());

  const auto is_outside = [&](const Use& use) {
    return !inside.contains(cast<Instruction>(use.getUser())->getParent());
  };
  for (BasicBlock* block : blocks) {
    for (Instruction& value : *block) {
      if (none_of(value.uses(), is_outside)) continue;
      // A phi would hide that the value is an index, which costs nothing to compute again.
      Value* outside = piece.hoisted(copies[&value]);
      PHINode* phi = nullptr;
      if (outside == nullptr)
        outside = phi = PHINode::Create(value.getType(), 2, "", after->begin());
      value.replaceUsesWithIf(outside, is_outside);
      if (phi == nullptr) continue;
      phi->addIncoming(&value, blocks.back());
      phi->addIncoming(copies[&value], piece.copy.back());
    }
  }
  return piece;
}

}  // namespace

Value* Piece::hoisted(Value* value, unsigned depth) {
  constexpr unsigned kMaxDepth = 32;
  const auto found = at_gate.find(value);
  if (found == at_gate.end()) return value;
  if (found->second) return *found->second;
  const auto& instruction = *cast<Instruction>(value);
  const bool can_move = is_block_constant(instruction) || is_call_to(instruction, abi::kThread) ||
                        (is_pure(instruction) && !instruction.getType()->isFloatingPointTy() &&
                         isSafeToSpeculativelyExecute(&instruction));
  if (!can_move || depth > kMaxDepth) return nullptr;
  SmallVector<Value*, 4> operands;
  for (Value* operand : cast<Instruction>(value)->operand_values())
    operands.push_back(hoisted(operand, depth + 1));
  Instruction* moved = nullptr;
  if (!is_contained(operands, nullptr)) {
    moved = instruction.clone();
    for (const auto [position, operand] : enumerate(operands)) moved->setOperand(position, operand);
    // What was known of the operands may have come from a branch that it now stands before.
    if (is_pure(instruction)) moved->dropPoisonGeneratingAnnotations();
    moved->insertBefore(gate->getIterator());
  }
  at_gate[value] = moved;
  return moved;
}

std::vector<Piece> copy_pieces(Function& kernel, const Target& target) {
  split_at_boundaries(kernel, target);
  std::vector<Extent> extents = ExtentFinder(kernel, target).find();
  for (const Extent& extent : reverse(extents)) compute_imports_inside(extent);
  std::vector<Piece> pieces;
  for (Extent& extent : extents) pieces.push_back(copy_piece(std::move(extent)));
  return pieces;
}

}  // namespace anywarp::simt
