// A thread that walks its own row, or reads a struct field by field, touches neighbouring memory
// with other work in between. For a gang, each of those accesses alone is a gather or a scatter.
// Side by side they are one access of 16 bytes for each lane (see widen/records.h).
//
// So within a basic block, loads move up to the first of their neighbours, and stores move down to
// the last, past whatever cannot touch the same bytes. Neighbouring small loads become one word.
#include "simt/ir/operations.h"
#include "simt/plan/plan.h"
#include "simt/tune/overlap.h"
#include "simt/tune/passes.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

/// Of the accesses that are looked at for one record, which keeps the time linear.
constexpr std::size_t kMaxDistance = 96;
constexpr std::int64_t kWordBytes = 4;

struct Member {
  Instruction* access;
  Displaced address;
  std::int64_t size;

  static Member of(Instruction& access) {
    return {&access, Displaced::of_pointer(address_of(access)),
            static_cast<std::int64_t>(access_size(access))};
  }
  [[nodiscard]] std::int64_t end() const { return address.offset + size; }
};

using Record = SmallVector<Member, 4>;

bool is_plain_access(const Instruction& access) {
  return isa<LoadInst, StoreInst>(access) && !access.isAtomic() && !access.isVolatile() &&
         !getLoadStoreType(&access)->isIntegerTy(1) && !is_block_constant(access);
}

/// What the search for records knows.
struct Search {
  Ranges& ranges;
  const abi::LaunchFacts& facts;
  DenseSet<const Value*> taken{};  ///< the accesses that are in a record already

  [[nodiscard]] bool may_swap(const Instruction& left, const Instruction& right) const {
    return (isa<LoadInst>(left) && isa<LoadInst>(right)) || space_of(left) == abi::kReadOnlySpace ||
           space_of(right) == abi::kReadOnlySpace || !may_overlap(left, right, ranges, facts);
  }
};

/// Accesses like `anchor` that could stand beside it, by offset. It is among them.
Record find_neighbours(const Member& anchor, std::int64_t bytes, const Search& search) {
  const bool looks_ahead = isa<LoadInst>(anchor.access);
  const auto step = [&](Instruction* at) {
    return looks_ahead ? at->getNextNode() : at->getPrevNode();
  };
  Record found{anchor};
  SmallVector<Member> passed;
  for (Instruction* at = step(anchor.access); at != nullptr && passed.size() < kMaxDistance;
       at = step(at)) {
    if (!at->mayReadOrWriteMemory() || is_block_constant(*at) || is_call_to(*at, kPrefetch))
      continue;
    if (!is_plain_access(*at)) break;
    const Member next = Member::of(*at);
    const auto has_offset = [&](const Member& other) {
      return other.address.offset == next.address.offset;
    };
    if (at->getOpcode() == anchor.access->getOpcode() && !search.taken.contains(at) &&
        next.address.base == anchor.address.base && next.size == anchor.size &&
        space_of(*at) == space_of(*anchor.access) &&
        std::abs(next.address.offset - anchor.address.offset) < bytes &&
        (next.address.offset - anchor.address.offset) % next.size == 0 &&
        none_of(found, has_offset) &&
        all_of(passed, [&](const Member& other) { return search.may_swap(*at, *other.access); }))
      found.push_back(next);
    passed.push_back(next);
  }
  sort(found, [](const Member& left, const Member& right) {
    return left.address.offset < right.address.offset;
  });
  return found;
}

/// The most neighbours that lie within `bytes` and include `anchor`.
Record find_record(const Member& anchor, std::int64_t bytes, bool allows_gaps,
                   const Search& search) {
  const Record neighbours = find_neighbours(anchor, bytes, search);
  Record best;
  for (const auto [position, first] : enumerate(neighbours)) {
    if (first.address.offset > anchor.address.offset) break;
    Record record;
    for (const Member& next : drop_begin(neighbours, position)) {
      if (next.end() - first.address.offset > bytes ||
          (!allows_gaps && !record.empty() && next.address.offset != record.back().end()))
        break;
      record.push_back(next);
    }
    if (record.back().end() >= anchor.end() && record.size() > best.size()) best = record;
  }
  return best;
}

