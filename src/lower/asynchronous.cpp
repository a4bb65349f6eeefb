// cp.async and mbarrier. The device holds each copy back until its wait (abi/pending_copies.h).
// Under a tool it is made at once, so that the tool hears of it where it starts.
#include "abi/pending_copies.h"
#include "abi/thread_ir.h"
#include "lower/frame.h"
#include "lower/kernel_module.h"
#include "lower/op.h"
#include "lower/place.h"

namespace anywarp::lower {
namespace {

using llvm::AtomicOrdering;
using ptx::Type;

bool defers_copies(const Op& op) { return op.kernel().tool() == abi::Tool::kNone; }

void when(Op& op, Value condition, llvm::function_ref<void()> then) {
  Frame& frame = op.frame();
  llvm::BasicBlock* taken = frame.new_block();
  llvm::BasicBlock* after = frame.new_block();
  frame.builder().CreateCondBr(condition.ir(), taken, after);
  frame.continue_in(taken);
  then();
  frame.continue_in(after);
}

/// How many of the `size` bytes come from the source. The rest are zero.
Value source_size(Op& op, Value size) {
  const bool has_policy = op.has("L2::cache_hint");
  const std::size_t most = has_policy ? 5 : 4;
  op.expect_operands(std::clamp(op.operands().size(), most - 1, most));
  if (has_policy) op.read(op.operands().back(), Type::kB64);
  if (op.operands().size() < most) return size;
  const ptx::Operand& given = op.operands()[3];
  if (given.kind == ptx::Operand::Kind::kRegister &&
      op.frame().source().variables[given.index].type == Type::kPred)
    return select(op.read(given, Type::kPred), 0, size);
  return op.read(given, Type::kU32);
}

void copy(Op& op) {
  llvm::IRBuilder<>& builder = op.frame().builder();
  const Value size = op.in(2);
  if (size.known() != 16 && (op.has("cg") || (size.known() != 4 && size.known() != 8)))
    op.fail(op.has("cg") ? "the size must be 16" : "the size must be 4, 8 or 16");
  const Place target(op, op.operands()[0], ptx::Space::kShared);
  const Place source(op, op.operands()[1], ptx::Space::kGlobal);
  const Value given = source_size(op, size);
  const auto bytes = static_cast<unsigned>(size.known().value_or(1));
  target.require_aligned(bytes);
  // A source of which nothing is read may be any address.
  op.kernel().require_aligned(select(differ(given, 0), source.address(), 0), bytes);
  if (defers_copies(op)) {
    return op.kernel().gang_service(
        abi::kStartCopyService,
        {size.ir(), target.address().ir(), source.address().ir(), given.resize(64).ir()});
  }

  llvm::Value* to = target.pointer();
  llvm::Value* from = source.pointer();
  const llvm::Align alignment(bytes);
  const auto copy_bytes = [&](Value count) {
    builder.CreateMemCpy(to, alignment, from, alignment, count.ir());
  };
  if (given.known() == size.known()) return copy_bytes(size);
  when(op, given >= size, [&] { copy_bytes(size); });
  when(op, given < size, [&] {
    builder.CreateMemSet(to, builder.getInt8(0), size.ir(), alignment);
    when(op, differ(given, 0), [&] { copy_bytes(given); });
  });
}

/// Its word holds the arrivals still pending, those expected in each phase, and the phase's parity.
/// The state that an arrival gives is the word as it was before.
class Barrier {
 public:
  Barrier(Op& op, std::size_t operand)
      : op_(op),
        builder_(op.frame().builder()),
        place_(op, op.operands()[operand]),
        word_(place_.pointer()) {
    place_.require_aligned(kAlignment.value());
  }

  [[nodiscard]] Value address() const {
    return {builder_, builder_.CreatePtrToInt(word_, builder_.getInt64Ty())};
  }

  static Value pending(Value state) { return state & kCountMask; }
  static Value parity(Value state) { return state >> kParityShift; }

  void initialize(Value count) {
    const Value wide = count.resize(64) & kCountMask;
    builder_.CreateAlignedStore((wide << kExpectedShift | wide).ir(), word_, kAlignment);
  }

  /// No thread may arrive for the next phase before it has seen this one end, so the last
  /// arrival may take a second step.
  Value arrive(Value count) {
    const Value arrivals = count.resize(64);
    const Value change = op_.has("arrive_drop") ? arrivals << kExpectedShift | arrivals : arrivals;
    const Value before = add(-change);
    when(op_, equal(pending(before), arrivals), [&] {
      add(((before - change) >> kExpectedShift & kCountMask) | before.like(1) << kParityShift);
    });
    return before;
  }

