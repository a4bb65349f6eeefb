// Best-fit allocation of address ranges. Its records lie outside them, safe from stray writes.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <utility>

namespace anywarp::cpu {

class RangeAllocator {
 public:
  using Ranges = std::map<std::byte*, std::size_t>;

  /// Adds a range, new or returned, and joins it to its neighbours.
  void give(std::byte* start, std::size_t bytes);
  /// The front of the smallest range that is large enough, or null.
  std::byte* take(std::size_t bytes);
  /// False unless all of it is unused.
  bool take_at(std::byte* start, std::size_t bytes);
  [[nodiscard]] const Ranges& unused() const { return by_address_; }

 private:
  void insert(std::byte* start, std::size_t bytes);
  void erase(Ranges::iterator range);

  Ranges by_address_;
  std::set<std::pair<std::size_t, std::byte*>> by_size_;
};

}  // namespace anywarp::cpu
