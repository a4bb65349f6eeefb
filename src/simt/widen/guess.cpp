#include "simt/widen/guess.h"

#include <numeric>

#include "simt/ir/data_flow.h"
#include "simt/ir/operations.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

unsigned rows_of_block(const Target& target) {
  if (target.block.threads() == target.block.x) return 1;
  const unsigned rows = target.width / std::gcd(target.block.x, target.width);
  return rows <= max_rows(target.width) ? rows : 1;
}

}  // namespace

bool may_be_regular(const Gang& gang, const Instruction& access) {
  constexpr std::size_t kMaxSources = 48;
  if (!gang.target().analyses || gang.width() < 8 || !gang.shape(address_of(access)).is_varying() ||
      memory_of(access) == Memory::kLocal)
    return false;
  const auto is_index = [&](const Instruction& value) {
    return gang.shape(&value).is_varying() && !value.getType()->isIntegerTy(1);
  };
  const auto is_computed_index = [&](const Instruction& value) {
    return is_index(value) && (is_pure(value) || isa<PHINode>(value));
  };
  const auto is_loaded_by_lane = [&](const Instruction* value) {
    return isa<LoadInst>(value) && is_index(*value) && !gang.shape(address_of(*value)).is_flat();
  };
  return none_of(sources_of(*address_of(access), is_computed_index, kMaxSources),
                 is_loaded_by_lane);
}

std::optional<Guess> Guess::of(Gang& gang, const ScatteredAddresses& addresses, std::uint64_t size,
                               std::uint64_t stride) {
  if (stride % addresses.scale != 0) return std::nullopt;
  const unsigned rows = rows_of_block(gang.target());
  const unsigned length = gang.width() / rows;
  LaneOffsets bytes;
  LaneOffsets steps;
  for (unsigned lane = 0; lane < gang.width(); ++lane) {
    bytes.push_back(static_cast<std::int64_t>(lane % length * stride));
    steps.push_back(static_cast<std::int64_t>(lane % length * (stride / addresses.scale)));
  }
  Shape shape = Shape::uniform(64);
  shape.rows = rows;
  shape.set_offsets(bytes);
  auto spans = Spans::of(shape, size, gang.width(), [](const Span&) { return true; });
  if (!spans) return std::nullopt;

  // Each lane says where its row would start, and the first lane that is on is believed.
  IRBuilder<>& builder = gang.builder();
  auto* type = cast<IntegerType>(addresses.indices->getType()->getScalarType());
  Value* starts = builder.CreateSub(addresses.indices, Gang::constants(type, steps));
  std::optional<LaneArray> table;
  if (!gang.all_lanes()) table.emplace(gang, starts);
  Guess guess{.holds = builder.getTrue(), .spans = *std::move(spans)};
  Parts believed;
  for (unsigned row = 0; row < rows; ++row) {
    const unsigned first = row * length;
    Value* start = nullptr;
    if (table) {
      Value* mask =
          builder.CreateOr(gang.row_mask(gang.mask(), row, rows), std::uint64_t{1} << (length - 1));
      start = table->get(builder.CreateAdd(gang.first_lane(mask), builder.getInt64(first)));
    } else {
      start = builder.CreateExtractElement(starts, first);
    }
    believed.push_back(builder.CreateVectorSplat(length, start));
    guess.address.push_back(
        builder.CreatePtrToInt(addresses.at(builder, start), builder.getInt64Ty()));
    Value* last_start =
        builder.getInt(APInt::getSignedMaxValue(type->getBitWidth()) - steps.back());
    guess.holds = builder.CreateAnd(builder.CreateICmpSLE(start, last_start), guess.holds);
  }
  Value* dissent = gang.compress(builder.CreateICmpNE(starts, gang.concatenate(believed)));
  guess.holds =
      builder.CreateAnd(builder.CreateIsNull(builder.CreateAnd(dissent, gang.mask())), guess.holds);
  return guess;
}

}  // namespace anywarp::simt
