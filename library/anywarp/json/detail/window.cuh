// A stretch of the input that moves on by as much as has been dealt with.
#pragma once

#include <cassert>
#include <cstring>

#include "uploads.cuh"

namespace anywarp::json::detail {

class window {
 public:
  /// Over memory that the device can copy from.
  window(const char* data, int64_t size) : data_(data), unread_(size) {}
  /// Over a reader's text, which it keeps in `staging`.
  window(const reader& read, pinned_buffer& staging) : read_(&read), staging_(&staging) {}

  [[nodiscard]] const char* data() const { return read_ != nullptr ? staging_->data() : data_; }
  [[nodiscard]] int64_t size() const { return size_; }
  /// Of its first byte, in the whole input.
  [[nodiscard]] int64_t offset() const { return offset_; }
  [[nodiscard]] bool more_follows() const { return more_follows_; }

  /// Takes in text until it has that many bytes, or the input ends.
  void widen_to(int64_t room) {
    assert(more_follows_ && room > size_);
    if (read_ != nullptr) {
      staging_->reserve(room, size_);
      size_ += read_fully(*read_, staging_->data() + size_, room - size_);
      more_follows_ = size_ == room;
    } else {
      const int64_t taken = std::min(room - size_, unread_);
      size_ += taken;
      unread_ -= taken;
      more_follows_ = unread_ > 0;
    }
  }

  /// No copy from the window may be under way.
  void drop(int64_t count) {
    assert(count >= 0 && count <= size_);
    size_ -= count;
    offset_ += count;
    if (read_ != nullptr) {
      std::memmove(staging_->data(), staging_->data() + count, size_);
    } else {
      data_ += count;
    }
  }

 private:
  const char* data_ = nullptr;
  int64_t unread_ = 0;
  const reader* read_ = nullptr;
  pinned_buffer* staging_ = nullptr;
  int64_t size_ = 0;
  int64_t offset_ = 0;
  bool more_follows_ = true;
};

}  // namespace anywarp::json::detail
