// The block function is a chain of regions in Flow's order. Each is a loop over the gangs that have
// threads in its ready table, and after the last region of a loop the chain goes back to the loop's
// header while any thread is there. So the earliest resume point always runs first, and threads
// reconverge.
//
// Waiting is dynamic, with a fast path. If all threads stand at one barrier, its waiting table
// serves as the ready table. If all members come to a collective together, they do not wait. What
// is left at the end of the chain goes to the device, and the chain starts again. Threads that poll
// wait until then too, so that they go behind all others.
#include "simt/block/schedule.h"

#include <llvm/IR/ProfDataUtils.h>

#include <map>

#include "simt/block/region_writer.h"
#include "simt/block/tables.h"
#include "simt/ir/operations.h"
#include "simt/widen/widen.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

/// How many fruitless iterations a loop that also does other work may run before it yields.
constexpr unsigned kPatience = 16;

using Regions = std::map<Node, std::vector<Node>>;

Regions regions_of(const Plan& plan) {
  Regions regions;
  for (Node node = 0; node < plan.flow().size(); ++node) {
    const Node region = plan.block(node).region;
    if (region == 0 || !plan.flow().is_finished(region)) regions[region].push_back(node);
  }
  return regions;
}

class Schedule final : RegionEdges {
 public:
  Schedule(Gang& gang, Arena& state)
      : gang_(gang),
        builder_(gang.builder()),
        plan_(gang.plan()),
        flow_(plan_.flow()),
        regions_(regions_of(plan_)),
        tables_(gang, to_vector(make_first_range(regions_)), state) {}

  bool write() {
    const bool may_yield =
        any_of(make_first_range(regions_), [&](Node region) { return cut(region) == Cut::kPoll; });
    top_ = gang_.new_block("chain");
    for (const Node region : make_first_range(regions_)) {
      if (cut(region) != Cut::kPoll) continue;
      stalls_[region] = gang_.variable(builder_.getInt32Ty());
      builder_.CreateStore(builder_.getInt32(0), stalls_[region]);
    }
    if (may_yield) write_resumption();
    tables_.clear();
    run_gangs(0, nullptr);
    go_to(top_);
    for (const Node region : drop_begin(make_first_range(regions_))) write_link(region);
    write_end(may_yield);
    return may_yield;
  }

 private:
  [[nodiscard]] Cut cut(Node region) const { return plan_.block(region).cut; }
  [[nodiscard]] const Instruction& first(Node region) const { return flow_.block(region).front(); }

  [[nodiscard]] unsigned threads() const { return plan_.target().block.threads(); }

  void go_to(BasicBlock* block) {
    builder_.CreateBr(block);
    builder_.SetInsertPoint(block);
  }

  void jump_if(Value* condition, BasicBlock* block, Odds odds = Odds::kUnknown) {
    BasicBlock* otherwise = gang_.new_block("else");
    gang_.branch(condition, block, otherwise, odds);
    builder_.SetInsertPoint(otherwise);
  }

  Value* is(Value* outcome, abi::Release release) {
    return builder_.CreateICmpEQ(outcome, builder_.getInt32(static_cast<std::uint32_t>(release)));
  }

  BasicBlock* returning(abi::BlockStatus status) {
    BasicBlock* block = gang_.new_block("return");
    IRBuilder<>(block).CreateRet(builder_.getInt32(static_cast<std::uint32_t>(status)));
    return block;
  }

  void write_resumption() {
    BasicBlock* resume = gang_.new_block("resume");
    BasicBlock* start = gang_.new_block("first.time");
    Value* resuming = gang_.load_block_constant(builder_.getInt32Ty(), abi::kContext,
                                                offsetof(abi::BlockContext, resuming));
    gang_.branch(builder_.CreateIsNotNull(resuming), resume, start);
    builder_.SetInsertPoint(resume);
    tables_.restore_flags();
    builder_.CreateBr(top_);
    builder_.SetInsertPoint(start);
  }

  void write_link(Node region) {
    go_to(links_[region] = gang_.new_block("link"));
    BasicBlock* run = gang_.new_block("run");
    BasicBlock* next = gang_.new_block("next");
    PHINode* table = IRBuilder<>(run).CreatePHI(builder_.getPtrTy(), 2);
    const auto run_from = [&](unsigned source, Value* condition, Odds odds) {
      BasicBlock* chosen = gang_.new_block("chosen");
      BasicBlock* otherwise = gang_.new_block("else");
      gang_.branch(condition, chosen, otherwise, odds);
      builder_.SetInsertPoint(chosen);
      tables_.unflag(source);
      table->addIncoming(tables_.address(source), chosen);
      builder_.CreateBr(run);
      builder_.SetInsertPoint(otherwise);
    };
    if (cut(region) == Cut::kBarrier && plain_barrier(first(region), threads())) {
      run_from(tables_.waiting(region), tables_.is_only_flagged(tables_.waiting(region)),
               Odds::kLikely);
    } else if (cut(region) == Cut::kCollective) {
      // Now rather than at the end of the chain, lest other lanes overtake these.
      gang_.when(tables_.is_flagged(tables_.waiting(region)), Odds::kUnlikely, [&] {
        jump_if(is(tables_.release(abi::kReleaseCollectives), abi::Release::kSome), top_);
      });
    }
    run_from(tables_.ready(region), tables_.is_flagged(tables_.ready(region)), Odds::kUnknown);
    builder_.CreateBr(next);

    builder_.SetInsertPoint(run);
    run_gangs(region, tables_.is_implied(region) ? nullptr : table);
    go_to(next);
    for (const Node target : flow_.successors(regions_[region].back())) {
      if (target <= region) jump_if(tables_.is_flagged(tables_.ready(target)), links_[target]);
    }
  }

