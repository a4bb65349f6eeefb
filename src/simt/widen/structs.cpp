// The stores and copies of whole structs that thread/fields.cpp made. Where the structs of a gang
// lie side by side, they are vector accesses with the fields shuffled into place.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

#include "simt/ir/operations.h"
#include "simt/widen/addresses.h"
#include "simt/widen/records.h"
#include "simt/widen/remarks.h"
#include "simt/widen/widen.h"

namespace anywarp::simt {

using namespace llvm;
using namespace llvm::PatternMatch;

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
    if (can_blend_into_shared(gang, call, size)) {
      for (const auto [position, field] : enumerate(drop_begin(call.args())))
        blend_into_shared(gang, call, gang.vector(field), position * size);
      return nullptr;
    }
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
  if ((!spans || size == 8) && size >= 4 && affords_records(gang, size)) {
    Parts fields;
    for (const Value* field : drop_begin(call.args())) fields.push_back(gang.vector(field));
    store_records(gang, call, fields, lane_by_lane);
    return;
  }
  if (!spans) {
    remark(gang, call, Form::kLaneLoop);
    lane_by_lane();
    return;
  }

  remark(gang, call, gang.all_lanes() ? Form::kVector : Form::kVectorIfFull);
  const Parts bases = gang.parts(address, spans->shape);
  const auto interleaved = [&]() -> Value* {
    const unsigned length = gang.width() / spans->rows.size();
    const unsigned piece = std::min<unsigned>(length, gang.target().cpu.interleaved_bytes / size);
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
