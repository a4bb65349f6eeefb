// The quick test of whether one access is ordered before another, and a cell's update if so.
#pragma once

#include <algorithm>
#include <cstdint>

#include "check/cell.h"

namespace anywarp::check {

/// What a warp knows to be ordered before it without a search, as bounds on the bits of records.
struct Bounds {
  std::uint64_t everyone;  ///< the past of the whole launch
  std::uint64_t own;       ///< from here to the present, records are this block's
  std::uint64_t block;
  std::uint64_t warp;

  /// A record with a later tick than the access is that of a block which runs beside this one.
  [[nodiscard]] bool is_own(Record earlier, Record access) const {
    constexpr std::uint64_t kBelowTick = (std::uint64_t{1} << Record::kTickShift) - 1;
    return earlier.bits - own <= (access.bits | kBelowTick) - own;
  }

  [[nodiscard]] bool precedes(Record earlier, Record access) const {
    constexpr std::uint64_t kThreadBits = std::uint64_t{1023} << Record::kThreadShift;
    constexpr std::uint64_t kWarpBits = std::uint64_t{1023 - 31} << Record::kThreadShift;
    if (earlier.bits < everyone) return true;
    const std::uint64_t differences = earlier.bits ^ access.bits;
    return is_own(earlier, access) &&
           (earlier.bits < block ||
            (differences & (earlier.bits < warp ? kWarpBits : kThreadBits)) == 0);
  }

  [[gnu::always_inline]] bool read(Cell& cell, Record read) const {
    const auto& [first, second] = cell.others;
    if ((read.bytes() & ~cell.write.bytes()) != 0 || !precedes(cell.write, read) ||
        ((first.bits | second.bits) & Record::kAtomicWrite) != 0)
      return false;
    note_read(cell, read);
    return true;
  }

  /// For a read or an atomic that races with nothing in the cell.
  [[gnu::always_inline]] void note_read(Cell& cell, Record read) const {
    auto& [first, second] = cell.others;
    if (precedes(first, read)) {
      first = first.tick() == read.tick() ? read.with_bytes(read.bytes() | first.bytes()) : read;
    } else if (precedes(second, read) || is_spare(first, second, read)) {
      second = read;
    }
  }

  /// Whether the first of two records and the access are as far apart as all three.
  [[nodiscard]] bool is_spare(Record first, Record second, Record access) const {
    return is_own(first, access) ? is_own(second, access) && first.warp() == second.warp()
                                 : !is_own(second, access);
  }

  [[gnu::always_inline]] bool write(Cell& cell, Record write) const {
    const bool is_past =
        std::max({cell.write.bits, cell.others[0].bits, cell.others[1].bits}) < everyone;
    if (!is_past && (cell.write == Cell::kSplit || !precedes(cell.write, write) ||
                     !precedes(cell.others[0], write) || !precedes(cell.others[1], write)))
      return false;
    cell = {.write = write};
    return true;
  }

  /// Where all atomics have the same scope.
  [[gnu::always_inline]] bool update(Cell& cell, Record update) const {
    const auto& [first, second] = cell.others;
    const auto is_harmless = [&](Record other) {
      return other.bits < everyone || other.is_atomic_write();
    };
    if (cell.write.bytes() != Record::kAllBytes || !precedes(cell.write, update) ||
        !is_harmless(first) || !is_harmless(second))
      return false;
    update.bits |= Record::kAtomicWrite;
    note_read(cell, update);
    return true;
  }
};

}  // namespace anywarp::check
