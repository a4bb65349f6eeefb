// Validates and parses JSON (RFC 8259), JSON Lines and documents in a row on the device.
#pragma once

#include <optional>
#include <string_view>

#include "detail/line_chunks.cuh"
#include "detail/passes.cuh"
#include "detail/window.cuh"

namespace anywarp::json {

/// Text in memory of any kind, or text that a reader brings.
class input {
 public:
  input(const char* data, int64_t size) : data_(data), size_(size) {}
  input(std::string_view text) : input(text.data(), static_cast<int64_t>(text.size())) {}
  input(const std::string& text) : input(std::string_view(text)) {}
  input(const char* terminated) : input(std::string_view(terminated)) {}
  input(const buffer<char>& text) : input(text.data(), text.size()) {}
  /// A single document is read straight into pinned memory if its size is given.
  explicit input(reader read, int64_t size = -1) : size_(size), read_(std::move(read)) {}

 private:
  friend class parser;

  const char* data_ = nullptr;
  int64_t size_;
  reader read_;
};

struct options {
  cudaStream_t stream = nullptr;
  /// How much text is copied at a time, and so about the size of a batch of records.
  int64_t chunk_bytes = 32 << 20;
  /// Round integers that do not fit 64 bits, instead of refusing them.
  bool big_integers_as_doubles = false;
  /// Read NaN, Infinity and -Infinity as doubles, as Python's json module does.
  bool allow_nan = false;
};

/// It keeps its device memory and pinned buffers, so only its first call pays for them. Every call
/// waits for its result. One host thread may use it at a time.
class parser {
 public:
  using batch_handler = std::function<void(const document&)>;
  using error_handler = std::function<void(const parse_error&)>;

  explicit parser(const options& settings = {})
      : chunk_bytes_(settings.chunk_bytes),
        passes_(settings.stream, settings.big_integers_as_doubles, settings.allow_nan) {
    if (chunk_bytes_ < kHeadBytes || chunk_bytes_ > kMostBytes) {
      throw invalid_input("chunk_bytes must lie between 4 and " + std::to_string(kMostBytes));
    }
  }

  /// Returns the first error, if there is one.
  [[nodiscard]] std::optional<parse_error> validate(const input& text) {
    return error_of([&] { read_document(text, own_, false); });
  }

  /// Throws the first `parse_error`.
  [[nodiscard]] document parse(const input& text) {
    document result;
    parse(text, result);
    return result;
  }
  /// Reuses the document's memory. It is empty after an error.
  void parse(const input& text, document& into) { read_document(text, into, true); }

  /// Hands over the records in batches, in order, each valid during the call. Blank lines are
  /// skipped. So are bad ones, if there is a handler to tell; otherwise the first is thrown, after
  /// the batches before its own.
  void parse_lines(const input& text, const batch_handler& on_batch,
                   const error_handler& on_error = {}) {
    if (!on_batch) throw invalid_input("parse_lines needs a function for the batches");
    read_lines(text, on_batch, on_error);
  }
  void validate_lines(const input& text, const error_handler& on_error = {}) {
    read_lines(text, {}, on_error);
  }

  /// Hands over documents in a row, as jq writes them, in batches like those of `parse_lines`.
  /// Nothing tells where a bad document ends, so the first error is thrown, after all the documents
  /// before it.
  void parse_concatenated(const input& text, const batch_handler& on_batch) {
    if (!on_batch) throw invalid_input("parse_concatenated needs a function for the batches");
    read_concatenated(text, on_batch);
  }
  /// Returns the first error, if there is one.
  [[nodiscard]] std::optional<parse_error> validate_concatenated(const input& text) {
    return error_of([&] { read_concatenated(text, {}); });
  }

  /// The device memory that it holds.
  [[nodiscard]] int64_t bytes() const {
    return passes_.bytes() + own_.bytes() + copies_[0].size() + copies_[1].size();
  }

 private:
  static constexpr int64_t kHeadBytes = 4;

  /// However a call ends, nothing goes on reading the caller's memory.
  struct call_guard {
    explicit call_guard(parser& owner) : owner(owner) {
      if (owner.busy_) throw invalid_input("a parser cannot be used by its own handlers");
      owner.busy_ = true;
    }
    call_guard(const call_guard&) = delete;
    call_guard& operator=(const call_guard&) = delete;
    ~call_guard() {
      owner.uploads_.drain();
      cudaStreamSynchronize(owner.stream());
      owner.busy_ = false;
    }
    parser& owner;
  };

