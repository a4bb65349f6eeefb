// A parsed document in device memory, and its copy on the host.
#pragma once

#include <vector>

#include "value.cuh"

namespace anywarp::json {

namespace detail {

class passes;

struct tape_sizes {
  int64_t items = 0;
  int64_t strings = 0;
  int64_t characters = 0;
  int64_t records = 0;
};

}  // namespace detail

/// A single document is one record. A batch has one for each good line, or each document in a row.
class document_view {
 public:
  document_view(const detail::tape& tape, const int64_t* roots, const int64_t* lines,
                int64_t records)
      : tape_(tape), roots_(roots), lines_(lines), records_(records) {}

  [[nodiscard]] __host__ __device__ int64_t record_count() const { return records_; }
  [[nodiscard]] __host__ __device__ value record(int64_t index) const {
    return {tape_, index >= 0 && index < records_ ? roots_[index] : -1};
  }
  [[nodiscard]] __host__ __device__ value root() const { return record(0); }
  /// In a batch, the line of the whole input in which the record starts, from 1.
  [[nodiscard]] __host__ __device__ int64_t line_of(int64_t record) const { return lines_[record]; }
  /// The value with that `id()`.
  [[nodiscard]] __host__ __device__ value with_id(int64_t id) const { return {tape_, id}; }

 private:
  detail::tape tape_;
  const int64_t* roots_;
  const int64_t* lines_;
  int64_t records_;
};

/// Its values last as long as it does.
class host_document : public document_view {
 public:
  host_document(host_document&&) = default;
  host_document& operator=(host_document&&) = default;

 private:
  friend class document;

  struct arrays {
    std::vector<unsigned char> tags;
    std::vector<std::uint64_t> payloads;
    std::vector<int64_t> parents;
    std::vector<char> characters;
    std::vector<int64_t> string_offsets;
    std::vector<int64_t> roots;
    std::vector<int64_t> lines;
  };

  explicit host_document(arrays from)
      : document_view({from.tags.data(), from.payloads.data(), from.parents.data(),
                       from.characters.data(), from.string_offsets.data()},
                      from.roots.data(), from.lines.data(),
                      static_cast<int64_t>(from.roots.size())),
        arrays_(std::move(from)) {}

  arrays arrays_;
};

/// It does not refer to the text, nor to the parser.
class document {
 public:
  /// For kernels and device lambdas.
  [[nodiscard]] document_view view() const& {
    return {tape(), roots_.data(), lines_.data(), record_count()};
  }
  void view() && = delete;
  [[nodiscard]] int64_t record_count() const { return sizes().records; }
  /// Whether it is a batch of records, of JSON Lines or of documents in a row.
  [[nodiscard]] bool is_lines() const { return is_lines_; }
  /// All ids are below this.
  [[nodiscard]] int64_t id_count() const { return sizes().items; }

  [[nodiscard]] host_document to_host() const {
    using anywarp::detail::download;
    const detail::tape_sizes used = sizes();
    return host_document(
        {download(tags_.data(), used.items, nullptr),
         download(payloads_.data(), used.items, nullptr),
         download(parents_.data(), used.items, nullptr),
         download(characters_.data(), used.characters, nullptr),
         download(string_offsets_.data(), used.items == 0 ? 0 : used.strings + 1, nullptr),
         download(roots_.data(), used.records, nullptr),
         download(lines_.data(), used.records, nullptr)});
  }

  /// The device memory that it holds.
  [[nodiscard]] int64_t bytes() const {
    return tags_.size() + characters_.size() +
           8 * (payloads_.size() + parents_.size() + string_offsets_.size() + roots_.size() +
                lines_.size());
  }

 private:
  friend class detail::passes;

  [[nodiscard]] detail::tape tape() const {
    return {tags_.data(), payloads_.data(), parents_.data(), characters_.data(),
            string_offsets_.data()};
  }
  /// One that was moved from is empty.
  [[nodiscard]] detail::tape_sizes sizes() const {
    return tags_.size() == 0 ? detail::tape_sizes{} : sizes_;
  }

  buffer<unsigned char> tags_;
  buffer<std::uint64_t> payloads_;
  buffer<int64_t> parents_;
  buffer<char> characters_;
  buffer<int64_t> string_offsets_;
  buffer<int64_t> roots_;
  buffer<int64_t> lines_;
  detail::tape_sizes sizes_;
  bool is_lines_ = false;
};

}  // namespace anywarp::json
