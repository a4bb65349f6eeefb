#include "check/shadow.h"

#include <algorithm>
#include <mutex>
#include <utility>

namespace anywarp::check {

Shadow::Shadow(std::size_t bytes, bool initialized)
    : bytes_(bytes), pages_((bytes + kPageBytes - 1) / kPageBytes) {
  for (Page& page : pages_) page.whole.write = {initialized ? Record::kAllBytes : 0};
}

void Shadow::clear() {
  for (Page& page : pages_) {
    page.cells = nullptr;
    page.open = nullptr;
    page.has_cells = false;
  }
}

std::size_t Shadow::words_of(const Page& page) const {
  return (std::min(kPageBytes, bytes_ - ((&page - pages_.data()) * kPageBytes)) + 3) / 4;
}

void Shadow::expand(Page& page) {
  constexpr unsigned kLongestRest = 127;
  if (!std::exchange(page.has_cells, true)) page.storage.assign(words_of(page), page.whole);
  page.cells = page.storage.data();
  if (page.open == nullptr) return;
  std::exchange(page.open, nullptr)->replay(page.storage);
  page.rest = page.next_rest;
  page.next_rest = std::min((2U * page.next_rest) + 1, kLongestRest);
}

void Shadow::start_period(Page& page, const Period& period) {
  page.period = period.name;
  if (page.open != nullptr) {
    if (!page.open->renew(period)) expand(page);
    return;
  }
  if (page.rest > 0) {
    --page.rest;
    return;
  }
  if (page.journal == nullptr) {
    page.journal = std::make_unique<Journal>();
    page.has_journal.store(true, std::memory_order_release);
  }
  const auto cells = page.has_cells ? std::span(page.storage) : std::span(&page.whole, 1);
  if (!page.journal->open(cells, words_of(page), period)) return;
  page.open = page.journal.get();
  page.cells = nullptr;
}

bool Shadow::add_in_company(std::size_t offset, const Run& run, const Period& period) {
  Page& page = pages_[offset / kPageBytes];
  // What every block reads would otherwise keep all the threads in line for one lock.
  if (!run.writes && page.has_journal && page.journal->knows(run, period.name)) return true;
  const std::scoped_lock lock(page.lock);
  return add(offset, run, period) != nullptr;
}

Shadow::ByteWrites& Shadow::byte_writes(std::size_t offset) {
  Page& page = pages_[offset / kPageBytes];
  page.byte_writes.resize(page.storage.size());
  return page.byte_writes[offset % kPageBytes / 4];
}

unsigned Shadow::initialized(std::size_t offset) {
  const Cell* whole = whole_page(offset);
  const Record write = (whole != nullptr ? *whole : cell(offset)).write;
  if (write != Cell::kSplit) return write.bytes();
  unsigned bytes = 0;
  for (const Record one : byte_writes(offset)) bytes |= one.bytes();
  return bytes;
}

void Shadow::initialize(std::size_t offset, unsigned bytes) {
  Record& write = cell(offset).write;
  if (write != Cell::kSplit) {
    write.bits |= bytes;
    return;
  }
  for (unsigned byte = 0; Record& one : byte_writes(offset)) one.bits |= bytes & 1U << byte++;
}

void Shadow::write(std::size_t offset, unsigned bytes, Record write) {
  Cell& word = cell(offset);
  if (bytes == Record::kAllBytes) {
    word = {.write = write};
    return;
  }
  for (Record& other : word.others) {
    other = (other.bytes() & ~bytes) == 0 ? Record{} : other.with_bytes(other.bytes() & ~bytes);
  }
  ByteWrites& writes = byte_writes(offset);
  for (unsigned byte = 0; byte < 4; ++byte) {
    const unsigned bit = 1U << byte;
    if ((bytes & bit) != 0) {
      writes[byte] = write.with_bytes(write.bytes() & bit);
    } else if (word.write != Cell::kSplit) {
      writes[byte] = word.write.with_bytes(word.write.bytes() & bit);
    }
  }
  word.write = Cell::kSplit;
}

}  // namespace anywarp::check
