#include "check/unwritten_results.h"

#include <algorithm>

#include "check/earlier_accesses.h"

namespace anywarp::check {
namespace {

/// A struct's padding is shorter than its alignment, which is seldom more than this.
constexpr std::uint64_t kLongGapBytes = 32;
constexpr std::size_t kMaxBuffers = 256;

/// Calls `visit(start, end)` for the stretches between two offsets of a region that have no value.
template <class Visit>
void for_each_gap(Region& region, std::uint64_t offset, std::uint64_t end, Visit visit) {
  while (offset < end) {
    // Asking about a word would replay the page's journal.
    if (const Journal* journal = region.shadow.open_journal(offset);
        journal != nullptr && journal->is_all_valued()) {
      offset = (offset / Shadow::kPageBytes + 1) * Shadow::kPageBytes;
      continue;
    }
    const unsigned has_value = region.shadow.initialized(offset);
    const bool is_even = has_value == 0 || has_value == Record::kAllBytes;
    const bool is_page = is_even && region.shadow.whole_page(offset) != nullptr;
    const std::uint64_t step = is_page ? Shadow::kPageBytes : (is_even ? 4 : 1);
    const std::uint64_t next = std::min(end, (offset / step + 1) * step);
    if ((has_value >> offset % 4 & 1) == 0) visit(offset, next);
    offset = next;
  }
}

std::uint64_t offset_in(const cpu::Strided& side, std::size_t y, std::size_t z) {
  return (z * side.slice_pitch) + (y * side.row_pitch);
}

}  // namespace

void UnwrittenResults::transfer(const std::shared_ptr<Job>& job, const cpu::Strided& to,
                                const cpu::Strided& from, cpu::Box box) {
  const auto extent = [&](const cpu::Strided& side) {
    return offset_in(side, box.height - 1, box.depth - 1) + box.width;
  };
  const Interval bytes{address_of(to.start), address_of(to.start) + extent(to)};
  forget(bytes);
  const Region* target = state_.regions.find(bytes.low);
  Region* source = state_.regions.find(address_of(from.start));
  if (source == nullptr || source->kind != Region::Kind::kDevice ||
      !source->holds(address_of(from.start), extent(from)) ||
      (target != nullptr && !target->is_for_host_too()) || os::runs_python())
    return;

  Buffer buffer{.bytes = bytes, .copy = {.job = job}, .copied = state_.timeline.now()};
  Interval gap;  // the latest, in the source
  bool has_long_gap = false;
  for (std::size_t z = 0; z < box.depth; ++z) {
    for (std::size_t y = 0; y < box.height; ++y) {
      const std::uint64_t row = address_of(from.start) - source->start + offset_in(from, y, z);
      const std::uint64_t there = bytes.low + offset_in(to, y, z) - row;
      for_each_gap(*source, row, row + box.width, [&](std::uint64_t start, std::uint64_t end) {
        buffer.is_unwritten.resize(bytes.size());
        const auto marks = buffer.marks({there + start, there + end});
        std::fill(marks.begin(), marks.end(), true);
        buffer.copy.unwritten_bytes += end - start;
        gap = {start == gap.high ? gap.low : start, end};
        has_long_gap |= gap.size() >= kLongGapBytes;
      });
    }
  }
  if (buffer.is_unwritten.empty()) return;
  buffer.copy.source = source->describe();
  buffer.copy.made_at = source->made_at;
  if (has_long_gap) buffer.note = state_.reports.unwritten_copy(buffer.copy);
  if (buffers_.size() == kMaxBuffers) {
    buffers_.erase(std::ranges::min_element(buffers_, {},
                                            [](const auto& entry) { return entry.second.copied; }));
  }
  buffers_.emplace(bytes.high, std::move(buffer));
}

void UnwrittenResults::forget(Interval bytes) {
  for (auto entry = buffers_.upper_bound(bytes.low);
       entry != buffers_.end() && entry->second.bytes.low < bytes.high;)
    entry = buffers_.erase(entry);
}

void UnwrittenResults::host_access(Interval bytes, abi::HostAccess how) {
  using enum abi::HostAccess;
  if (how == kHandOver) return forget(bytes);
  for (auto entry = buffers_.upper_bound(bytes.low);
       entry != buffers_.end() && entry->second.bytes.low < bytes.high; ++entry) {
    Buffer& buffer = entry->second;
    if (how == kWrite || how == kStrongWrite) {
      const auto marks = buffer.marks(bytes & buffer.bytes);
      std::fill(marks.begin(), marks.end(), false);
    } else if (how != kCopyingRead) {
      if (const auto note = std::exchange(buffer.note, std::nullopt))
        state_.reports.withdraw(*note, 1);
      check_read(buffer, bytes, std::min(bytes.size(), how == kVectorRead ? 4 : kLongGapBytes));
    }
  }
}

/// A read that takes some bytes with a value along may be that of a struct and its padding.
void UnwrittenResults::check_read(Buffer& buffer, Interval bytes, std::uint64_t value_bytes) {
  const Interval part = bytes & buffer.bytes;
  const auto marks = buffer.marks(part);
  const auto gap = std::ranges::search_n(marks, static_cast<std::ptrdiff_t>(value_bytes), true);
  if (gap.empty()) return;
  const std::uint64_t start = part.low + (gap.begin() - marks.begin());
  const std::span values(reinterpret_cast<const char*>(start), gap.size());
  if (std::ranges::all_of(values, std::logical_not()) &&
      !has_device_written(buffer, {start, start + gap.size()}))
    state_.reports.unwritten_result(buffer.copy, start - buffer.bytes.low);
}

/// Kernels can write to pinned and managed memory after the copy.
bool UnwrittenResults::has_device_written(const Buffer& buffer, Interval bytes) {
  Region* region = state_.regions.find(bytes.low);
  if (region == nullptr || !region->holds(bytes.low, bytes.size())) return false;
  bool found = false;
  for_each_record(*region, bytes.low - region->start, bytes.size(),
                  [&](std::uint64_t /*offset*/, Record access, bool writes) {
                    found |= writes && access.tick() > buffer.copied;
                  });
  return found;
}

Interval UnwrittenResults::hull() const {
  if (buffers_.empty()) return {};
  return buffers_.begin()->second.bytes | buffers_.rbegin()->second.bytes;
}

bool UnwrittenResults::follows_any(Interval bytes) const {
  for (auto entry = buffers_.upper_bound(bytes.low);
       entry != buffers_.end() && entry->second.bytes.low < bytes.high; ++entry) {
    const Buffer& buffer = entry->second;
    if (buffer.note) return true;
    const Interval part = bytes & buffer.bytes;
    for (std::uint64_t address = part.low; address < part.high; ++address) {
      if (buffer.is_unwritten[address - buffer.bytes.low]) return true;
    }
  }
  return false;
}

}  // namespace anywarp::check
