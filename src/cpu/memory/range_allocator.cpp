// Best-fit allocation of address ranges.
#include "cpu/memory/range_allocator.h"

#include <iterator>

#include "support/internal_error.h"

namespace anywarp::cpu {

void RangeAllocator::give(std::byte* start, std::size_t bytes) {
  const auto after = by_address_.lower_bound(start);
  support::ensure(after == by_address_.end() || start + bytes <= after->first,
                  "a range that is given back ends before the next free one");
  if (after != by_address_.begin()) {
    const auto before = std::prev(after);
    support::ensure(before->first + before->second <= start,
                    "a range that is given back starts after the last free one");
    if (before->first + before->second == start) {
      start = before->first;
      bytes += before->second;
      erase(before);
    }
  }
  if (after != by_address_.end() && after->first == start + bytes) {
    bytes += after->second;
    erase(after);
  }
  insert(start, bytes);
}

std::byte* RangeAllocator::take(std::size_t bytes) {
  const auto fit = by_size_.lower_bound({bytes, nullptr});
  if (fit == by_size_.end()) return nullptr;
  const auto [size, start] = *fit;
  erase(by_address_.find(start));
  if (size > bytes) insert(start + bytes, size - bytes);
  return start;
}

bool RangeAllocator::take_at(std::byte* start, std::size_t bytes) {
  const auto after = by_address_.upper_bound(start);
  if (after == by_address_.begin()) return false;
  const auto [first, size] = *std::prev(after);
  const auto before = static_cast<std::size_t>(start - first);
  if (before > size || bytes > size - before) return false;
  erase(std::prev(after));
  if (before > 0) insert(first, before);
  if (size > before + bytes) insert(start + bytes, size - before - bytes);
  return true;
}

void RangeAllocator::insert(std::byte* start, std::size_t bytes) {
  by_address_.emplace(start, bytes);
  by_size_.emplace(bytes, start);
}

void RangeAllocator::erase(Ranges::iterator range) {
  by_size_.erase({range->second, range->first});
  by_address_.erase(range);
}

}  // namespace anywarp::cpu
