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
// nothing. A page that kernels use in plain patterns keeps a journal instead (journal.h).
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "check/cell.h"
#include "check/journal.h"
#include "support/brief_lock.h"

namespace anywarp::check {

/// Of one allocation or array: 6 bytes for each byte that kernels touch, and 14 where they write
/// single bytes. A page that only whole copies have touched is one cell.
class Shadow {
 public:
  static constexpr std::size_t kPageBytes = 4 * Journal::kWords;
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
    if (page.open != nullptr) expand(page);
    return page.has_cells ? nullptr : &page.whole;
  }
  /// The journal of the page there, or null if this period has to use its cells. Any use of the
  /// cells closes it.
  Journal* journal(std::size_t offset, const Period& period) {
    Page& page = pages_[offset / kPageBytes];
    if (page.period != period.name) [[unlikely]]
      start_period(page, period);
    return page.open;
  }
  /// The journal that has taken the run, or null.
  [[gnu::always_inline]] Journal* add(std::size_t offset, const Run& run, const Period& period) {
    Journal* open = journal(offset, period);
    return open != nullptr && open->add(run) ? open : nullptr;
  }
  /// The same where other threads use this shadow too. False if no journal takes the run.
  bool add_in_company(std::size_t offset, const Run& run, const Period& period);
  /// Such a thread holds this around any other use of the page there.
  support::SpinLock& lock_of(std::size_t offset) { return pages_[offset / kPageBytes].lock; }
  /// Null unless the page there has one that is open now.
  [[nodiscard]] const Journal* open_journal(std::size_t offset) const {
    return pages_[offset / kPageBytes].open;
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
    Cell* cells = nullptr;    ///< null unless they are up to date
    Journal* open = nullptr;  ///< has what happened since `whole` or `storage`
    Tick period = 0;
    bool has_cells = false;  ///< `storage` counts, and not `whole`
    /// A journal that has to be replayed is wasted. So each time, the page does without one for
    /// more periods.
    std::uint8_t rest = 0, next_rest = 0;
    support::SpinLock lock;
    std::atomic<bool> has_journal = false;  ///< which it then keeps
    std::unique_ptr<Journal> journal;
    Cell whole;
    std::vector<Cell> storage;
    std::vector<ByteWrites> byte_writes;
  };

  [[nodiscard]] std::size_t words_of(const Page& page) const;
  void expand(Page& page);
  void start_period(Page& page, const Period& period);

  std::size_t bytes_ = 0;
  std::vector<Page> pages_;
};

}  // namespace anywarp::check
