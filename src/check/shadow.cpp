#include "check/shadow.h"

#include <algorithm>

namespace anywarp::check {

Shadow::Shadow(std::size_t bytes, bool initialized)
    : bytes_(bytes),
      pages_((bytes + kPageBytes - 1) / kPageBytes,
             Page{.whole = {.write = {initialized ? Record::kAllBytes : 0}}}) {}

void Shadow::clear() {
  for (Page& page : pages_) page.cells = nullptr;
}

void Shadow::expand(Page& page) {
  const std::size_t bytes = std::min(kPageBytes, bytes_ - ((&page - pages_.data()) * kPageBytes));
  page.storage.assign((bytes + 3) / 4, page.whole);
  page.cells = page.storage.data();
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