Value* pointer_to(IRBuilderBase& builder, const Member& member) {
  const auto [base, offset] = member.address;
  return builder.CreateIntToPtr(
      offset == 0 ? base : builder.CreateAdd(base, builder.getInt64(offset)),
      address_of(*member.access)->getType());
}

void move_together(const Record& record, Instruction& anchor) {
  IRBuilder<> builder(anchor.getNextNode());
  builder.SetCurrentDebugLocation(anchor.getDebugLoc());
  for (const Member& member : record) {
    member.access->setOperand(isa<LoadInst>(anchor) ? 0 : 1, pointer_to(builder, member));
    member.access->moveBefore(builder.GetInsertPoint());
  }
}

/// Gives the word, which has taken the place of the record's loads.
LoadInst* load_as_word(const Record& record, Instruction& anchor) {
  IRBuilder<> builder(&anchor);
  LoadInst* word = builder.CreateAlignedLoad(builder.getInt32Ty(),
                                             pointer_to(builder, record.front()), Align(1));
  for (const auto& [load, address, size] : record) {
    Value* bits = builder.CreateLShr(word, 8 * (address.offset - record.front().address.offset));
    load->replaceAllUsesWith(builder.CreateBitCast(
        builder.CreateTrunc(bits, builder.getIntNTy(8 * size)), load->getType()));
  }
  return word;
}

/// Whether each lane has some room to itself, as it does not in `a[i]` and `a[i + 1]`.
bool are_lanes_apart(const Shape& address, std::int64_t size) {
  if (address.is_varying()) return true;
  if (address.offsets.empty()) return false;
  const auto* other = find_if(address.offsets, [](std::int64_t offset) { return offset != 0; });
  return std::abs(*other) > size;
}

void assemble_in(BasicBlock& block, const Plan& plan, Search search) {
  SmallVector<Instruction*> loads;
  SmallVector<Instruction*> stores;
  for (Instruction& access : block) {
    if (is_plain_access(access) && Member::of(access).address.base != nullptr &&
        are_lanes_apart(plan.shape(address_of(access)), Member::of(access).size))
      (isa<LoadInst>(access) ? loads : stores).push_back(&access);
  }
  auto& taken = search.taken;
  SmallVector<Instruction*> replaced;
  for (Instruction*& load : loads) {
    if (taken.contains(load) || Member::of(*load).size >= kWordBytes) continue;
    const Record record = find_record(Member::of(*load), kWordBytes, true, search);
    if (record.back().end() - record.front().address.offset != kWordBytes) continue;
    load = load_as_word(record, *load);
    for (const Member& member : record) {
      taken.insert(member.access);
      replaced.push_back(member.access);
    }
  }
  for (Instruction* access : concat<Instruction* const>(loads, reverse(stores))) {
    const Member anchor = Member::of(*access);
    const bool is_load = isa<LoadInst>(access);
    if (taken.contains(access) || (is_load && anchor.size < kWordBytes) || anchor.size > 8)
      continue;
    const std::int64_t bytes = is_load ? kRecordBytes : anchor.size * std::int64_t{kMaxFields};
    const Record record = find_record(anchor, bytes, is_load, search);
    for (const Member& member : record) taken.insert(member.access);
    if (record.size() > 1) move_together(record, *access);
  }
  for (Instruction* load : replaced) load->eraseFromParent();
}

}  // namespace

void assemble_records(Function& kernel, const Target& target, const abi::LaunchFacts& facts) {
  if (target.width == 1) return;
  const Plan plan(kernel, target, false);
  Ranges ranges(kernel);
  for (BasicBlock& block : kernel) assemble_in(block, plan, {ranges, facts});
}

}  // namespace anywarp::simt
