// What is remembered of the accesses to each 4-byte word of memory.
//
// The problem. To find a race, an access must be compared with the earlier ones to the same bytes.
// A million threads may have read one word, so they cannot all be kept.
//
// An example. Thread 0 writes a word, the block passes a barrier, and threads 0 to 255 read the
// word. If thread 0 now writes it again, that races with 255 of the reads, and any one of them
// proves it. Keeping just one read would not do, since it might be thread 0's own. Of two reads
// from different warps, at least one is always another warp's.
//
// The method. Each word has a Cell with three Records: the last plain write, and two of the reads
// and atomics since then. A Record packs the tick, the thread, the instruction and the bytes
// touched into 64 bits. The write's bytes also say which bytes have a value at all. A word whose
// bytes were written separately gets a write for each byte. The cells of a page are only made when
// something touches less than all of it, so a large array that is merely copied costs almost
// nothing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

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

/// Of one allocation or array: 6 bytes for each byte that kernels touch, and 14 where they write
/// single bytes. A page that only whole copies have touched is one cell.
class Shadow {
 public:
  static constexpr std::size_t kPageBytes = 4096;
  using ByteWrites = std::array<Record, 4>;

  Shadow() = default;
  Shadow(std::size_t bytes, bool initialized);

  /// Forgets all accesses and values, and keeps the memory.
  void clear();

  Cell& cell(std::size_t offset) {
    Page& page = pages_[offset / kPageBytes];
    if (page.cells == nullptr) [[unlikely]]
      expand(page);
    return page.cells[offset % kPageBytes / 4];
  }
  /// The one cell of the page there, or null if it has many.
  Cell* whole_page(std::size_t offset) {
    Page& page = pages_[offset / kPageBytes];
    return page.cells == nullptr ? &page.whole : nullptr;
  }

  /// Of the word there, whose cell is split.
  ByteWrites& byte_writes(std::size_t offset);
  /// A bit for each byte of the word there that has a value.
  unsigned initialized(std::size_t offset);
  /// Gives these bytes a value, with no record of it.
  void initialize(std::size_t offset, unsigned bytes);
  /// A plain write of these bytes, of which `write.bytes()` get a value.
  void write(std::size_t offset, unsigned bytes, Record write);

 private:
  struct Page {
    Cell* cells = nullptr;
    Cell whole;
    std::vector<Cell> storage;
    std::vector<ByteWrites> byte_writes;
  };

  void expand(Page& page);

  std::size_t bytes_ = 0;
  std::vector<Page> pages_;
};

}  // namespace anywarp::check