  void write_end(bool may_yield) {
    if (!tables_.has_waits()) {
      builder_.CreateBr(returning(abi::BlockStatus::kDone));
      return;
    }
    jump_if(builder_.CreateNot(tables_.any_flagged()), returning(abi::BlockStatus::kDone),
            Odds::kLikely);
    jump_if(tables_.any_ready(), top_);
    Value* outcome = tables_.release(abi::kReleaseAll);
    if (may_yield)
      jump_if(is(outcome, abi::Release::kPollers), returning(abi::BlockStatus::kYielded));
    gang_.branch(is(outcome, abi::Release::kSome), top_, returning(abi::BlockStatus::kDeadlocked));
  }

  /// A polling loop that is one region: each gang goes on with it until it ends or stalls.
  [[nodiscard]] bool repeats(Node region) const {
    return cut(region) == Cut::kPoll &&
           plan_.block(flow_.node(flow_.loop(region)->getLoopLatch())).region == region;
  }

  /// Nothing in the region depends on the thread: the end of a loop around barriers, say.
  [[nodiscard]] bool one_gang_suffices(Node region) const {
    const Slots& slots = gang_.slots();
    for (const Node node : regions_.at(region)) {
      const BasicBlock& block = flow_.block(node);
      const auto is_common = [&](const Instruction& work) {
        return plan_.is_common(&work) || slots.is_recomputed(&work) || barrier_op(work) ||
               (node == region && isa<PHINode>(work));
      };
      if (!all_of(block, is_common)) return false;
      for (const Node next : flow_.successors(node)) {
        const auto needs_no_copy = [&](const PHINode& phi) {
          return plan_.is_common(&phi) ||
                 slots.coincide(&phi, phi.getIncomingValueForBlock(&block));
        };
        if (!tables_.is_implied(next) || !all_of(flow_.block(next).phis(), needs_no_copy))
          return false;
      }
    }
    return true;
  }

  /// `table` is null for a region that all threads run.
  void run_gangs(Node region, Value* table) {
    Value* counter = gang_.variable(builder_.getInt32Ty());
    builder_.CreateStore(builder_.getInt32(0), counter);
    BasicBlock* loop = gang_.new_block("gang");
    Instruction* before_gangs = builder_.CreateBr(loop);
    builder_.SetInsertPoint(loop);
    const unsigned gangs =
        table == nullptr && one_gang_suffices(region) ? 1 : plan_.target().gangs();
    Value* index = builder_.CreateLoad(builder_.getInt32Ty(), counter);
    Value* const turn = index;
    if (const unsigned first_gang = plan_.target().first_gang % gangs; first_gang != 0)
      index = builder_.CreateURem(builder_.CreateAdd(turn, builder_.getInt32(first_gang)),
                                  builder_.getInt32(gangs));
    gang_.start_region(gangs == 1 ? builder_.getInt32(0) : index, before_gangs);
    note_active_mask(region, table);
    region_mask_ = table != nullptr ? tables_.take(table) : gang_.existing_lanes();
    gang_.start_block(region_mask_);
    BasicBlock* next = gang_.new_block("next.gang");
    if (table != nullptr) jump_if(builder_.CreateIsNull(region_mask_), next);
    write_region(gang_, regions_[region], region_mask_, this);
    if (repeats(region)) jump_if(builder_.CreateIsNotNull(tables_.peek(table, index)), loop);
    go_to(next);
    Value* following = builder_.CreateAdd(turn, builder_.getInt32(1));
    builder_.CreateStore(following, counter);
    if (gangs == 1) return;
    BasicBlock* last = builder_.GetInsertBlock();
    jump_if(builder_.CreateICmpULT(following, builder_.getInt32(gangs)), loop);
    setBranchWeights(*last->getTerminator(), {gangs - 1, 1}, false);
  }

  /// When a warp is several gangs, its first gang looks at all their masks before any is taken.
  void note_active_mask(Node region, Value* table) {
    if (table == nullptr || !is_call_to(first(region), abi::kActiveMask)) return;
    const unsigned gangs = abi::kWarpSize / gang_.width();
    active_mask_ = gang_.variable(builder_.getInt32Ty());
    gang_.when(
        builder_.CreateIsNull(builder_.CreateAnd(gang_.index(), gangs - 1)), Odds::kUnknown, [&] {
          Value* lanes = builder_.getInt32(0);
          for (unsigned gang = 0; gang < gangs; ++gang) {
            Value* mask =
                tables_.peek(table, builder_.CreateAdd(gang_.index(), builder_.getInt32(gang)));
            mask = builder_.CreateZExt(mask, builder_.getInt32Ty());
            lanes = builder_.CreateOr(builder_.CreateShl(mask, std::uint64_t{gang} * gang_.width()),
                                      lanes);
          }
          builder_.CreateStore(lanes, active_mask_);
        });
  }

