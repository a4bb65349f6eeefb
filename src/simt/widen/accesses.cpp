// Loads and stores: vector accesses where the address has a shape, and otherwise gathers and
// scatters.
#include <llvm/Analysis/VectorUtils.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "simt/ir/data_flow.h"
#include "simt/ir/operations.h"
#include "simt/widen/addresses.h"
#include "simt/widen/guess.h"
#include "simt/widen/lane_copy.h"
#include "simt/widen/records.h"
#include "simt/widen/remarks.h"
#include "simt/widen/widen.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

/// Only one worker ever sees a block's shared and local memory.
bool is_ordered(const Instruction& access) {
  const Memory memory = memory_of(access);
  return access.isAtomic() && (memory == Memory::kGlobal || memory == Memory::kGeneric);
}

/// A vector of predicates is packed, unlike an array of them.
bool fits_vectors(const Instruction& access) {
  return !is_ordered(access) && !getLoadStoreType(&access)->isIntegerTy(1);
}

bool copies_out_of_line(const Gang& gang, const Instruction& access) {
  return gang.target().is_quick && gang.width() > 1 && fits_vectors(access);
}

/// A load or store whose rows each touch a short span.
class SpanAccess {
 public:
  SpanAccess(Gang& gang, const Instruction& access, const Spans& spans)
      : SpanAccess(gang, access, spans, gang.parts(address_of(access), spans.shape),
                   access_size(access)) {}
  SpanAccess(Gang& gang, const Instruction& access, Spans spans, Parts address, std::uint64_t size)
      : gang_(gang),
        builder_(gang.builder()),
        access_(access),
        spans_(std::move(spans)),
        address_(std::move(address)),
        memory_(memory_of(access)),
        size_(size) {}

  Value* load(Type* type) {
    const bool overreads = ignores_mask() || all_of(spans_.rows, std::mem_fn(&Span::is_single));
    const bool masks = !overreads && can_mask();
    const auto fast = [&] {
      Parts rows;
      for (unsigned row = 0; row < spans_.rows.size(); ++row)
        rows.push_back(masks ? load_masked(type, row) : load_row(type, row, overreads));
      return gang_.concatenate(rows);
    };
    const auto slow = [&] {
      LaneArray lanes(gang_, type);
      copy_lanes(gang_, Direction::kLoad, spans_.shape, address_, size_, lanes);
      return lanes.vector();
    };
    return gang_.either(is_regular(!overreads && !masks), Odds::kLikely, fast, slow);
  }

  void store(Value* value) {
    const bool has_partial_form = ignores_mask() || can_mask();
    const auto whole = [&]() -> Value* {
      for (unsigned row = 0; row < spans_.rows.size(); ++row)
        store_row(in_memory_order(value, row), pointer(row, false));
      return nullptr;
    };
    const auto partial = [&]() -> Value* {
      for (unsigned row = 0; row < spans_.rows.size(); ++row) store_masked(value, row);
      return nullptr;
    };
    const auto fast = [&] {
      if (any_of(spans_.rows, std::mem_fn(&Span::has_gaps))) return partial();
      return has_partial_form ? gang_.either(gang_.is_full(), Odds::kUnknown, whole, partial)
                              : whole();
    };
    const auto slow = [&]() -> Value* {
      copy_lanes(gang_, Direction::kStore, spans_.shape, address_, size_, LaneArray(gang_, value));
      return nullptr;
    };
    gang_.either(is_regular(!has_partial_form), Odds::kLikely, fast, slow);
  }

 private:
  /// Around shared memory there is slack for the idle lanes of a row.
  [[nodiscard]] bool ignores_mask() const {
    return gang_.all_lanes() ||
           (memory_ == Memory::kShared && all_of(spans_.rows, [&](const Span& span) {
              return span.elements * size_ <= abi::kSharedSlack;
            }));
  }

