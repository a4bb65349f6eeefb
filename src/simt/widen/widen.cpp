#include "simt/widen/widen.h"

#include <numeric>

#include "abi/events.h"
#include "simt/ir/operations.h"
#include "simt/widen/matrices.h"
#include "simt/widen/remarks.h"
#include "support/internal_error.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

/// Tells a debugger which thread is running; see thread/debugging.h.
void widen_statement(Gang& gang, const CallInst& statement) {
  IRBuilder<>& builder = gang.builder();
  Value* context = builder.GetInsertBlock()->getParent()->getArg(0);
  builder.CreateStore(gang.index(),
                      builder.CreateConstGEP1_64(builder.getInt8Ty(), context,
                                                 offsetof(abi::BlockContext, running_thread)));
  builder.Insert(statement.clone());
}

Value* block_constant(Gang& gang, const Instruction& instruction) {
  if (const auto* call = dyn_cast<CallInst>(&instruction))
    return gang.base_address(call->getCalledOperand()->getName());
  const auto [base, offset] = Displaced::of_pointer(address_of(instruction));
  return gang.load_block_constant(instruction.getType(),
                                  cast<CallInst>(base)->getCalledOperand()->getName(), offset);
}

void widen_thread_index(Gang& gang, const CallInst& call) {
  IRBuilder<>& builder = gang.builder();
  Value* first = builder.CreateMul(gang.index(), builder.getInt32(gang.width()));
  if (gang.shape(&call).is_varying()) {
    LaneOffsets lanes(gang.width());
    std::iota(lanes.begin(), lanes.end(), 0);
    first = builder.CreateAdd(gang.splat(first), Gang::constants(first->getType(), lanes));
  }
  gang.define(&call, {first});
}

void call_wide_function(Gang& gang, const CallInst& call, Function& callee) {
  IRBuilder<>& builder = gang.builder();
  Parts arguments{builder.GetInsertBlock()->getParent()->getArg(0), gang.index(), gang.mask()};
  for (const Value* argument : call.args())
    append_range(arguments, gang.parts(argument, Shape::varying()));
  CallInst* result = builder.CreateCall(&callee, arguments);
  result->setCallingConv(callee.getCallingConv());
  if (!call.getType()->isVoidTy()) gang.define(&call, {result});
}

void widen_event(Gang& gang, const CallInst& event) {
  IRBuilder<>& builder = gang.builder();
  Module& module = *builder.GetInsertBlock()->getModule();
  Value* operands = gang.wide_scratch();
  for (const auto [position, operand] : enumerate(drop_begin(event.args()))) {
    gang.store(
        gang.vector(operand),
        builder.CreatePtrAdd(operands, builder.getInt64(position * sizeof(abi::LaneValues))));
  }
  const std::uint64_t index = cast<ConstantInt>(event.getArgOperand(0))->getZExtValue();
  Value* site = builder.CreatePtrAdd(module.getNamedGlobal(kSites),
                                     builder.getInt64(index * sizeof(abi::Site)));
  Type* pointer = builder.getPtrTy();
  Type* i32 = builder.getInt32Ty();
  Value* answer = builder.CreateCall(
      module.getOrInsertFunction(std::string(abi::kServicePrefix) + abi::kEventService, i32,
                                 pointer, i32, pointer, i32, pointer),
      {builder.GetInsertBlock()->getParent()->getArg(0), gang.index(), site, gang.mask(),
       operands});
  if (event.use_empty()) return;
  answer = builder.CreateBitCast(answer, FixedVectorType::get(builder.getInt1Ty(), abi::kWarpSize));
  gang.define_whole(&event, builder.CreateZExt(answer, FixedVectorType::get(i32, abi::kWarpSize)));
}

void widen_gang_service(Gang& gang, const CallInst& call, StringRef service) {
  IRBuilder<>& builder = gang.builder();
  Function& function = *builder.GetInsertBlock()->getParent();
  SmallVector<Value*> arguments{function.getArg(0), gang.index(),
                                builder.CreateZExt(gang.mask(), builder.getInt32Ty())};
  for (const Value* argument : call.args()) {
    arguments.push_back(argument->getType()->isIntegerTy(64)
                            ? LaneArray(gang, gang.vector(argument)).memory()
                            : gang.scalar(argument));
  }
  const auto types = to_vector(map_range(arguments, std::mem_fn(&Value::getType)));
  builder.CreateCall(function.getParent()->getOrInsertFunction(
                         (abi::kServicePrefix + service).str(),
                         FunctionType::get(builder.getVoidTy(), types, false)),
                     arguments);
}