  /// An acquiring load, so that a loop around it lets other threads run.
  Value has_passed(Value phase_parity) {
    llvm::LoadInst* state = builder_.CreateAlignedLoad(builder_.getInt64Ty(), word_, kAlignment);
    state->setAtomic(AtomicOrdering::Acquire, llvm::SyncScope::SingleThread);
    return differ(parity({builder_, state}), phase_parity);
  }

 private:
  static constexpr std::uint64_t kCountMask = (1 << 20) - 1;
  static constexpr unsigned kExpectedShift = 32;
  static constexpr unsigned kParityShift = 63;
  static constexpr llvm::Align kAlignment = llvm::Align::Constant<8>();

  Value add(Value change) {
    return {builder_, builder_.CreateAtomicRMW(llvm::AtomicRMWInst::Add, word_, change.ir(),
                                               kAlignment, AtomicOrdering::AcquireRelease,
                                               llvm::SyncScope::SingleThread)};
  }

  Op& op_;
  llvm::IRBuilder<>& builder_;
  Place place_;
  llvm::Value* word_;
};

void arrive(Op& op) {
  op.out(Barrier(op, 1).arrive(op.has("noComplete") ? op.in(2) : op.constant(32, 1)));
}

void commit(Op& op) {
  if (defers_copies(op)) op.kernel().gang_service(abi::kCommitCopiesService);
  op.kernel().mark(abi::Tool::kCheck, abi::kCommitCopies);
}

void wait_for_groups(Op& op, std::uint64_t remaining) {
  llvm::Value* groups = op.frame().builder().getInt32(remaining);
  if (defers_copies(op)) op.kernel().gang_service(abi::kAwaitCopiesService, {groups});
  op.kernel().mark(abi::Tool::kCheck, abi::kAwaitCopies, {groups});
}

void wait_for_all(Op& op) {
  commit(op);
  wait_for_groups(op, 0);
}

/// The arrival counts at once, and the copies are made when a thread sees the phase end. Without
/// .noinc the arrival is one more than expected, so nothing changes.
void arrive_after_copies(Op& op) {
  Barrier barrier(op, 0);
  if (defers_copies(op)) {
    op.kernel().gang_service(abi::kTieCopiesService, {barrier.address().ir()});
  } else {
    wait_for_all(op);
  }
  if (op.has("noinc")) barrier.arrive(op.constant(32, 1));
}

void test_wait(Op& op) {
  const Value phase = op.in(2);
  Barrier barrier(op, 1);
  const Value passed =
      barrier.has_passed(op.has("parity") ? phase.resize(64) & 1 : Barrier::parity(phase));
  if (defers_copies(op))
    op.kernel().gang_service(abi::kPassBarrierService, {select(passed, barrier.address(), 0).ir()});
  op.out(passed);
}

}  // namespace

void add_asynchronous_forms(Family family) {
  family.effect("cp.async(.ca|.cg)(shared).global{.L2::cache_hint}{prefetch}",
                "[a], [a], u32, u32|pred?, b64?", copy);
  family.effect("cp.async.commit_group", "", commit);
  family.effect("cp.async.wait_all", "", wait_for_all);
  family.effect("cp.async.wait_group", "u32",
                [](Op& op) { wait_for_groups(op, op.in(0).known().value_or(0)); });
  family.effect("cp.async.mbarrier.arrive{.noinc}{shared}.b64", "[a]", arrive_after_copies);

  family.effect("mbarrier.init{shared}.b64", "[a], u32",
                [](Op& op) { Barrier(op, 0).initialize(op.in(1)); });
  family.effect("mbarrier.inval{shared}.b64", "[a]",
                [](Op& op) { [[maybe_unused]] const Barrier checked(op, 0); });
  family.effect("mbarrier(.arrive|.arrive_drop){.release}{.cta}{shared}.b64", "T, [a]", arrive);
  family.effect("mbarrier(.arrive|.arrive_drop).noComplete{.release}{.cta}{shared}.b64",
                "T, [a], u32", arrive);
  family.effect("mbarrier.test_wait{.acquire}{.cta}{shared}.b64", "pred, [a], T", test_wait);
  family.effect("mbarrier.test_wait.parity{.acquire}{.cta}{shared}.b64", "pred, [a], u32",
                test_wait);
  family.pure("mbarrier.pending_count.b64", "u32, T",
              [](Op& op) { op.out(Barrier::pending(op.in(1)).resize(32)); });
}

}  // namespace anywarp::lower
