// Each block gets a mask, the lanes that run it, and is skipped if that is empty; so whatever is
// done once for a whole gang is done on behalf of a real thread. A phi is a variable that each edge
// assigns for its own lanes. Masks and phis are allocas here, and SSA values after the next pass.
#include "simt/block/region_writer.h"

#include <map>

#include "simt/widen/widen.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

class RegionWriter {
 public:
  RegionWriter(Gang& gang, ArrayRef<Node> nodes, RegionEdges* edges)
      : gang_(gang),
        builder_(gang.builder()),
        plan_(gang.plan()),
        flow_(plan_.flow()),
        entry_(nodes.front()),
        edges_(edges),
        lanes_(flow_) {
    support::ensure(is_sorted(nodes) && plan_.block(entry_).region == entry_,
                    "a region's blocks are in order, and start with its entry");
    copy_if(nodes, std::back_inserter(nodes_),
            [&](Node node) { return node == entry_ || stays(node); });
    do {
      lanes_.restart();
      for (const Node node : nodes_)
        lanes_.visit(node, plan_.diverges(node), [&](Node, Node to) { return stays(to); });
    } while (!lanes_.stable());
    for (const Node node : drop_begin(nodes_)) declare(node);
  }

  void write(Value* mask) {
    end_ = gang_.new_block("region.end");
    write_block(entry_, mask);
    for (const Node node : drop_begin(nodes_)) {
      builder_.SetInsertPoint(visits_[node].code);
      write_block(node, enter(node));
    }
    builder_.SetInsertPoint(end_);
  }

 private:
  /// What has been written for one basic block of the thread.
  struct Visit {
    BasicBlock* code = nullptr;
    Value* incoming = nullptr;  ///< variable: the lanes sent here; null if that is known anyway
    Value* mask = nullptr;
    SmallVector<Value*> to_clear;  ///< the variables of the blocks that this one is the anchor of
  };

  [[nodiscard]] bool is_finished(Node node) const {
    return edges_ != nullptr && flow_.is_finished(node);
  }

  /// Whether lanes that go to `node` are still in this region.
  [[nodiscard]] bool stays(Node node) const {
    return plan_.block(node).cut == Cut::kNone && !is_finished(node);
  }

  void declare(Node node) {
    SmallVector<Value*> variables;
    Visit visit{.code = gang_.new_block(flow_.block(node).getName())};
    if (!flow_.rejoins_anchor(node) && (lanes_.may_be_empty(node) || !plan_.block(node).all_lanes))
      variables.push_back(visit.incoming = gang_.variable(gang_.full_mask()->getType()));
    for (const PHINode& phi : flow_.block(node).phis()) {
      for (Type* type : part_types(phi.getType(), plan_.shape(&phi), gang_.width()))
        variables.push_back(phis_[&phi].emplace_back(gang_.variable(type)));
    }
    visits_[node] = visit;
    append_range(visits_[flow_.anchor(node)].to_clear, variables);
  }

  BasicBlock* code_of(Node node) { return node == kNoNode ? end_ : visits_[node].code; }

  /// Skips the block if no lane wants it; gives its mask.
  Value* enter(Node node) {
    Value* incoming = visits_[node].incoming;
    if (incoming == nullptr)
      return plan_.block(node).all_lanes ? gang_.full_mask() : visits_[flow_.anchor(node)].mask;
    Value* mask = builder_.CreateLoad(gang_.full_mask()->getType(), incoming);
    if (lanes_.may_be_empty(node)) {
      BasicBlock* body = gang_.new_block("some");
      gang_.branch(builder_.CreateIsNotNull(mask), body, code_of(lanes_.choose(node, {})));
      builder_.SetInsertPoint(body);
    }
    return mask;
  }

  void write_block(Node node, Value* mask) {
    if (plan_.block(node).all_lanes) mask = gang_.full_mask();
    visits_[node].mask = mask;
    gang_.start_block(mask);
    for (Value* variable : visits_[node].to_clear)
      builder_.CreateStore(Constant::getNullValue(cast<AllocaInst>(variable)->getAllocatedType()),
                           variable);
    for (const Instruction& instruction : flow_.block(node)) {
      if (instruction.getDebugLoc()) builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
      gang_.release_scratch();
      if (instruction.isTerminator()) {
        write_terminator(node, instruction);
      } else if (!gang_.slots().is_recomputed(&instruction)) {
        write_instruction(node, instruction);
      }
    }
  }

  void write_instruction(Node node, const Instruction& instruction) {
    if (isa<PHINode>(instruction)) {
      if (node == entry_) return;  // it is in its slot
      Parts parts;
      for (Value* variable : phis_[&instruction])
        parts.push_back(
            builder_.CreateLoad(cast<AllocaInst>(variable)->getAllocatedType(), variable));
      gang_.define(&instruction, parts);
    } else if (Value* result = resumed(node, instruction)) {
      gang_.define_whole(&instruction, result);
    } else {
      widen(gang_, instruction);
    }
    // In lockstep, no idle lane has an older instance of the value to keep.
    if (const Parts slot = gang_.slot(&instruction); !slot.empty())
      assign(instruction, gang_.parts(&instruction), slot,
             plan_.block(node).scattered ? gang_.mask() : gang_.full_mask());
  }

