// A thread that writes a float4 or a small struct makes one store for each field. Alone, each is a
// scatter; together, a gang's stores are one block of memory. Fields that only pass from
// one place to another need not be taken apart at all.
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
constexpr unsigned kCopyBytes = 16;

struct Field {
  StoreInst* store = nullptr;
  Value* base = nullptr;
  std::int64_t offset = 0;
};

std::pair<Value*, std::int64_t> split_offset(Value* address) {
  Value* base = nullptr;
  const APInt* offset = nullptr;
  if (!match(address, m_Add(m_Value(base), m_APInt(offset)))) return {address, 0};
  return {base, offset->getSExtValue()};
}

std::optional<Field> as_field(Instruction& instruction) {
  Field field{.store = dyn_cast<StoreInst>(&instruction)};
  if (field.store == nullptr || !field.store->isSimple() ||
      memory_of(instruction) == Memory::kLocal ||
      !match(field.store->getPointerOperand(), m_IntToPtr(m_Value(field.base))))
    return std::nullopt;
  const Type* type = field.store->getValueOperand()->getType();
  if (type->getScalarSizeInBits() < 8 || type->getScalarSizeInBits() > 64) return std::nullopt;
  std::tie(field.base, field.offset) = split_offset(field.base);
  return field;
}

/// Where the values of a sorted run come from, if they were loaded side by side only to be stored,
/// and nothing has been written since.
Value* source_of(ArrayRef<Field> run, std::uint64_t size) {
  Value* common_base = nullptr;
  std::int64_t start = 0;
  for (const auto [position, field] : enumerate(run)) {
    auto* load = dyn_cast<LoadInst>(field.store->getValueOperand());
    Value* address = nullptr;
    if (load == nullptr || !load->isSimple() || !load->hasOneUse() ||
        load->getParent() != field.store->getParent() || memory_of(*load) == Memory::kLocal ||
        is_block_constant(*load) || !match(load->getPointerOperand(), m_IntToPtr(m_Value(address))))
      return nullptr;
    const auto [base, offset] = split_offset(address);
    if (position == 0) std::tie(common_base, start) = std::pair(base, offset);
    if (base != common_base || offset != start + static_cast<std::int64_t>(position * size))
      return nullptr;
    const Instruction* next = load;
    while (!next->mayWriteToMemory() || is_call_to(*next, kPrefetch)) next = next->getNextNode();
    if (!is_contained(map_range(run, std::mem_fn(&Field::store)), next)) return nullptr;
  }
  return cast<LoadInst>(run.front().store->getValueOperand())->getPointerOperand();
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
  if (Value* source = size * run.size() == kCopyBytes ? source_of(run, size) : nullptr) {
    builder.CreateMemMove(arguments.front(), Align(1), source, Align(1), kCopyBytes);
    for (const Field& field : run) {
      auto* load = cast<LoadInst>(field.store->getValueOperand());
      field.store->eraseFromParent();
      load->eraseFromParent();
    }
    return;
  }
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

void widen_copy(Gang& gang, const MemTransferInst& copy) {
  const auto spans_of = [&](const Value* address) {
    return Spans::of(gang.shape(address), kCopyBytes, gang.width(),
                     std::mem_fn(&Span::is_in_order));
  };
  const auto to = spans_of(copy.getRawDest());
  const auto from = spans_of(copy.getRawSource());
  if (!to || !from || !match(copy.getLength(), m_SpecificInt(kCopyBytes)))
    return widen_lane_by_lane(gang, copy);

  IRBuilder<>& builder = gang.builder();
  const Parts to_bases = gang.parts(copy.getRawDest(), to->shape);
  const Parts from_bases = gang.parts(copy.getRawSource(), from->shape);
  const auto in_blocks = [&]() -> Value* {
    const auto pointer = [&](const Spans& spans, const Parts& bases, std::uint64_t lane) {
      const std::uint64_t length = gang.width() / spans.rows.size();
      return builder.CreateIntToPtr(
          builder.CreateAdd(bases[lane / length], builder.getInt64(lane % length * kCopyBytes)),
          builder.getPtrTy());
    };
    const unsigned step = gang.width() > std::max(to->rows.size(), from->rows.size()) ? 2 : 1;
    Type* type = FixedVectorType::get(builder.getInt32Ty(), step * kCopyBytes / 4);
    for (unsigned lane = 0; lane < gang.width(); lane += step) {
      gang.store(gang.load(type, pointer(*from, from_bases, lane), Memory::kGeneric),
                 pointer(*to, to_bases, lane), Memory::kGeneric);
    }
    return nullptr;
  };
  const auto lane_by_lane = [&]() -> Value* {
    repeat_for_each_lane(gang, copy);
    return nullptr;
  };
  Value* is_regular = builder.CreateAnd(stays_unwrapped(gang, to->shape, to_bases),
                                        stays_unwrapped(gang, from->shape, from_bases));
  gang.either(builder.CreateAnd(is_regular, gang.is_full()), Odds::kLikely, in_blocks,
              lane_by_lane);
  remark(gang, copy, gang.all_lanes() ? Form::kVector : Form::kVectorIfFull);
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