  [[nodiscard]] cudaStream_t stream() const { return passes_.work().stream(); }

  static std::optional<parse_error> error_of(const std::function<void()>& read) {
    try {
      read();
    } catch (const parse_error& error) {
      return error;
    }
    return std::nullopt;
  }

  static cudaMemoryType place_of(const input& text) {
    if (text.read_ || text.size_ == 0) return cudaMemoryTypeUnregistered;
    if (text.size_ < 0 || text.data_ == nullptr)
      throw invalid_input("the text is null, or its size is negative");
    return detail::memory_type_of(text.data_);
  }
  static reader reader_for(const input& text) {
    return text.read_ ? text.read_
                      : detail::reader_of({text.data_, static_cast<std::size_t>(text.size_)});
  }
  static unsigned char* bytes_of(const buffer<char>& copy) {
    return reinterpret_cast<unsigned char*>(copy.data());
  }
  static void check_size(int64_t size) {
    if (size > kMostBytes) throw parse_error(cause::too_large, kMostBytes, 0);
  }
  int check_device_encoding(const char* data, int64_t size) const {
    const auto head = detail::download(data, std::min(size, kHeadBytes), stream());
    return detail::check_encoding({head.data(), head.size()});
  }

  static std::string read_all(const reader& read) {
    std::string all;
    int64_t size = 0;
    for (int64_t room = 0; size == room;) {
      check_size(size);
      room = std::min(2 * size + 4096, kMostBytes + 1);
      all.resize(room);
      size += detail::read_fully(read, all.data() + size, room - size);
    }
    all.resize(size);
    return all;
  }

  void read_document(const input& given, document& into, bool with_values) {
    const call_guard guard(*this);
    detail::passes::clear(into);
    const bool unsized = given.read_ && given.size_ < 0;
    const std::string all = unsized ? read_all(given.read_) : std::string();
    const input text = unsized ? input(all) : given;
    check_size(text.size_);
    const cudaMemoryType place = place_of(text);
    int64_t origin = 0;
    if (place == cudaMemoryTypeDevice || place == cudaMemoryTypeManaged) {
      origin = static_cast<int64_t>(reinterpret_cast<std::uintptr_t>(text.data_) % 16);
      passes_.start(
          {reinterpret_cast<const unsigned char*>(text.data_) - origin,
           origin + check_device_encoding(text.data_, text.size_), origin + text.size_, false},
          into, with_values);
      passes_.advance(origin + text.size_);
    } else {
      upload_document(text, place == cudaMemoryTypeHost, into, with_values);
    }
    if (const auto faults = passes_.finish(); !faults.empty()) {
      throw parse_error(faults[0].why, faults[0].position - origin,
                        passes_.line_of(faults[0].position), faults[0].cure);
    }
  }

  void upload_document(const input& text, bool pinned, document& into, bool with_values) {
    detail::reserve(copies_[0], text.size_);
    const reader read = reader_for(text);
    // The stream may still be filling pinned text.
    if (pinned) passes_.work().wait();
    int64_t sent = 0;
    for (int slot = 0; sent == 0 || sent < text.size_; slot = 1 - slot) {
      const int64_t size = std::min(chunk_bytes_, text.size_ - sent);
      const char* from = pinned ? text.data_ + sent : stage(slot, read, size);
      if (sent == 0) {
        const int mark = detail::check_encoding({from, static_cast<std::size_t>(size)});
        passes_.start({bytes_of(copies_[0]), mark, text.size_, false}, into, with_values);
      }
      uploads_.send(slot, copies_[0].data() + sent, from, size);
      uploads_.hold(stream(), slot);
      passes_.advance(sent += size);
      if (size == 0) break;
    }
    if (char more = 0; text.read_ && read(&more, 1) != 0) {
      throw invalid_input("the input is longer than its stated size");
    }
  }

  const char* stage(int slot, const reader& read, int64_t size) {
    detail::pinned_buffer& staging = uploads_.staging(slot);
    staging.reserve(size);
    if (detail::read_fully(read, staging.data(), size) < size) {
      throw invalid_input("the input is shorter than its stated size");
    }
    return staging.data();
  }

