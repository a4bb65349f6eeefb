// Judges one thread's access, which is in bounds, against the earlier accesses to the same words.
//
// The problem. A race must be found whichever of its two accesses happened to run first here. And
// not every pair that is unordered is a bug: two atomics are fine, and so are some idioms that the
// memory model forbids but that working programs use.
//
// An example. In `*total += x`, thread 0 reads and writes the word, and then thread 32 reads it.
// The word's cell (shadow.h) holds thread 0's write. No barrier or fence lies between that and the
// read, one of the two writes, and neither is atomic. That is a race between the warps of a block.
//
// The method. `examine` takes these steps for an access:
//  1. An atomic or volatile read picks up what was released at its address (`receive`).
//  2. A read must find bytes that have a value (`check_initialized`).
//  3. Each record in the word's cell is compared with the access. `compare` asks whether the two
//  are
//     ordered. If not, `conflict` says whether that is allowed, and what kind of race it is
//     otherwise.
//  4. The access goes into the cell. A plain write replaces all that is there, and for a read or an
//     atomic `remember` chooses what to keep.
//  5. An atomic or volatile write leaves at its address what its thread has released (`send`).
//
// Most accesses never come here, because block_addresses.cpp settles them by their ticks alone.
#include <algorithm>
#include <cstring>

#include "check/block_checker.h"

