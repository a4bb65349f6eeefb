// One access as 64 bits, and the three of them that are kept for a word. shadow.h has the method.
#pragma once

#include <array>
#include <cstdint>

namespace anywarp::check {

/// Counts the starts of blocks and their synchronisations, over the whole process.
using Tick = std::uint64_t;
/// An entry of the SiteTable. 0 stands for no access.
using SiteId = std::uint16_t;

/// One access. The tick is in the top bits, so that records compare by it; the tick also tells the
/// block and the launch (see Timeline).
struct Record {
  static constexpr unsigned kTickShift = 31;
  static constexpr unsigned kThreadShift = 21;
  static constexpr unsigned kSiteShift = 5;
  static constexpr std::uint64_t kAtomicWrite = 16;
  static constexpr std::uint64_t kAllBytes = 15;
  static constexpr Tick kLastTick = (Tick{1} << (64 - kTickShift)) - 2;

  std::uint64_t bits = 0;

  static Record of(Tick tick, unsigned thread, SiteId site, unsigned bytes) {
    return {tick << kTickShift | std::uint64_t{thread} << kThreadShift |
            std::uint64_t{site} << kSiteShift | bytes};
  }
  [[nodiscard]] Tick tick() const { return bits >> kTickShift; }
  [[nodiscard]] unsigned thread() const { return bits >> kThreadShift & 1023; }
  [[nodiscard]] unsigned warp() const { return thread() / 32; }
  [[nodiscard]] SiteId site() const { return static_cast<SiteId>(bits >> kSiteShift); }
  /// A bit for each byte of the word that it touched; of a plain write, that now has a value.
  [[nodiscard]] unsigned bytes() const { return bits & kAllBytes; }
  [[nodiscard]] bool is_atomic_write() const { return (bits & kAtomicWrite) != 0; }
  [[nodiscard]] Record with_bytes(unsigned bytes) const { return {(bits & ~kAllBytes) | bytes}; }
  bool operator==(const Record&) const = default;
};

struct Cell {
  /// In place of `write` where the bytes have different writers. It looks newer than any record.
  static constexpr Record kSplit{~Record::kAllBytes};

  Record write;  ///< the last plain one
  /// Reads and atomics since then. Of many, two that are far apart are kept: whoever is ordered
  /// after both by barriers and streams is ordered after those in between.
  std::array<Record, 2> others;
};

}  // namespace anywarp::check
