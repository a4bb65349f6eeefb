// A ring of bytes in shared memory, which one rank writes and one other reads.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace anywarp::nccl {

/// Each message is padded to whole words, so no element is ever cut by the ring's end.
class Channel {
 public:
  /// The counters take the first bytes of the place, which starts as zeros.
  explicit Channel(std::span<std::byte> place)
      : counters_(reinterpret_cast<Counters*>(place.data())),
        ring_(place.subspan(sizeof(Counters))) {}

  // For the writer
  [[nodiscard]] std::span<std::byte> room() const {
    const std::uint64_t written = counters_->written;
    return stretch(written, ring_.size() - (written - counters_->read));
  }
  void commit(std::size_t bytes) const { counters_->written += padded(bytes); }

  // For the reader
  [[nodiscard]] std::span<const std::byte> contents() const {
    const std::uint64_t read = counters_->read;
    return stretch(read, counters_->written - read);
  }
  void consume(std::size_t bytes) const { counters_->read += padded(bytes); }

  /// The most that `room` and `contents` give. The other side can then start on one stretch while
  /// this one is busy with the next.
  static constexpr std::size_t kLongestStretch = 16384;

 private:
  struct Counters {
    alignas(64) std::atomic<std::uint64_t> written;
    alignas(64) std::atomic<std::uint64_t> read;
  };

  static std::size_t padded(std::size_t bytes) { return (bytes + 7) / 8 * 8; }

  [[nodiscard]] std::span<std::byte> stretch(std::uint64_t position, std::size_t bytes) const {
    const std::size_t start = position % ring_.size();
    return ring_.subspan(start, std::min({bytes, ring_.size() - start, kLongestStretch}));
  }

  Counters* counters_;
  std::span<std::byte> ring_;
};

}  // namespace anywarp::nccl
