#include "nvvm/dialect.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include "nvvm/settings.h"

namespace anywarp::nvvm {
namespace {

using namespace llvm;

/// NVVM has one intrinsic with a mode where LLVM has one for each mode. The modes are in order.
constexpr std::array kShuffles{
    Intrinsic::nvvm_shfl_sync_idx_i32p, Intrinsic::nvvm_shfl_sync_up_i32p,
    Intrinsic::nvvm_shfl_sync_down_i32p, Intrinsic::nvvm_shfl_sync_bfly_i32p};
constexpr std::array kVotes{Intrinsic::nvvm_vote_all_sync, Intrinsic::nvvm_vote_any_sync,
                            Intrinsic::nvvm_vote_uni_sync, Intrinsic::nvvm_vote_ballot_sync};
constexpr std::array kBarriers{Intrinsic::nvvm_membar_gl, Intrinsic::nvvm_membar_cta,
                               Intrinsic::nvvm_membar_sys};

/// Fits an intrinsic's result into the {i32, i1} that all modes return.
Value* as_result(IRBuilder<>& builder, Value* value, Type* type) {
  if (value->getType() == type) return value;
  return builder.CreateInsertValue(Constant::getNullValue(type), value,
                                   value->getType()->isIntegerTy(1) ? 1 : 0);
}

void make_definition(Function& function) {
  function.setName(("__" + function.getName()).str());
  function.setLinkage(GlobalValue::InternalLinkage);
  function.addFnAttr(Attribute::AlwaysInline);
}

/// The mode need not be a constant until the program is optimised, so the body is a switch.
void define_by_mode(Function& function, ArrayRef<Intrinsic::NVVMIntrinsics> modes,
                    std::optional<unsigned> mode_argument) {
  make_definition(function);
  SmallVector<Value*> arguments;
  for (Argument& argument : function.args()) {
    if (argument.getArgNo() != mode_argument) arguments.push_back(&argument);
  }
  const auto new_block = [&] { return BasicBlock::Create(function.getContext(), "", &function); };
  IRBuilder<> builder(new_block());
  BasicBlock* unknown = new_block();
  SwitchInst* choice = builder.CreateSwitch(
      mode_argument ? static_cast<Value*>(function.getArg(*mode_argument)) : builder.getInt32(0),
      unknown);
  builder.SetInsertPoint(unknown);
  builder.CreateIntrinsic(Intrinsic::trap, {});
  builder.CreateUnreachable();
  for (const auto& [mode, id] : enumerate(modes)) {
    builder.SetInsertPoint(new_block());
    choice->addCase(builder.getInt32(mode), builder.GetInsertBlock());
    Value* result = builder.CreateIntrinsic(id, arguments);
    builder.CreateRet(result->getType()->isVoidTy()
                          ? nullptr
                          : as_result(builder, result, function.getReturnType()));
  }
}

void define_intrinsic(Function& function) {
  const auto is = [&](StringRef name, unsigned arguments) {
    return function.getName() == name && function.arg_size() == arguments;
  };
  if (is("llvm.nvvm.shfl.sync.i32", 5)) return define_by_mode(function, kShuffles, 1);
  if (is("llvm.nvvm.vote.sync", 3)) return define_by_mode(function, kVotes, 1);
  if (is("llvm.nvvm.membar", 1)) return define_by_mode(function, kBarriers, 0);
  if (is("llvm.nvvm.match.all.sync.i32", 2))
    return define_by_mode(function, Intrinsic::nvvm_match_all_sync_i32p, {});
  if (is("llvm.nvvm.match.all.sync.i64", 2))
    return define_by_mode(function, Intrinsic::nvvm_match_all_sync_i64p, {});
  if (is("llvm.cuda.syncthreads", 0)) {
    make_definition(function);
    IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
    builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all, builder.getInt32(0));
    builder.CreateRetVoid();
    return;
  }
  // LLVM would make it a call to a function that nothing defines.
  throw Failure(NVVM_ERROR_INVALID_IR,
                ("anywarp does not provide the intrinsic " + function.getName()).str());
}

/// NVVM's atomics order nothing, and are for the device. LLVM's are for the system by default.
template <class Atomic>
void narrow_scope(Atomic& atomic) {
  if (atomic.getSyncScopeID() == SyncScope::System) {
    atomic.setSyncScopeID(atomic.getContext().getOrInsertSyncScopeID("device"));
  }
}

/// Numba clears a local array with one store, which LLVM would write out element by element.
void clear_in_a_loop(StoreInst& store) {
  constexpr std::uint64_t kMostUnrolledBytes = 256;
  const std::uint64_t bytes =
      store.getDataLayout().getTypeStoreSize(store.getValueOperand()->getType());
  if (!isa<ConstantAggregateZero>(store.getValueOperand()) || bytes <= kMostUnrolledBytes) return;
  IRBuilder<> builder(&store);
  builder.CreateMemSet(store.getPointerOperand(), builder.getInt8(0), bytes, store.getAlign(),
                       store.isVolatile());
  store.eraseFromParent();
}

void upgrade_instruction(Instruction& instruction) {
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
    narrow_scope(*update);
    update->setOrdering(AtomicOrdering::Monotonic);
  } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
    narrow_scope(*exchange);
  } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
    clear_in_a_loop(*store);
  } else if (auto* call = dyn_cast<CallInst>(&instruction);
             call != nullptr && call->getCalledFunction() == nullptr) {
    call->setConvergent();
  }
}

}  // namespace

void upgrade_dialect(Module& module) {
  for (Function& function : module) {
    if (function.isIntrinsic() && function.getIntrinsicID() == Intrinsic::not_intrinsic &&
        !function.use_empty()) {
      define_intrinsic(function);
    }
    // Any function may hold a barrier, until LLVM has proved otherwise.
    if (!function.isIntrinsic() && !function.getName().starts_with("__nv_")) {
      function.setConvergent();
    }
    for (Instruction& instruction : make_early_inc_range(instructions(function)))
      upgrade_instruction(instruction);
  }
}

}  // namespace anywarp::nvvm
