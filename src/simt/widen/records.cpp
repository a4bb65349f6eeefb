#include "simt/widen/records.h"

#include <llvm/Analysis/VectorUtils.h>

#include "simt/widen/addresses.h"
#include "simt/widen/remarks.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

using PointerOfLane = function_ref<Value*(unsigned lane)>;

/// Moves the records of as many lanes as one register has for a field.
class Transposer {
 public:
  Transposer(Gang& gang, Memory memory, Type* type, unsigned count)
      : gang_(gang),
        builder_(gang.builder()),
        memory_(memory),
        type_(type),
        size_(type->getScalarSizeInBits() / 8),
        count_(count),
        padded_(PowerOf2Ceil(count)),
        lanes_(std::min(gang.width(), gang.target().cpu.lanes * 4 / size_)),
        part_lanes_(std::min(lanes_, kRecordBytes / size_)) {
    support::ensure(padded_ <= part_lanes_, "a record fits a part of a register");
  }

  [[nodiscard]] unsigned lanes() const { return lanes_; }

  Parts load(PointerOfLane pointer) {
    Parts registers;
    for (unsigned which = 0; which < padded_; ++which) {
      Parts parts;
      for (unsigned part = 0; part < lanes_; part += part_lanes_)
        parts.push_back(load_part(pointer, part + (which * records_in_part())));
      registers.push_back(gang_.concatenate(parts));
    }
    for (unsigned step = 1; step < padded_; step *= 2) {
      Parts sorted;
      for (const unsigned parity : {0, 1}) {
        for (unsigned pair = 0; pair < padded_; pair += 2)
          sorted.push_back(shuffle(registers[pair], registers[pair + 1],
                                   [&](unsigned place) { return (2 * place) + parity; }));
      }
      registers = sorted;
    }
    registers.truncate(count_);
    return registers;
  }

  void store(Parts registers, PointerOfLane pointer) {
    registers.resize(padded_, registers.back());
    for (unsigned step = 1; step < padded_; step *= 2) {
      Parts mixed;
      for (unsigned which = 0; which < padded_; ++which) {
        mixed.push_back(
            shuffle(registers[which / 2], registers[(which + padded_) / 2], [&](unsigned place) {
              return (place % 2 * part_lanes_) + (((which % 2 * part_lanes_) + place) / 2);
            }));
      }
      registers = mixed;
    }
    for (unsigned lane = 0; lane < lanes_; ++lane) {
      const unsigned in_part = lane % part_lanes_;
      const unsigned first = lane - in_part + (in_part % records_in_part() * padded_);
      Value* from = registers[in_part / records_in_part()];
      gang_.store(count_ == 1
                      ? builder_.CreateExtractElement(from, first)
                      : builder_.CreateShuffleVector(from, createSequentialMask(first, count_, 0)),
                  pointer(lane), memory_);
    }
  }

 private:
  [[nodiscard]] unsigned records_in_part() const { return part_lanes_ / padded_; }

  Value* load_part(PointerOfLane pointer, unsigned first_lane) {
    if (records_in_part() == 1) {
      Value* record = gang_.load(FixedVectorType::get(type_, count_), pointer(first_lane), memory_);
      return builder_.CreateShuffleVector(record,
                                          createSequentialMask(0, count_, padded_ - count_));
    }
    // CPUs insert floats of 4 and 8 bytes in one step, and integers in two.
    const unsigned bits = 8 * size_ * padded_;
    Type* whole = builder_.getIntNTy(bits);
    if (bits >= 32) whole = bits == 32 ? builder_.getFloatTy() : builder_.getDoubleTy();
    Value* part = PoisonValue::get(FixedVectorType::get(whole, records_in_part()));
    for (unsigned record = 0; record < records_in_part(); ++record)
      part = builder_.CreateInsertElement(
          part, gang_.load(whole, pointer(first_lane + record), memory_), record);
    return builder_.CreateBitCast(part, FixedVectorType::get(type_, part_lanes_));
  }