  [[nodiscard]] bool can_mask() const {
    return gang_.target().cpu.can_mask(size_) &&
           all_of(spans_.rows, std::mem_fn(&Span::is_in_order));
  }

  /// No index wraps, and every lane is on if it has to be.
  Value* is_regular(bool needs_all_lanes) {
    remark(gang_, access_, needs_all_lanes ? Form::kVectorIfFull : Form::kVector);
    Value* unwrapped = stays_unwrapped(gang_, spans_.shape, address_);
    return needs_all_lanes ? builder_.CreateAnd(gang_.is_full(), unwrapped) : unwrapped;
  }

  Value* row_mask(unsigned row) { return gang_.row_mask(gang_.mask(), row, spans_.rows.size()); }

  /// A row with no lane on may have any address; `redirect` sends it somewhere harmless.
  Value* pointer(unsigned row, bool redirect) {
    Value* address = builder_.CreateAdd(address_[row], builder_.getInt64(spans_.rows[row].start));
    if (redirect && spans_.rows.size() > 1 && !gang_.all_lanes()) {
      address = builder_.CreateSelect(builder_.CreateIsNull(row_mask(row)),
                                      gang_.base_address(abi::kShared), address);
    }
    return builder_.CreateIntToPtr(address, builder_.getPtrTy());
  }

  Value* load_row(Type* type, unsigned row, bool redirect) {
    const Span& span = spans_.rows[row];
    Value* start = pointer(row, redirect);
    if (span.is_single())
      return builder_.CreateVectorSplat(span.element_of_lane.size(),
                                        gang_.load(type, start, memory_));
    if (!std::has_single_bit(span.elements)) return load_in_pieces(type, span, start);
    Value* elements = gang_.load(FixedVectorType::get(type, span.elements), start, memory_);
    return span.is_in_order() ? elements
                              : builder_.CreateShuffleVector(elements, span.element_of_lane);
  }

  /// LLVM would load the end of an uneven vector element by element. Here the last piece overlaps
  /// the one before it.
  Value* load_in_pieces(Type* type, const Span& span, Value* start) {
    const unsigned piece = std::bit_floor(span.elements);
    const unsigned second = span.elements - piece;
    Type* piece_type = FixedVectorType::get(type, piece);
    Value* front = gang_.load(piece_type, start, memory_);
    Value* back = gang_.load(
        piece_type, builder_.CreatePtrAdd(start, builder_.getInt64(second * size_)), memory_);
    SmallVector<int, abi::kWarpSize> places(span.element_of_lane);
    for (int& place : places) {
      if (std::cmp_greater_equal(place, piece)) place += static_cast<int>(piece - second);
    }
    return builder_.CreateShuffleVector(front, back, places);
  }

  Value* load_masked(Type* type, unsigned row) {
    Type* row_type = FixedVectorType::get(type, spans_.rows[row].elements);
    CallInst* access =
        builder_.CreateMaskedLoad(row_type, pointer(row, false), Align(1),
                                  gang_.expand(row_mask(row)), Constant::getNullValue(row_type));
    gang_.describe(*access, memory_);
    return access;
  }

  /// One row's lanes of a vector, ordered by their addresses, with zeros in the gaps.
  Value* in_memory_order(Value* vector, unsigned row) {
    const Span& span = spans_.rows[row];
    if (spans_.rows.size() == 1 && span.is_in_order()) return vector;
    SmallVector<int, abi::kWarpSize> lanes(span.elements, static_cast<int>(gang_.width()));
    for (const auto [lane, element] : enumerate(span.element_of_lane))
      lanes[element] = static_cast<int>((row * span.element_of_lane.size()) + lane);
    return builder_.CreateShuffleVector(vector, Constant::getNullValue(vector->getType()), lanes);
  }