  Value* resumed(Node node, const Instruction& instruction) {
    const bool is_first = node == entry_ && &instruction == &flow_.block(node).front();
    return is_first && edges_ != nullptr ? edges_->resume(node) : nullptr;
  }

  void assign(const Value& value, const Parts& parts, const Parts& pointers, Value* mask) {
    if (!plan_.shape(&value).is_varying()) mask = gang_.full_mask();
    for (const auto [part, pointer] : zip_equal(parts, pointers)) gang_.blend(part, pointer, mask);
  }

  void write_terminator(Node node, const Instruction& terminator) {
    if (isa<ReturnInst>(terminator)) {
      if (edges_ != nullptr || terminator.getNumOperands() == 0) {
        builder_.CreateBr(end_);
      } else {
        builder_.CreateRet(gang_.parts(terminator.getOperand(0), Shape::varying()).front());
      }
      return;
    }
    const auto targets = flow_.successors(node);
    if (targets.size() == 1) {
      jump(node, targets[0]);
    } else if (plan_.diverges(node)) {
      diverge(node, gang_.bits(terminator.getOperand(0)), targets);
    } else {
      const std::array arms{gang_.new_block("taken"), gang_.new_block("not.taken")};
      builder_.CreateCondBr(gang_.scalar(terminator.getOperand(0)), arms[0], arms[1],
                            terminator.getMetadata(LLVMContext::MD_prof));
      for (const auto [arm, target] : zip(arms, targets)) {
        builder_.SetInsertPoint(arm);
        gang_.start_block(gang_.mask());
        jump(node, target);
      }
    }
  }

  /// Every lane goes the same way.
  void jump(Node from, Node to) {
    follow(from, to, gang_.mask());
    if (!stays(to)) {
      builder_.CreateBr(code_of(lanes_.choose(from, {})));
    } else {
      builder_.CreateBr(code_of(to <= from ? to : lanes_.choose(from, to)));
    }
  }

  void diverge(Node from, Value* condition, ArrayRef<Node> targets) {
    const std::array masks{builder_.CreateAnd(condition, gang_.mask()),
                           builder_.CreateAnd(builder_.CreateNot(condition), gang_.mask())};
    NodeSet wanted;
    for (const auto [to, mask] : zip(targets, masks)) {
      if (is_finished(to)) continue;
      if (stays(to)) wanted.push_back(to);
      Value* any = needs_some_lane(from, to) ? builder_.CreateIsNotNull(mask) : builder_.getTrue();
      gang_.when(any, Odds::kUnknown, [&] { follow(from, to, mask); });
    }
    builder_.CreateBr(code_of(lanes_.choose(from, wanted)));
  }

  /// Whether an edge without lanes would do harm, or would waste time in every iteration.
  [[nodiscard]] bool needs_some_lane(Node from, Node to) const {
    if (!stays(to)) return true;
    return any_of(flow_.block(to).phis(), [&](const PHINode& phi) {
      return !plan_.shape(&phi).is_varying() || flow_.loop(from) != flow_.loop(to);
    });
  }

  void follow(Node from, Node to, Value* mask) {
    if (is_finished(to)) return;
    assign_phis(from, to, mask);
    if (!stays(to)) {
      support::ensure(edges_ != nullptr, "only the kernel has cuts");
      edges_->leave(from, to, mask);
    } else if (Value* incoming = visits_[to].incoming) {
      if (lanes_.is_join(to))
        mask = builder_.CreateOr(builder_.CreateLoad(mask->getType(), incoming), mask);
      builder_.CreateStore(mask, incoming);
    }
  }

  void assign_phis(Node from, Node to, Value* mask) {
    const BlockPlan& there = plan_.block(to);
    const bool others_there = stays(to)
                                  ? is_contained(lanes_.pending(from), to)
                                  : there.is_join || there.scattered || plan_.block(from).scattered;
    // All are read before any is written: one phi may feed another.
    SmallVector<std::pair<const PHINode*, Parts>> values;
    for (const PHINode& phi : flow_.block(to).phis()) {
      const Value* incoming = phi.getIncomingValueForBlock(&flow_.block(from));
      if (stays(to) || !gang_.slots().coincide(&phi, incoming))
        values.emplace_back(&phi, gang_.parts(incoming, plan_.shape(&phi)));
    }
    for (const auto& [phi, parts] : values)
      assign(*phi, parts, stays(to) ? phis_[phi] : gang_.slot(phi),
             others_there ? mask : gang_.full_mask());
  }

  Gang& gang_;
  IRBuilder<>& builder_;
  const Plan& plan_;
  const Flow& flow_;
  Node entry_;
  RegionEdges* edges_;
  Linearizer lanes_;
  std::vector<Node> nodes_;
  std::map<Node, Visit> visits_;
  DenseMap<const Value*, Parts> phis_;
  BasicBlock* end_ = nullptr;
};

}  // namespace

void write_region(Gang& gang, ArrayRef<Node> nodes, Value* mask, RegionEdges* edges) {
  RegionWriter(gang, nodes, edges).write(mask);
}

}  // namespace anywarp::simt
