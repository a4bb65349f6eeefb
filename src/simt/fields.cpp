// A thread that writes a float4 or a small struct makes one store for each field. Alone, each is a
// scatter; together, a gang's stores are one block of memory.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

#include "simt/addresses.h"
#include "simt/operations.h"
#include "simt/passes.h"
#include "simt/remarks.h"
#include "simt/widen.h"

namespace anywarp::simt {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr std::size_t kMaxFields = 4;

struct Field {
  StoreInst* store = nullptr;
  Value* base = nullptr;
  std::int64_t offset = 0;
};

std::optional<Field> as_field(Instruction& instruction) {
  Field field{.store = dyn_cast<StoreInst>(&instruction)};
  if (field.store == nullptr || !field.store->isSimple() ||
      memory_of(instruction) == Memory::kLocal ||
      !match(field.store->getPointerOperand(), m_IntToPtr(m_Value(field.base))))
    return std::nullopt;
  const Type* type = field.store->getValueOperand()->getType();
  if (type->getScalarSizeInBits() < 8 || type->getScalarSizeInBits() > 64) return std::nullopt;
  Value* inner = nullptr;
  if (const APInt* offset = nullptr; match(field.base, m_Add(m_Value(inner), m_APInt(offset))))
    return Field{field.store, inner, offset->getSExtValue()};
  return field;
}

/// `run` is in program order, with no other access in between.
void group(SmallVector<Field, kMaxFields> run) {
  if (run.size() < 2) return;
  IRBuilder<> builder(run.back().store);
  const std::uint64_t size = access_size(*run.front().store);
  sort(run, [](const Field& left, const Field& right) { return left.offset < right.offset; });
  for (const auto [position, field] : enumerate(run)) {
    if (field.offset != run.front().offset + static_cast<std::int64_t>(position * size)) return;
  }
  Value* address = builder.CreateAdd(run.front().base, builder.getInt64(run.front().offset));
  SmallVector<Value*> arguments{
      builder.CreateIntToPtr(address, run.front().store->getPointerOperandType())};
  for (const Field& field : run) {
    arguments.push_back(
        builder.CreateBitCast(field.store->getValueOperand(), builder.getIntNTy(8 * size)));
  }
  Module& module = *builder.GetInsertBlock()->getModule();
  builder.CreateCall(
      module.getOrInsertFunction(kStoreFields, FunctionType::get(builder.getVoidTy(), true)),
      arguments);
  for (const Field& field : run) field.store->eraseFromParent();
}

}  // namespace

void group_fields(Function& function) {
  for (BasicBlock& block : function) {
    SmallVector<Field, kMaxFields> run;
    for (Instruction& instruction : make_early_inc_range(block)) {
      if (!instruction.mayReadOrWriteMemory() && !instruction.isTerminator()) continue;
      const std::optional<Field> field = as_field(instruction);
      const bool continues = field && !run.empty() && run.size() < kMaxFields &&
                             field->base == run.front().base &&
                             space_of(instruction) == space_of(*run.front().store) &&
                             access_size(instruction) == access_size(*run.front().store);
      if (!continues) group(std::exchange(run, {}));
      if (field) run.push_back(*field);
    }
  }
}

void widen_fields(Gang& gang, const CallInst& call) {
  IRBuilder<>& builder = gang.builder();
  const Memory memory = memory_of(call);
  const std::uint64_t size = call.getArgOperand(1)->getType()->getScalarSizeInBits() / 8;
  const unsigned count = call.arg_size() - 1;
  const auto lane_by_lane = [&]() -> Value* {
    SmallVector<LaneArray, kMaxFields> fields;
    for (const Value* field : drop_begin(call.args())) fields.push_back(LaneArray::of(gang, field));
    const auto addresses = ScatteredAddresses::of(gang, call);
    LaneArray indices(gang, addresses.indices);
    gang.for_each_lane(gang.mask(), [&](Value* lane) {
      Value* pointer = addresses.at(builder, indices.get(lane));
      for (const auto& [position, field] : enumerate(fields))
        gang.store(field.get(lane),
                   builder.CreatePtrAdd(pointer, builder.getInt64(position * size)), memory);
    });
    return nullptr;
  };
  const Value* address = address_of(call);
  const auto spans =
      Spans::of(gang.shape(address), size * count, gang.width(), std::mem_fn(&Span::is_in_order));
  if (!spans) {
    remark(gang, call, Form::kLaneLoop);
    lane_by_lane();
    return;
  }

  remark(gang, call, gang.all_lanes() ? Form::kVector : Form::kVectorIfFull);
  const Parts bases = gang.parts(address, spans->shape);
  const auto interleaved = [&]() -> Value* {
    // In pieces that are a register of each field, as LLVM does badly on longer ones.
    const unsigned length = gang.width() / spans->rows.size();
    const unsigned piece = std::min<unsigned>(length, 32 / size);
    for (unsigned first = 0; first < gang.width(); first += piece) {
      Parts fields;
      for (const Value* field : drop_begin(call.args()))
        fields.push_back(
            builder.CreateShuffleVector(gang.vector(field), createSequentialMask(first, piece, 0)));
      Value* start =
          builder.CreateAdd(bases[first / length], builder.getInt64(first % length * size * count));
      gang.store(
          builder.CreateShuffleVector(gang.concatenate(fields), createInterleaveMask(piece, count)),
          builder.CreateIntToPtr(start, builder.getPtrTy()), memory);
    }
    return nullptr;
  };
  gang.either(builder.CreateAnd(stays_unwrapped(gang, spans->shape, bases), gang.is_full()),
              Odds::kLikely, interleaved, lane_by_lane);
}

}  // namespace anywarp::simt