  void store_row(Value* elements, Value* start) {
    const auto usual = [&]() -> Value* {
      gang_.store(elements, start, memory_);
      return nullptr;
    };
    const auto streaming = [&]() -> Value* {
      StoreInst* store = gang_.store(elements, start, memory_);
      store->setAlignment(Align(kCacheLine));
      store->setMetadata(LLVMContext::MD_nontemporal,
                         access_.getMetadata(LLVMContext::MD_nontemporal));
      return nullptr;
    };
    // Only whole lines gain by going past the cache; a part of one would be very slow.
    const bool may_stream = access_.hasMetadata(LLVMContext::MD_nontemporal) &&
                            elements->getType()->getPrimitiveSizeInBits() % (8 * kCacheLine) == 0;
    Value* is_aligned = builder_.getFalse();
    if (may_stream)
      is_aligned = builder_.CreateIsNull(builder_.CreateAnd(
          builder_.CreatePtrToInt(start, builder_.getInt64Ty()), kCacheLine - 1));
    gang_.either(is_aligned, Odds::kUnknown, streaming, usual);
  }

  void store_masked(Value* vector, unsigned row) {
    Value* elements = in_memory_order(vector, row);
    Value* mask = spans_.rows[row].is_in_order() ? gang_.expand(row_mask(row))
                                                 : in_memory_order(gang_.expand(gang_.mask()), row);
    if (ignores_mask()) {
      // Some CPUs take a dozen cycles over a masked store.
      Value* start = pointer(row, true);
      Value* old = gang_.load(elements->getType(), start, memory_);
      gang_.store(builder_.CreateSelect(mask, elements, old), start, memory_);
    } else {
      gang_.describe(*builder_.CreateMaskedStore(elements, pointer(row, false), Align(1), mask),
                     memory_);
    }
  }

  Gang& gang_;
  IRBuilder<>& builder_;
  const Instruction& access_;
  Spans spans_;
  Parts address_;
  Memory memory_;
  std::uint64_t size_;
};

Value* to_pointer(Gang& gang, Value* address) {
  return gang.builder().CreateIntToPtr(address, gang.builder().getPtrTy());
}

template <class Access>
Access* ordered_like(Access* copy, const Access& access) {
  if (is_ordered(access)) {
    copy->setAlignment(Align(access_size(access)));
    copy->setAtomic(access.getOrdering(), access.getSyncScopeID());
    copy->setVolatile(access.isVolatile());
  }
  return copy;
}

/// Whether LLVM may also put the load off until after a store. That is not so for ld.global.nc,
/// since programs do pass one array as both `const __restrict__` input and output.
bool reads_constant(const LoadInst& load) {
  if (space_of(load) != abi::kReadOnlySpace) return false;
  constexpr std::size_t kMaxSources = 32;
  const auto is_step = [](const Instruction& step) { return is_pure(step) || isa<PHINode>(step); };
  const auto is_base = [](const Instruction* source) {
    return is_call_to(*source, abi::kConstants) || is_call_to(*source, abi::kParameters) ||
           is_call_to(*source, abi::kContext);
  };
  return load.hasMetadata(abi::kInternal) ||
         any_of(sources_of(*load.getPointerOperand(), is_step, kMaxSources), is_base);
}

Value* load_one(Gang& gang, const LoadInst& load, Value* pointer) {
  LoadInst* copy = gang.load(lane_type(load.getType()), pointer, memory_of(load));
  if (reads_constant(load))
    copy->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(load.getContext(), {}));
  return ordered_like(copy, load);
}

void store_one(Gang& gang, const StoreInst& store, Value* value, Value* pointer) {
  ordered_like(gang.store(value, pointer, memory_of(store)), store);
}

/// The lanes of each row read one place, and the result is kept as a scalar for each.
Parts load_rows(Gang& gang, const LoadInst& load, unsigned rows) {
  IRBuilder<>& builder = gang.builder();
  const Value* address = load.getPointerOperand();
  remark(gang, load, rows == 1 ? Form::kOnce : Form::kOncePerRow);
  Parts values = gang.parts(address, gang.shape(address).refined(rows));
  for (const auto& [row, value] : enumerate(values)) {
    if (rows > 1) {
      value = builder.CreateSelect(builder.CreateIsNull(gang.row_mask(gang.mask(), row, rows)),
                                   gang.base_address(abi::kShared), value);
    }
    value = load_one(gang, load, to_pointer(gang, value));
  }
  return values;
}