namespace anywarp::check {

using abi::EventKind;
using abi::kWarpSize;
using abi::Order;
using abi::Update;

namespace {

bool is_strong(const abi::Site& site) { return site.order != Order::kPlain || site.starts_swap; }

/// Calls `visit(offset, bytes)` for each word of an aligned access.
template <class Visit>
void for_each_word(std::uint64_t offset, unsigned size, Visit visit) {
  if (size < 4) return visit(offset - (offset % 4), ((1U << size) - 1) << offset % 4);
  for (unsigned word = 0; word < size; word += 4) visit(offset + word, Record::kAllBytes);
}

bool memory_holds(std::uint64_t address, std::array<std::uint64_t, 2> value, unsigned size) {
  return std::memcmp(reinterpret_cast<const void*>(address), value.data(), size) == 0;
}

}  // namespace

void BlockChecker::examine(const Access& access) {
  const abi::Site& site = access.site;
  const bool is_ordered = site.order != Order::kPlain;
  const bool changes = is_ordered && site.writes && changes_memory(access);
  const bool writes = site.writes && (site.update != Update::kCompareAndSwap || changes);
  if (meets_copies(site, access.region)) check_copies(access);
  if (is_ordered && site.kind != EventKind::kStore) receive(access);
  if (site.kind != EventKind::kStore &&
      (site.update != Update::kExchange || site.computed_elements != 0))
    check_initialized(access);
  for_each_word(access.offset, site.size, [&](std::uint64_t offset, unsigned bytes) {
    check_word(access, offset, bytes, writes);
  });
  if (changes) state_.note_progress();
  if (changes || (is_ordered && site.kind == EventKind::kStore)) send(access);
}

/// A load that only copies may take a struct's padding along.
void BlockChecker::check_initialized(const Access& access) {
  constexpr unsigned kMaxAlignment = 32;
  const abi::Site& site = access.site;
  Region& region = access.region;
  if (site.is_merged || site.is_trusted ||
      (site.reads_ahead && region.kind == Region::Kind::kShared))
    return;
  const auto has_value = [&](std::uint64_t start, unsigned size) {
    bool any = false;
    for_each_word(start, size, [&](std::uint64_t offset, unsigned bytes) {
      any = any || (offset < region.size && (region.shadow.initialized(offset) & bytes) != 0);
    });
    return any;
  };
  for (unsigned element = 0; element * site.element_size < site.size; ++element) {
    const std::uint64_t offset = access.offset + (std::uint64_t{element} * site.element_size);
    if (has_value(offset, site.element_size)) continue;
    const bool only_copies =
        site.kind == EventKind::kLoad && (site.computed_elements >> element & 1) == 0;
    // Padding follows a member, within the struct's alignment.
    const std::uint64_t first = offset - (offset % kMaxAlignment);
    if (only_copies && first < offset && has_value(first, static_cast<unsigned>(offset - first)))
      continue;
    // Code with a stack for each warp copies private variables that have no value yet.
    if (holds_warp_stacks(region)) return;
    return read_nothing(site, access.id, access.thread, &region, offset);
  }
}

void BlockChecker::check_word(const Access& access, std::uint64_t offset, unsigned bytes,
                              bool writes) {
  Shadow& shadow = access.region.shadow;
  Cell& cell = shadow.cell(offset);
  if (!access.region.reads_known.empty()) access.region.reads_known[offset / 4] = 0;
  if (cell.write != Cell::kSplit) {
    compare(access, cell.write, true, writes);
  } else {
    for_each_bit(bytes, [&](unsigned byte) {
      compare(access, shadow.byte_writes(offset)[byte], true, writes);
    });
  }
  std::array<bool, 2> ordered{};
  for (std::size_t slot = 0; const Record other : cell.others) {
    ordered[slot++] =
        other.site() == 0 ||
        ((other.bytes() & bytes) != 0 && compare(access, other, other.is_atomic_write(), writes));
  }

  Record record = Record::of(ticks_.now(), access.thread, access.id, bytes);
  if (writes && !is_strong(access.site)) return shadow.write(offset, bytes, record);
  if (writes) {
    shadow.initialize(offset, bytes);
    record.bits |= Record::kAtomicWrite;
  }
  remember(cell, record, access, ordered);
}

/// Whether the earlier access is ordered before this one. Reports it if it should have been.
bool BlockChecker::compare(const Access& access, Record earlier, bool earlier_writes, bool writes) {
  if (earlier.tick() < launch_.job->before.complete_until || ticks_.has_run_out()) return true;
  const bool is_known = is_own(earlier) || access.region.kind == Region::Kind::kShared;
  const Turn* turn = is_known ? &turn_ : state_.timeline.turn_at(earlier.tick());
  if (turn == nullptr ||
      order_.orders(*turn->job, turn->block, earlier, !earlier_writes, access.thread))
    return true;
  if (!writes && !earlier_writes) return false;
  if (const std::optional<Gap> gap = conflict(access, earlier, *turn)) {
    const bool knows_block = turn->block != Turn::kUnknownBlock;
    reports().race(actor(access.id, access.thread),
                   {earlier.site(), turn->job.get(), knows_block ? &turn->block_index : nullptr,
                    earlier.thread()},
                   *gap, access.offset, access.region);
  }
  return false;
}

/// For two unordered accesses of which one writes. Nothing if that is allowed.
std::optional<Gap> BlockChecker::conflict(const Access& access, Record earlier,
                                          const Turn& turn) const {
  const abi::Site& site = access.site;
  const abi::Site& other = state_.sites.at(earlier.site());
  const bool in_block = turn.block == number();
  const bool in_warp = in_block && earlier.warp() == access.thread / kWarpSize;

  if ((in_warp && access.region.is_per_warp) || site.is_trusted || other.is_trusted)
    return std::nullopt;
  if (is_strong(site) && is_strong(other)) {
    if (!in_block && turn.block != Turn::kUnknownBlock && (site.block_scope || other.block_scope))
      return Gap::kScope;
    const auto has_polled = [&](unsigned thread) {
      return !polls_.empty() && polls_[thread].tick >= earlier.tick();
    };
    const bool counts_on_lockstep =
        in_warp && access.region.kind == Region::Kind::kShared && site.order == Order::kVolatile &&
        other.order == Order::kVolatile && site.writes != other.writes &&
        !has_polled(access.thread) && !has_polled(earlier.thread());
    return counts_on_lockstep ? std::optional(Gap::kLockstep) : std::nullopt;
  }
  if (earlier.is_atomic_write()) {
    const auto seen = observed_.find((access.region.start + access.offset) / 4);
    if (seen != observed_.end() && seen->second > earlier.tick()) return std::nullopt;
  }
  // Without the block, what fences have made known of it cannot be looked up.
  if (turn.job->kernel != nullptr && turn.block == Turn::kUnknownBlock &&
      state_.last_release > earlier.tick())
    return std::nullopt;
  if (turn.job->kernel == nullptr && is_flag_traffic(site, other)) return std::nullopt;
  if (turn.job != launch_.job) return Gap::kBetweenJobs;
  if (site.kind == EventKind::kStore && other.kind == EventKind::kStore && !site.lacks_value &&
      stores_same(access, earlier, turn))
    return Gap::kSameValue;
  if (!in_block) return Gap::kInGrid;
  return in_warp ? Gap::kInWarp : Gap::kInBlock;
}

/// Chooses which two of three reads and atomics to keep.
void BlockChecker::remember(Cell& cell, Record access, const Access& source,
                            std::array<bool, 2> ordered) const {
  auto& [first, second] = cell.others;
  const bool writes = access.is_atomic_write();
  // Whoever follows an atomic that has tested its result follows all the writes before it.
  const bool observes = writes && source.site.decides;
  const Tick long_past = source.region.kind == Region::Kind::kShared
                             ? order_.last_barrier()
                             : launch_.job->before.complete_until;
  for (std::size_t slot = 0; Record& other : cell.others) {
    const bool is_covered =
        (other.bytes() & ~access.bytes()) == 0 &&
        (other.is_atomic_write() ? observes || (writes && ordered[slot]) : ordered[slot]);
    if (is_covered || other.tick() < long_past) other = {};
    ++slot;
  }
  if (first.site() == 0 || second.site() == 0) {
    (first.site() == 0 ? first : second) = access;
  } else if (first.is_atomic_write() != second.is_atomic_write()) {
    (first.is_atomic_write() ? second : first) = access;
  } else if (writes != first.is_atomic_write() ||
             bounds_of(0, source.region.kind == Region::Kind::kShared)
                 .is_spare(first, second, access)) {
    second = access;
  }
}

/// Told from memory, which the lanes before this one have not yet written.
bool BlockChecker::changes_memory(const Access& access) const {
  const abi::Site& site = access.site;
  const std::uint64_t address = access.operand(0);
  if (site.kind == EventKind::kAtomic) {
    if (site.update == Update::kOther) return true;
    if (site.update == Update::kAddOrOr) return access.operand(1) != 0;
    const bool holds_operand = memory_holds(address, {access.operand(1)}, site.size);
    return site.update == Update::kExchange
               ? !holds_operand
               : holds_operand && access.operand(1) != access.operand(2);
  }
  const auto value_of = [&](unsigned lane) {
    return std::array{access.operands[1][lane], site.size > 8 ? access.operands[2][lane] : 0};
  };
  const unsigned own = access.thread % kWarpSize;
  for (unsigned lane = own; lane-- > 0;) {
    if ((access.lanes >> lane & 1) != 0 && access.operands[0][lane] == address)
      return value_of(lane) != value_of(own);
  }
  return !memory_holds(address, value_of(own), site.size);
}

bool BlockChecker::stores_same(const Access& access, Record earlier, const Turn& turn) const {
  const unsigned size = access.site.size;
  // Only a block that is alone meets another block's store.
  const auto unmade = company_ != nullptr && turn.block != number()
                          ? company_->unmade_store(turn, earlier, access.operand(0), size)
                          : std::nullopt;
  if (!unmade) return !changes_memory(access);
  return memory_holds(address_of(unmade->data()),
                      {access.operand(1), size > 8 ? access.operand(2) : 0}, size);
}

Channels& BlockChecker::channels_of(const Region& region) {
  return region.kind == Region::Kind::kShared ? shared_channels_ : state_.channels;
}

void BlockChecker::receive(const Access& access) {
  const abi::Site& site = access.site;
  const bool is_atomic = site.kind == EventKind::kAtomic;
  if (is_atomic && site.computed_elements == 0 && site.order == Order::kRelaxed) return;
  const std::uint64_t word = access.operand(0) / 4;
  const Cell& cell = access.region.shadow.cell(access.offset);
  if (site.polls) {
    note_poll(access.id, access.thread);
    if (access.region.kind == Region::Kind::kHost || access.region.kind == Region::Kind::kManaged)
      state_.note_progress();  // the host may write at any time
  }
  if ((site.polls || site.decides) && std::ranges::any_of(cell.others, [&](Record other) {
        return other.is_atomic_write() && (!is_own(other) || other.thread() != access.thread);
      }))
    observed_[word] = ticks_.now() + 1;

  const Channels& channels = channels_of(access.region);
  const auto channel = channels.find(word);
  if (channel == channels.end() ||
      (cell.write != Cell::kSplit && channel->second.written < cell.write.tick()))
    return;
  // The manual's own last-block-done reduction has no fence after its counter.
  const bool counts = site.decides && site.update != Update::kExchange &&
                      site.update != Update::kCompareAndSwap && changes_memory(access);
  order_.receive(site, counts || site.order == Order::kAcquire || site.order == Order::kBoth,
                 access.thread, channel->second);
}

void BlockChecker::send(const Access& access) {
  Channels& channels = channels_of(access.region);
  const std::uint64_t word = access.operand(0) / 4;
  Channel sent = order_.sent_by(access.site, access.thread);
  // An update carries on what earlier writes have released; a store ends that.
  const bool continues = access.site.kind == EventKind::kAtomic || access.site.size < 4;
  if (sent.to_block.empty()) {
    if (!continues) channels.erase(word);
    return;
  }
  // Only those through global memory can order another block.
  if (access.region.kind != Region::Kind::kShared) state_.last_release = sent.written;
  Channel& channel = channels[word];
  const Record plain = access.region.shadow.cell(access.offset).write;
  if (continues && channel.written >= launch_.job->before.complete_until &&
      (plain == Cell::kSplit || channel.written >= plain.tick())) {
    sent.to_device |= channel.to_device;
    if (channel.block == sent.block) sent.to_block |= channel.to_block;
  }
  channel = std::move(sent);
}

}  // namespace anywarp::check
