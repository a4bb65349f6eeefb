// Memory that the host must not touch, so that it faults if it does, and can then go on.
//
// Where there are protection keys, the pages have one, which only the device's threads open. Where
// there are none, the pages are inaccessible to all, and the device's own accesses fault too.
// Either way a fault opens the piece of memory that it is in, until the next call of the API ends.
// So the cost follows the memory that is touched, and not how much of it the program has.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

#include "support/os.h"

namespace anywarp::check {

class ClosedPages {
 public:
  explicit ClosedPages(std::span<std::byte> pages);

  [[nodiscard]] os::KeySet keys() const { return key_.set(); }
  /// For a signal handler: lets every thread touch the memory around the address.
  void open(const void* address);
  void close();

 private:
  void close_locked();
  void shut(std::byte* start, std::size_t bytes) const;

  const std::span<std::byte> pages_;
  const os::Key key_ = os::Key::allocate();
  std::mutex mutex_;
  std::vector<std::byte*> open_pieces_;
  std::atomic<bool> is_any_open_ = false;
};

}  // namespace anywarp::check
