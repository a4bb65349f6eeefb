// Cuts JSON Lines into chunks of whole lines, in pinned memory.
#pragma once

#include <string_view>

#include "../error.cuh"
#include "uploads.cuh"

namespace anywarp::json::detail {

/// Returns the next chunk, or an empty one at the end. It lasts until that slot's next turn.
using chunk_source = std::function<std::string_view(int slot)>;

inline chunk_source chunks_in_place(std::string_view text, int64_t chunk_bytes) {
  return [=](int) mutable {
    std::size_t last = text.size() - 1;
    if (static_cast<int64_t>(text.size()) > chunk_bytes) {
      last = text.rfind('\n', chunk_bytes - 1);
      if (last == std::string_view::npos) last = std::min(text.find('\n'), text.size() - 1);
    }
    const std::string_view chunk = text.substr(0, last + 1);
    text.remove_prefix(chunk.size());
    return chunk;
  };
}

/// Pinning is slow, so a short input should not pay for a whole chunk.
inline int64_t next_chunk_size(int64_t chunk_bytes, int64_t done, int64_t pinned) {
  constexpr int64_t kFirstChunk = 1 << 20;
  return std::min(chunk_bytes, std::max({kFirstChunk, 4 * done, pinned}));
}

class chunks_from_reader {
 public:
  chunks_from_reader(const reader& read, uploads& slots, int64_t chunk_bytes)
      : read_(read), slots_(slots), chunk_bytes_(chunk_bytes) {}

  std::string_view operator()(int slot) {
    pinned_buffer& staging = slots_.staging(slot);
    auto size = static_cast<int64_t>(unfinished_.size());
    int64_t room = next_chunk_size(chunk_bytes_, offset_, staging.size());
    if (size >= room) room = 2 * size;
    staging.reserve(room);
    unfinished_.copy(staging.data(), size);
    for (;;) {
      if (!ended_) size += read_fully(read_, staging.data() + size, room - size);
      ended_ = size < room;
      const std::string_view all(staging.data(), size);
      const std::size_t length = ended_ ? all.size() : all.rfind('\n') + 1;
      if (ended_ || length > 0) {
        unfinished_ = all.substr(length);
        offset_ += static_cast<int64_t>(length);
        return all.substr(0, length);
      }
      if (room > kMostBytes) throw parse_error(cause::too_large, offset_ + kMostBytes, 0);
      room = std::min(2 * room, kMostBytes + 1);
      staging.reserve(room, size);
    }
  }

 private:
  const reader& read_;
  uploads& slots_;
  int64_t chunk_bytes_;
  std::string_view unfinished_;  // in the other slot
  int64_t offset_ = 0;
  bool ended_ = false;
};

}  // namespace anywarp::json::detail