  Value* resume(Node region) override {
    const Instruction& wait = first(region);
    Type* i32 = builder_.getInt32Ty();
    if (region != 0 && is_call_to(wait, abi::kActiveMask))
      return builder_.CreateLoad(i32, active_mask_);
    if (!is_meeting(cut(region))) return nullptr;
    Value* results = tables_.operands(abi::WaitOperand::kResult);
    if (plan_.shape(&wait).is_varying()) return gang_.load(gang_.vector_type(i32), results);
    return gang_.load(i32, builder_.CreateGEP(i32, results, gang_.first_lane(gang_.mask())));
  }

  void leave(Node from, Node region, Value* mask) override {
    if (cut(region) == Cut::kBarrier) {
      if (!plain_barrier(first(region), threads())) hand_in(first(region), {2, 1, 3}, mask);
      tables_.add(tables_.waiting(region), mask);
    } else if (cut(region) == Cut::kCollective) {
      join_collective(region, mask);
    } else if (cut(region) == Cut::kPoll && from >= region) {
      go_round(region, mask);
    } else if (tables_.is_implied(region)) {
      tables_.flag(tables_.ready(region));
    } else {
      tables_.add(tables_.ready(region), mask);
    }
  }

  /// `arguments` are the positions of the wait's operands, in the order of WaitOperand.
  void hand_in(const Instruction& wait, const std::array<unsigned, 3>& arguments, Value* mask) {
    for (const auto [operand, argument] : enumerate(arguments)) {
      Value* values = builder_.CreateZExt(gang_.vector(wait.getOperand(argument)),
                                          gang_.vector_type(builder_.getInt32Ty()));
      gang_.blend(values, tables_.operands(static_cast<abi::WaitOperand>(operand)), mask);
    }
  }

  Value* has_all_members(const Value* members, Value* mask) {
    if (gang_.width() < abi::kWarpSize) return builder_.getFalse();
    Value* absent = builder_.CreateAnd(builder_.CreateNot(mask), gang_.existing_lanes());
    if (plan_.shape(members).is_uniform())
      return builder_.CreateIsNull(builder_.CreateAnd(gang_.scalar(members), absent));
    Value* misses =
        builder_.CreateIsNotNull(builder_.CreateAnd(gang_.vector(members), gang_.splat(absent)));
    return builder_.CreateIsNull(builder_.CreateAnd(gang_.compress(misses), mask));
  }

  void join_collective(Node region, Value* mask) {
    const auto& call = cast<CallInst>(first(region));
    const auto at_once = [&]() -> Value* {
      if (!call.use_empty()) {
        Value* result = compute_collective(gang_, call);
        if (!result->getType()->isVectorTy()) result = gang_.splat(result);
        gang_.blend(result, tables_.operands(abi::WaitOperand::kResult), mask);
      }
      tables_.add(tables_.ready(region), mask);
      return nullptr;
    };
    const auto later = [&]() -> Value* {
      hand_in(call, {1, 3, 2}, mask);
      tables_.add(tables_.waiting(region), mask);
      return nullptr;
    };
    gang_.either(has_all_members(call.getArgOperand(1), mask), Odds::kLikely, at_once, later);
  }

  /// A lane that leaves the loop is progress: in a compare-and-swap loop, one does each time.
  void go_round(Node region, Value* mask) {
    Value* stalls = builder_.CreateAdd(builder_.CreateLoad(builder_.getInt32Ty(), stalls_[region]),
                                       builder_.getInt32(1));
    if (repeats(region))
      stalls = builder_.CreateSelect(builder_.CreateICmpEQ(mask, region_mask_), stalls,
                                     builder_.getInt32(0));
    const bool only_polls = repeats(region) && flow_.block(region).phis().empty();
    const auto send = [&](unsigned table, Value* count) -> Value* {
      tables_.add(table, mask);
      builder_.CreateStore(count, stalls_[region]);
      return nullptr;
    };
    gang_.either(
        builder_.CreateICmpULT(stalls, builder_.getInt32(only_polls ? 1 : kPatience)),
        Odds::kUnknown, [&] { return send(tables_.ready(region), stalls); },
        [&] { return send(tables_.waiting(region), builder_.getInt32(0)); });
  }

  Gang& gang_;
  IRBuilder<>& builder_;
  const Plan& plan_;
  const Flow& flow_;
  Regions regions_;
  Tables tables_;
  BasicBlock* top_ = nullptr;
  DenseMap<Node, BasicBlock*> links_;
  DenseMap<Node, Value*> stalls_;
  Value* region_mask_ = nullptr;
  Value* active_mask_ = nullptr;
};

}  // namespace

bool write_schedule(Gang& gang, Arena& state) { return Schedule(gang, state).write(); }

}  // namespace anywarp::simt