/// The lanes of each row write one value to one place.
void store_rows(Gang& gang, const StoreInst& store, unsigned rows) {
  remark(gang, store, Form::kOncePerRow);
  const Value* value = store.getValueOperand();
  const Parts values = gang.parts(value, gang.shape(value).refined(rows));
  const Parts addresses = gang.parts(store.getPointerOperand());
  for (unsigned row = 0; row < rows; ++row) {
    gang.when(gang.builder().CreateIsNotNull(gang.row_mask(gang.mask(), row, rows)), Odds::kUnknown,
              [&] { store_one(gang, store, values[row], to_pointer(gang, addresses[row])); });
  }
}

Value* gather(Gang& gang, const LoadInst& load, const ScatteredAddresses& addresses) {
  IRBuilder<>& builder = gang.builder();
  // With constant distances or small elements, a load for each lane beats any gather.
  const bool can_gather = gang.target().cpu.can_gather(access_size(load));
  const bool has_shape = gang.all_lanes() && !gang.shape(address_of(load)).is_varying();
  const bool uses_records =
      fits_vectors(load) && (has_shape || !can_gather) && affords_records(gang, access_size(load));
  if (!uses_records && (gang.width() == 1 || is_ordered(load) || !can_gather)) {
    LaneArray values(gang, load.getType());
    if (copies_out_of_line(gang, load)) {
      copy_scattered_lanes(gang, Direction::kLoad, addresses, access_size(load), values);
      return values.vector();
    }
    for_each_address(gang, load, addresses, [&](Value* lane, Value* pointer) {
      values.set(lane, load_one(gang, load, pointer));
    });
    return values.vector();
  }
  const auto many = [&]() -> Value* {
    if (uses_records) return load_records(gang, load, lane_type(load.getType()), 1).front();
    remark(gang, load, Form::kGather);
    Type* type = gang.vector_type(load.getType());
    CallInst* access =
        builder.CreateMaskedGather(type, addresses.at(builder, addresses.indices), Align(1),
                                   gang.expand(gang.mask()), Constant::getNullValue(type));
    gang.describe(*access, memory_of(load));
    return access;
  };
  const auto few = [&] {
    LaneArray indices(gang, addresses.indices);
    LaneArray values(gang, load.getType());
    gang.for_each_lane(gang.mask(), [&](Value* lane) {
      values.set(lane, load_one(gang, load, addresses.at(builder, indices.get(lane))));
    });
    return values.vector();
  };
  if (gang.all_lanes() || gang.target().is_quick || !gang.affords_fast_path()) return many();
  // A gather instruction takes as long for an idle lane as for a busy one.
  Value* busy = builder.CreateUnaryIntrinsic(Intrinsic::ctpop, gang.mask());
  return gang.either(
      builder.CreateICmpUGT(busy, ConstantInt::get(busy->getType(), gang.width() / 2)),
      Odds::kUnknown, many, few);
}

std::optional<Spans> spans_of_load(Gang& gang, const LoadInst& load) {
  const auto find = [&](function_ref<bool(const Span&)> accept) {
    return Spans::of(gang.shape(load.getPointerOperand()), access_size(load), gang.width(), accept);
  };
  const bool may_need_masks = !gang.all_lanes() && memory_of(load) != Memory::kShared;
  if (auto spans = find([&](const Span& span) {
        return may_need_masks ? span.is_single() || span.is_in_order() : !span.has_gaps;
      }))
    return spans;
  return find([](const Span&) { return true; });
}

