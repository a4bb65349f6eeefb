#include "check/closed_pages.h"

#include "support/internal_error.h"

namespace anywarp::check {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{2} << 20;
/// Each may split a mapping in three, and Linux allows a process about 65,000 of those.
constexpr std::size_t kMaxOpenPieces = 8192;

}  // namespace

ClosedPages::ClosedPages(std::span<std::byte> pages) : pages_(pages) {
  support::ensure(pages.size() % kPieceBytes == 0, "closed memory is made of whole pieces");
  open_pieces_.reserve(kMaxOpenPieces);  // a signal handler must not allocate
  shut(pages.data(), pages.size());
}

void ClosedPages::shut(std::byte* start, std::size_t bytes) const {
  key_.protect(start, bytes, key_.exists(), key_.exists());
}

void ClosedPages::open(const void* address) {
  const std::size_t offset = static_cast<const std::byte*>(address) - pages_.data();
  std::byte* piece = pages_.data() + (offset - (offset % kPieceBytes));
  const std::scoped_lock lock(mutex_);
  if (open_pieces_.size() == kMaxOpenPieces) close_locked();
  os::Key().protect(piece, kPieceBytes);
  open_pieces_.push_back(piece);
  is_any_open_ = true;
}

void ClosedPages::close() {
  if (!is_any_open_) return;
  const std::scoped_lock lock(mutex_);
  close_locked();
}

void ClosedPages::close_locked() {
  for (std::byte* piece : open_pieces_) shut(piece, kPieceBytes);
  open_pieces_.clear();
  is_any_open_ = false;
}

}  // namespace anywarp::check