  void read_lines(const input& text, const batch_handler& on_batch, const error_handler& on_error) {
    const call_guard guard(*this);
    const cudaMemoryType place = place_of(text);
    const reader read = reader_for(text);
    passes_.work().wait();
    detail::chunk_source next = detail::chunks_from_reader(read, uploads_, chunk_bytes_);
    if (place != cudaMemoryTypeUnregistered) {
      // The host cannot look for the ends of lines in device memory, so that is one chunk.
      next = detail::chunks_in_place({text.data_, static_cast<std::size_t>(text.size_)},
                                     place == cudaMemoryTypeHost ? chunk_bytes_ : text.size_);
    }
    const auto send = [&](int slot) {
      const std::string_view chunk = next(slot);
      const auto size = static_cast<int64_t>(chunk.size());
      check_size(size);
      detail::reserve(copies_[slot], size);
      uploads_.send(slot, copies_[slot].data(), chunk.data(), size);
      return size;
    };

    int64_t offset = 0;
    int64_t line = 1;
    for (int64_t slot = 0, size = send(0); size > 0; slot = 1 - slot) {
      uploads_.hold(stream(), static_cast<int>(slot));
      const int mark = offset == 0 ? check_device_encoding(copies_[slot].data(), size) : 0;
      const detail::text chunk{bytes_of(copies_[slot]), mark, size, true};
      passes_.start(chunk, own_, on_batch != nullptr);
      passes_.advance(size);
      const int64_t next_size = send(static_cast<int>(1 - slot));

      const std::vector<detail::fault> faults = passes_.finish(line);
      for (const detail::fault& found : faults) {
        const parse_error error(found.why, offset + found.position, line + found.line, found.cure);
        if (!on_error) throw error;
        on_error(error);
      }
      if (on_batch && !faults.empty()) {
        passes_.blank_bad_lines(bytes_of(copies_[slot]));
        passes_.start(chunk, own_, true);
        passes_.advance(size);
        if (!passes_.finish(line).empty()) throw error("internal error: a bad line was missed");
      }
      if (on_batch && own_.record_count() > 0) on_batch(own_);
      offset += std::exchange(size, next_size);
      line += passes_.line_count() - 1;
    }
  }

  /// Only parsing tells where a document ends, so each round starts at the one that the last round
  /// cut off. It takes at least twice that much text, which keeps the total work linear.
  void read_concatenated(const input& text, const batch_handler& on_batch) {
    const call_guard guard(*this);
    const bool in_place = place_of(text) != cudaMemoryTypeUnregistered;
    const reader read = reader_for(text);
    passes_.work().wait();
    detail::pinned_buffer& staging = uploads_.staging(0);
    detail::window rest =
        in_place ? detail::window(text.data_, text.size_) : detail::window(read, staging);
    for (int64_t line = 1; rest.more_follows();) {
      if (rest.size() > kMostBytes) {
        throw parse_error(cause::too_large, rest.offset() + kMostBytes, 0);
      }
      const int64_t usual =
          in_place ? chunk_bytes_
                   : detail::next_chunk_size(chunk_bytes_, rest.offset(), staging.size());
      rest.widen_to(std::min(std::max(usual, 2 * rest.size()), kMostBytes + 1));
      detail::reserve(copies_[0], rest.size());
      detail::copy_async(copies_[0].data(), rest.data(), rest.size(), stream());
      const int mark =
          rest.offset() == 0 ? check_device_encoding(copies_[0].data(), rest.size()) : 0;
      passes_.start({bytes_of(copies_[0]), mark, rest.size(), false}, own_, on_batch != nullptr);
      passes_.advance(rest.size());

      const auto [whole, fault] = passes_.finish_concatenated(line, rest.more_follows());
      if (on_batch && whole.count > 0) on_batch(own_);
      if (fault) {
        throw parse_error(fault->why, rest.offset() + fault->position,
                          line - 1 + passes_.line_of(fault->position), fault->cure);
      }
      line += whole.newlines;
      rest.drop(whole.end);
    }
  }

  int64_t chunk_bytes_;
  detail::passes passes_;
  detail::uploads uploads_;
  buffer<char> copies_[2];
  document own_;
  bool busy_ = false;
};

}  // namespace anywarp::json
