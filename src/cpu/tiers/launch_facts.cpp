#include "cpu/tiers/launch_facts.h"

#include <algorithm>
#include <cstring>
#include <optional>

namespace anywarp::cpu {
namespace {

using Integer = abi::LaunchFacts::Integer;
using Pointer = abi::LaunchFacts::Pointer;

/// Anything larger may be an address, which differs from run to run.
constexpr std::int64_t kLargestInteger = std::int64_t{1} << 32;

std::int64_t signed_value(std::span<const std::byte> bytes) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  const std::size_t unused = 64 - (8 * bytes.size());
  return static_cast<std::int64_t>(bits << unused) >> unused;
}

/// Few values are used, so that where the arrays happen to lie seldom calls for new code.
std::uint32_t clearance_of(std::uint64_t distance) {
  for (const std::uint32_t step : {1U << 20, 1U << 14, 1U << 8}) {
    if (distance >= step) return step;
  }
  return 0;
}

/// Likewise, that of a vector, of a word, or none.
std::uint8_t alignment_of(std::uint64_t address) {
  if (address % 16 == 0) return 16;
  return address % 4 == 0 ? 4 : 1;
}

std::optional<abi::Interval> with_room(abi::Interval left, abi::Interval right,
                                       std::int64_t largest) {
  if (left.contains(right)) return left;
  if (right.contains(left)) return right;
  const std::int64_t low = std::min(left.low, right.low);
  if (low < 0) return std::nullopt;
  std::int64_t high = 1 << 12;
  while (high < std::max(left.high, right.high)) high *= 16;
  return abi::Interval{std::min<std::int64_t>(low, 1), std::min(high, largest)};
}

const Integer* find_like(const abi::LaunchFacts& facts, const Integer& integer) {
  const auto found = std::ranges::find(facts.integers, integer.word, &Integer::word);
  return found != facts.integers.end() ? &*found : nullptr;
}

const Pointer* find_like(const abi::LaunchFacts& facts, const Pointer& pointer) {
  const auto found = std::ranges::find(facts.pointers, pointer.offset, &Pointer::offset);
  return found != facts.pointers.end() ? &*found : nullptr;
}

}  // namespace

abi::LaunchFacts facts_of(const std::array<std::uint32_t, 3>& grid,
                          std::span<const std::byte> parameters,
                          std::span<const abi::ParameterWord> words) {
  abi::LaunchFacts facts;
  for (std::size_t axis = 0; axis < grid.size(); ++axis)
    facts.grid[axis] = {grid[axis], grid[axis]};
  std::vector<std::uint64_t> addresses;
  for (const abi::ParameterWord word : words) {
    if (word.offset + std::size_t{word.size} > parameters.size()) continue;
    const std::int64_t value = signed_value(parameters.subspan(word.offset, word.size));
    if (value >= -kLargestInteger && value <= kLargestInteger) {
      facts.integers.push_back({word, {value, value}});
    } else {
      facts.pointers.push_back({word.offset, clearance_of(UINT64_MAX), alignment_of(value)});
      addresses.push_back(value);
    }
  }
  for (std::size_t one = 0; one < addresses.size(); ++one) {
    for (std::size_t other = 0; other < one; ++other) {
      const std::uint64_t difference = addresses[one] - addresses[other];
      const std::uint32_t clearance = clearance_of(std::min(difference, -difference));
      for (const std::size_t which : {one, other})
        facts.pointers[which].clearance = std::min(facts.pointers[which].clearance, clearance);
    }
  }
  return facts;
}

bool covers(const abi::LaunchFacts& general, const abi::LaunchFacts& particular) {
  const auto has_integer = [&](const Integer& integer) {
    const Integer* other = find_like(particular, integer);
    return other != nullptr && integer.values.contains(other->values);
  };
  const auto has_pointer = [&](const Pointer& pointer) {
    const Pointer* other = find_like(particular, pointer);
    return other != nullptr && other->clearance >= pointer.clearance &&
           other->alignment >= pointer.alignment;
  };
  return std::ranges::equal(general.grid, particular.grid, &abi::Interval::contains) &&
         std::ranges::all_of(general.integers, has_integer) &&
         std::ranges::all_of(general.pointers, has_pointer);
}

bool is_exact(const abi::LaunchFacts& facts) {
  return std::ranges::all_of(facts.grid, &abi::Interval::is_single) &&
         std::ranges::all_of(facts.integers, &abi::Interval::is_single, &Integer::values);
}

abi::LaunchFacts generalise(const abi::LaunchFacts& left, const abi::LaunchFacts& right) {
  abi::LaunchFacts both;
  for (std::size_t axis = 0; axis < both.grid.size(); ++axis)
    both.grid[axis] = with_room(left.grid[axis], right.grid[axis], INT32_MAX)
                          .value_or(abi::Interval{1, INT32_MAX});
  for (const Integer& integer : left.integers) {
    const Integer* other = find_like(right, integer);
    if (other == nullptr) continue;
    const std::int64_t largest = INT64_MAX >> (64 - (8 * integer.word.size));
    if (const auto values = with_room(integer.values, other->values, largest))
      both.integers.push_back({integer.word, *values});
  }
  for (const Pointer& pointer : left.pointers) {
    if (const Pointer* other = find_like(right, pointer))
      both.pointers.push_back({pointer.offset, std::min(pointer.clearance, other->clearance),
                               std::min(pointer.alignment, other->alignment)});
  }
  return both;
}

}  // namespace anywarp::cpu