/// Makes the access by `regular` if its lanes turn out to be `stride` apart, else by `otherwise`.
Value* try_stride(Gang& gang, const Instruction& access, const ScatteredAddresses& addresses,
                  std::uint64_t stride, function_ref<Value*(SpanAccess)> regular,
                  function_ref<Value*()> otherwise) {
  const auto guess =
      fits_vectors(access) && may_be_regular(gang, access) && gang.affords_fast_path()
          ? Guess::of(gang, addresses, access_size(access), stride)
          : std::nullopt;
  if (!guess) return otherwise();
  return gang.either(
      guess->holds, Odds::kUnknown,
      [&] { return regular({gang, access, guess->spans, guess->address, access_size(access)}); },
      otherwise);
}

Value* load_scattered(Gang& gang, const LoadInst& load) {
  const auto addresses = ScatteredAddresses::of(gang, load);
  const auto regular = [&](SpanAccess access) { return access.load(lane_type(load.getType())); };
  return try_stride(gang, load, addresses, access_size(load), regular, [&] {
    return try_stride(gang, load, addresses, 0, regular,
                      [&] { return gather(gang, load, addresses); });
  });
}

void store_scattered(Gang& gang, const StoreInst& store) {
  const auto addresses = ScatteredAddresses::of(gang, store);
  const auto regular = [&](SpanAccess access) -> Value* {
    access.store(gang.vector(store.getValueOperand()));
    return nullptr;
  };
  const auto lane_by_lane = [&]() -> Value* {
    if (copies_out_of_line(gang, store)) {
      copy_scattered_lanes(gang, Direction::kStore, addresses, access_size(store),
                           LaneArray(gang, gang.vector(store.getValueOperand())));
      return nullptr;
    }
    LaneArray values = LaneArray::of(gang, store.getValueOperand());
    for_each_address(gang, store, addresses, [&](Value* lane, Value* pointer) {
      store_one(gang, store, values.get(lane), pointer);
    });
    return nullptr;
  };
  if (fits_vectors(store) && !gang.shape(address_of(store)).is_varying() &&
      affords_records(gang, access_size(store))) {
    store_records(gang, store, {gang.vector(store.getValueOperand())}, lane_by_lane);
  } else {
    try_stride(gang, store, addresses, access_size(store), regular, lane_by_lane);
  }
}

std::optional<Spans> spans_to_blend(Gang& gang, const Instruction& access, std::uint64_t size) {
  const Shape shape = gang.shape(address_of(access));
  if (memory_of(access) != Memory::kShared || shape.wrap || size < 2 || size > 8)
    return std::nullopt;
  return Spans::of(shape, size, gang.width(), [&](const Span& span) {
    const SmallDenseSet<int, abi::kWarpSize> different(span.element_of_lane.begin(),
                                                       span.element_of_lane.end());
    // With all lanes on, sparser ones are sooner stored one by one.
    return different.size() == span.element_of_lane.size() &&
           (!gang.all_lanes() || span.elements <= 2 * different.size());
  });
}

/// Defines `first` and the loads of its neighbours that follow it, if records suit them.
bool load_as_records(Gang& gang, const LoadInst& first) {
  const std::uint64_t size = access_size(first);
  const Displaced start = Displaced::of_pointer(first.getPointerOperand());
  if (start.base == nullptr || size < 4 || !fits_vectors(first)) return false;
  SmallVector<std::pair<const LoadInst*, unsigned>, 4> fields{{&first, 0}};
  for (const Instruction* next = first.getNextNode(); next != nullptr; next = next->getNextNode()) {
    if (is_pure(*next) || is_call_to(*next, abi::kRequireAligned)) continue;
    const auto* load = dyn_cast<LoadInst>(next);
    if (load == nullptr || !fits_vectors(*load) || access_size(*load) != size ||
        space_of(*load) != space_of(first) || !gang.shape(load).is_varying())
      break;
    const auto [base, offset] = Displaced::of_pointer(load->getPointerOperand());
    const auto distance = static_cast<std::uint64_t>(offset) - start.offset;
    if (base != start.base || distance % size != 0 || distance >= kRecordBytes ||
        distance / size <= fields.back().second)
      break;
    fields.emplace_back(load, distance / size);
  }
  const auto is_dense = [](const Span& span) { return !span.has_gaps; };
  // An index that was clamped or divided is likely to be contiguous when it runs.
  if (fields.size() == 1 ||
      Spans::of(gang.shape(first.getPointerOperand()), size, gang.width(), is_dense) ||
      (may_be_regular(gang, first) && ScatteredAddresses::of(gang, first).scale == size) ||
      !affords_records(gang, size))
    return false;
  const Parts loaded =
      load_records(gang, first, lane_type(first.getType()), fields.back().second + 1);
  for (const auto [load, position] : fields)
    gang.define_whole(
        load, gang.builder().CreateBitCast(loaded[position], gang.vector_type(load->getType())));
  return true;
}

}  // namespace