  /// `source` counts through one part of `left`, and then through the same part of `right`.
  Value* shuffle(Value* left, Value* right, function_ref<unsigned(unsigned place)> source) {
    SmallVector<int, abi::kWarpSize> mask;
    for (unsigned lane = 0; lane < lanes_; ++lane) {
      const unsigned from = source(lane % part_lanes_);
      mask.push_back(static_cast<int>((from / part_lanes_ * lanes_) + lane - (lane % part_lanes_) +
                                      (from % part_lanes_)));
    }
    return builder_.CreateShuffleVector(left, right, mask);
  }

  Gang& gang_;
  IRBuilder<>& builder_;
  Memory memory_;
  Type* type_;
  unsigned size_, count_, padded_, lanes_, part_lanes_;
};

/// Each lane's address, at a constant distance from its row's if it can be.
class LanePointers {
 public:
  /// Unless the gang `is_whole`, an idle lane gets the address of one that is on.
  LanePointers(Gang& gang, const Instruction& access, bool is_whole)
      : gang_(gang), shape_(gang.shape(address_of(access))) {
    if (is_whole && !shape_.is_varying() && !shape_.wrap) {
      bases_ = gang.parts(address_of(access));
      return;
    }
    scattered_ = ScatteredAddresses::of(gang, access);
    indices_.emplace(gang, scattered_.indices);
    if (is_whole) return;
    Value* safe = gang.splat(indices_->get(gang.first_lane(gang.mask())));
    indices_.emplace(
        gang, gang.builder().CreateSelect(gang.expand(gang.mask()), scattered_.indices, safe));
  }

  Value* at(unsigned lane) {
    IRBuilder<>& builder = gang_.builder();
    if (indices_) return scattered_.at(builder, indices_->get(builder.getInt64(lane)));
    Value* base =
        builder.CreateIntToPtr(bases_[lane * shape_.rows / gang_.width()], builder.getPtrTy());
    return builder.CreatePtrAdd(base, builder.getInt64(shape_.offset(lane)));
  }

 private:
  Gang& gang_;
  Shape shape_;
  Parts bases_;
  ScatteredAddresses scattered_;
  std::optional<LaneArray> indices_;
};

}  // namespace

bool affords_records(Gang& gang, std::uint64_t field_bytes) {
  return gang.target().is_tuned && field_bytes <= 8 && gang.width() >= 4 && gang.affords_records();
}

Parts load_records(Gang& gang, const Instruction& access, Type* type, unsigned count) {
  remark(gang, access, Form::kRecords);
  Transposer transposer(gang, memory_of(access), type, count);
  LanePointers pointers(gang, access, gang.all_lanes());
  SmallVector<Parts, 4> registers(count);
  for (unsigned first = 0; first < gang.width(); first += transposer.lanes()) {
    const Parts loaded = transposer.load([&](unsigned lane) { return pointers.at(first + lane); });
    for (const auto& [field, next] : zip_equal(registers, loaded)) field.push_back(next);
  }
  Parts fields;
  for (const Parts& field : registers) fields.push_back(gang.concatenate(field));
  return fields;
}

void store_records(Gang& gang, const Instruction& access, const Parts& fields,
                   function_ref<Value*()> partial) {
  remark(gang, access, Form::kRecords);
  IRBuilder<>& builder = gang.builder();
  Type* type = fields.front()->getType()->getScalarType();
  const unsigned size = type->getScalarSizeInBits() / 8;
  const auto whole = [&]() -> Value* {
    LanePointers pointers(gang, access, true);
    for (unsigned start = 0; start < fields.size(); start += kRecordBytes / size) {
      const ArrayRef<Value*> chunk =
          ArrayRef(fields).drop_front(start).take_front(kRecordBytes / size);
      Transposer transposer(gang, memory_of(access), type, chunk.size());
      for (unsigned first = 0; first < gang.width(); first += transposer.lanes()) {
        Parts registers;
        for (Value* field : chunk)
          registers.push_back(builder.CreateShuffleVector(
              field, createSequentialMask(first, transposer.lanes(), 0)));
        transposer.store(registers, [&](unsigned lane) {
          return builder.CreatePtrAdd(pointers.at(first + lane),
                                      builder.getInt64(std::uint64_t{start} * size));
        });
      }
    }
    return nullptr;
  };
  gang.either(gang.is_full(), Odds::kLikely, whole, partial);
}

}  // namespace anywarp::simt
