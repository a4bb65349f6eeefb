// Copies text to the device on a stream of its own, through two pinned buffers.
#pragma once

#include <cstring>
#include <functional>
#include <memory>

#include "../../detail/basics.cuh"

namespace anywarp::json {

/// Writes up to `room` more bytes, and returns how many. 0 means that the input has ended.
using reader = std::function<std::size_t(char* to, std::size_t room)>;

namespace detail {

using namespace anywarp::detail;

inline int64_t read_fully(const reader& read, char* to, int64_t room) {
  int64_t size = 0;
  while (size < room) {
    const std::size_t more = read(to + size, room - size);
    if (more == 0) break;
    if (more > static_cast<std::size_t>(room - size)) {
      throw invalid_input("the reader failed, or claims more bytes than it had room for");
    }
    size += static_cast<int64_t>(more);
  }
  return size;
}

inline reader reader_of(std::string_view text) {
  return [text](char* to, std::size_t room) mutable {
    const std::size_t size = text.copy(to, room);
    text.remove_prefix(size);
    return size;
  };
}

inline cudaMemoryType memory_type_of(const void* pointer) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, pointer), "identify the text's memory");
  return attributes.type;
}

class pinned_buffer {
 public:
  [[nodiscard]] char* data() const { return data_.get(); }
  [[nodiscard]] int64_t size() const { return size_; }

  /// Keeps the first `kept` bytes.
  void reserve(int64_t size, int64_t kept = 0) {
    if (size <= size_) return;
    char* memory = nullptr;
    if (cudaMallocHost(&memory, size) != cudaSuccess) {
      cudaGetLastError();
      throw out_of_memory("too little host memory to pin " + std::to_string(size) + " bytes");
    }
    if (kept > 0) std::memcpy(memory, data(), kept);
    data_.reset(memory);
    size_ = size;
  }

 private:
  struct unpin {
    void operator()(char* memory) const { cudaFreeHost(memory); }
  };

  std::unique_ptr<char, unpin> data_;
  int64_t size_ = 0;
};

/// Copies take turns at two slots, so that one can be filled while the other is on its way.
class uploads {
 public:
  uploads() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    stream_.reset(stream);
    for (auto& done : done_) {
      cudaEvent_t event = nullptr;
      check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
      done.reset(event);
    }
  }

  /// Once its last copy is done.
  pinned_buffer& staging(int slot) {
    check(cudaEventSynchronize(done_[slot].get()), "copy text");
    return staging_[slot];
  }

  void send(int slot, char* to, const char* from, int64_t size) {
    copy_async(to, from, size, stream_.get());
    check(cudaEventRecord(done_[slot].get(), stream_.get()), "record an event");
  }

  /// Holds a stream back until the slot's last copy is done.
  void hold(cudaStream_t stream, int slot) {
    check(cudaStreamWaitEvent(stream, done_[slot].get()), "wait for an event");
  }

  void drain() noexcept { cudaStreamSynchronize(stream_.get()); }

 private:
  struct destroy {
    void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
    void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
  };

  std::unique_ptr<std::remove_pointer_t<cudaStream_t>, destroy> stream_;
  std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, destroy> done_[2];
  pinned_buffer staging_[2];
};

}  // namespace detail
}  // namespace anywarp::json