void widen_load(Gang& gang, const LoadInst& load) {
  const Value* address = load.getPointerOperand();
  if (gang.is_defined_here(&load)) return;  // with an earlier field of its record
  if (const Shape shape = gang.shape(&load); !shape.is_varying()) {
    gang.define(&load, load_rows(gang, load, shape.rows));
  } else if (gang.shape(address).is_uniform()) {
    remark(gang, load, Form::kOnce);
    gang.define_whole(&load, load_one(gang, load, to_pointer(gang, gang.scalar(address))));
  } else if (gang.target().is_tuned && load_as_records(gang, load)) {
    return;
  } else if (auto spans = fits_vectors(load) ? spans_of_load(gang, load) : std::nullopt) {
    gang.define_whole(&load, SpanAccess(gang, load, *spans).load(lane_type(load.getType())));
  } else {
    gang.define_whole(&load, load_scattered(gang, load));
  }
}

void widen_store(Gang& gang, const StoreInst& store) {
  const Value* address = store.getPointerOperand();
  const Value* value = store.getValueOperand();
  const Shape shape = gang.shape(address);
  if (shape.is_uniform()) {
    remark(gang, store, Form::kOnce);
    // Any one lane may win.
    Value* one =
        gang.shape(value).is_uniform()
            ? gang.scalar(value)
            : gang.builder().CreateExtractElement(gang.vector(value), gang.first_lane(gang.mask()));
    store_one(gang, store, one, to_pointer(gang, gang.scalar(address)));
    return;
  }
  if (shape.is_flat() && gang.shape(value).is_flat() && gang.shape(value).rows <= shape.rows) {
    store_rows(gang, store, shape.rows);
    return;
  }
  if (fits_vectors(store)) {
    if (auto spans = Spans::of(shape, access_size(store), gang.width(),
                               std::mem_fn(&Span::is_permutation))) {
      SpanAccess(gang, store, *spans).store(gang.vector(value));
      return;
    }
  }
  if (fits_vectors(store) && can_blend_into_shared(gang, store, access_size(store))) {
    blend_into_shared(gang, store, gang.vector(value), 0);
  } else {
    store_scattered(gang, store);
  }
}

bool can_blend_into_shared(Gang& gang, const Instruction& access, std::uint64_t size) {
  return spans_to_blend(gang, access, size).has_value();
}

void blend_into_shared(Gang& gang, const Instruction& access, Value* vector, std::uint64_t offset) {
  const std::uint64_t size = vector->getType()->getScalarSizeInBits() / 8;
  std::optional<Spans> spans = spans_to_blend(gang, access, size);
  if (!spans) throw support::InternalError("a store is blended that cannot be");
  Parts address = gang.parts(address_of(access), spans->shape);
  for (Value*& base : address)
    base = gang.builder().CreateAdd(base, gang.builder().getInt64(offset));
  SpanAccess(gang, access, *std::move(spans), std::move(address), size).store(vector);
}

}  // namespace anywarp::simt
