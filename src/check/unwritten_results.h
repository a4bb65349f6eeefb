// Follows the bytes that a copy brings to the host from device memory that nothing has written.
//
// The problem. Such a copy is often the only trace of a grid that was too small. But correct
// programs make them too: a struct has padding, and a buffer that a kernel appends to is copied
// whole.
//
// An example. A kernel fills 256 of 300 numbers, and all 300 are copied. If the host goes on to
// print the last one, that is a bug. If it knows that there are 256 and reads only those, it is
// not.
//
// The method. The copy marks the host's bytes that got no value, and it becomes a finding when the
// host reads one. The host's own writes clear the marks. So does handing the buffer to code that is
// not watched, which may fill or free it. New device memory is zero under the checker, so a byte
// that is no longer zero has been written unseen, and does not count. Until the host is seen to
// read the buffer at all, a gap too long for padding gets a note, since its reads may not be
// watched.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "abi/host_watch.h"
#include "check/shared_state.h"
#include "cpu/memory/transfer.h"

namespace anywarp::check {

/// Of addresses, from `low` to before `high`.
struct Interval {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  [[nodiscard]] bool empty() const { return low >= high; }
  [[nodiscard]] std::uint64_t size() const { return high - low; }
  Interval operator&(Interval other) const {
    return {std::max(low, other.low), std::min(high, other.high)};
  }
  /// The least that holds both.
  Interval operator|(Interval other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    return {std::min(low, other.low), std::max(high, other.high)};
  }
};

class UnwrittenResults {
 public:
  explicit UnwrittenResults(SharedState& state) : state_(state) {}

  /// After the transfer's own checks.
  void transfer(const std::shared_ptr<Job>& job, const cpu::Strided& to, const cpu::Strided& from,
                cpu::Box box);
  void host_access(Interval bytes, abi::HostAccess how);

  /// Holds all the bytes that are followed.
  [[nodiscard]] Interval hull() const;
  /// Whether an access to these bytes could matter.
  [[nodiscard]] bool follows_any(Interval bytes) const;

 private:
  struct Buffer {
    Interval bytes;
    std::vector<bool> is_unwritten;
    UnwrittenCopy copy;
    Tick copied = 0;
    std::optional<Reports::Key> note;

    [[nodiscard]] auto marks(Interval part) {
      const auto first = is_unwritten.begin() + static_cast<std::ptrdiff_t>(part.low - bytes.low);
      return std::ranges::subrange(first, first + static_cast<std::ptrdiff_t>(part.size()));
    }
  };
  using Buffers = std::map<std::uint64_t, Buffer>;  ///< by their ends; they do not overlap

  void check_read(Buffer& buffer, Interval bytes, std::uint64_t value_bytes);
  bool has_device_written(const Buffer& buffer, Interval bytes);
  void forget(Interval bytes);

  SharedState& state_;
  Buffers buffers_;
};

}  // namespace anywarp::check