void widen_call(Gang& gang, const CallInst& call) {
  if (is_call_to(call, abi::kThread)) {
    widen_thread_index(gang, call);
  } else if (is_call_to(call, abi::kActiveMask)) {
    gang.define_whole(&call, gang.mask());
  } else if (is_call_to(call, kWholeGang)) {
    widen_gate(gang, call);
  } else if (is_first_lane(call)) {
    widen_first_lane(gang, call);
  } else if (is_call_to(call, kStoreFields)) {
    widen_fields(gang, call);
  } else if (is_call_to(call, kEvent)) {
    widen_event(gang, call);
  } else if (is_call_to(call, kPrefetch)) {
    widen_prefetch(gang, call);
  } else if (is_call_to(call, abi::kRequireAligned)) {
    widen_alignment_test(gang, call);
  } else if (StringRef name = call.getCalledOperand()->getName();
             name.consume_front(abi::kGangServicePrefix)) {
    widen_gang_service(gang, call, name);
  } else if (barrier_op(call)) {  // the order of regions has done its work
    gang.define_whole(&call, gang.builder().getInt32(0));
  } else if (is_call_to(call, abi::kStatement)) {
    widen_statement(gang, call);
  } else if (is_matrix_step(call)) {
    widen_matrix_step(gang, call);
  } else if (warp_op(call)) {
    gang.define_whole(&call, compute_collective(gang, call));
  } else if (Function* callee = gang.callee(call.getCalledFunction())) {
    remark(gang, call, Form::kWideCall);
    call_wide_function(gang, call, *callee);
  } else if (!is_call_to(call, abi::kSleep)) {  // its loop yields instead
    widen_lane_by_lane(gang, call);
  }
}

}  // namespace

void widen(Gang& gang, const Instruction& instruction) {
  if (is_block_constant(instruction)) {
    gang.define_whole(&instruction, block_constant(gang, instruction));
  } else if (short_float_op(instruction)) {
    widen_short_float(gang, cast<CallInst>(instruction));
  } else if (is_pure(instruction)) {
    widen_arithmetic(gang, instruction);
  } else if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
    widen_load(gang, *load);
  } else if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
    widen_store(gang, *store);
  } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
    widen_atomic(gang, instruction);
  } else if (isa<ExtractValueInst>(instruction)) {
    gang.define(&instruction, gang.parts(instruction.getOperand(0)));
  } else if (isa<FenceInst>(instruction)) {
    gang.builder().Insert(instruction.clone());
  } else if (const auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
    widen_copy(gang, *copy);
  } else if (const auto* call = dyn_cast<CallInst>(&instruction)) {
    widen_call(gang, *call);
  } else {
    throw support::InternalError(std::string("thread IR holds a ") + instruction.getOpcodeName());
  }
}

void widen_lane_by_lane(Gang& gang, const Instruction& instruction) {
  remark(gang, instruction, Form::kLaneLoop);
  repeat_for_each_lane(gang, instruction);
}

void repeat_for_each_lane(Gang& gang, const Instruction& instruction) {
  IRBuilder<>& builder = gang.builder();
  SmallVector<std::pair<unsigned, LaneArray>, 4> inputs;
  for (const Use& operand : instruction.operands()) {
    if (!isa<Constant>(operand))
      inputs.emplace_back(operand.getOperandNo(), LaneArray::of(gang, operand));
  }
  std::optional<LaneArray> results;
  if (!instruction.use_empty()) results.emplace(gang, instruction.getType());
  gang.for_each_lane(gang.mask(), [&](Value* lane) {
    Instruction* copy = instruction.clone();
    for (auto& [position, input] : inputs) {
      copy->setOperand(position, builder.CreateBitOrPointerCast(
                                     input.get(lane), copy->getOperand(position)->getType()));
    }
    if (auto* call = dyn_cast<CallInst>(copy)) call->setTailCall(false);
    builder.Insert(copy);
    if (results)
      results->set(lane, builder.CreateBitOrPointerCast(copy, lane_type(copy->getType())));
  });
  if (results) gang.define_whole(&instruction, results->vector());
}

}  // namespace anywarp::simt
