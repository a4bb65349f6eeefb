// Navigates a parsed document, the same way in a kernel and in a copy on the host.
#pragma once

#include <cstring>
#include <cuda/std/optional>
#include <string_view>

#include "../buffer.cuh"

namespace anywarp::json {

/// Integers above INT64_MAX are `uint64`. A number with a fraction or an exponent is `real`.
enum class kind : unsigned char {
  missing,
  null,
  boolean,
  int64,
  uint64,
  real,
  string,
  array,
  object
};

namespace detail {

/// The low bits of a tag. Those of values have the numbers of their kinds.
enum item : unsigned char {
  end_of_record,
  null_item,
  boolean_item,
  int64_item,
  uint64_item,
  real_item,
  string_item,
  array_item,
  object_item,
  array_end,
  object_end,
};

/// The next two bits: what stands before the item.
enum separator : unsigned char { no_separator, comma, colon };

__host__ __device__ constexpr unsigned make_tag(unsigned item, unsigned before) {
  return item | before << 4;
}
__host__ __device__ constexpr item item_of(unsigned tag) { return static_cast<item>(tag & 15); }
__host__ __device__ constexpr separator separator_of(unsigned tag) {
  return static_cast<separator>(tag >> 4);
}
__host__ __device__ constexpr bool opens(item which) {
  return which == array_item || which == object_item;
}
__host__ __device__ constexpr bool closes(item which) { return which >= array_end; }

/// The text's keys, values and closing brackets, in order. The first and the last item are an
/// `end_of_record`, and in JSON Lines so is the end of each line.
struct tape {
  unsigned char* tags;
  /// A number's bits, a string's index, or the position of a bracket's partner.
  std::uint64_t* payloads;
  int64_t* parents;
  char* characters;
  int64_t* string_offsets;
};

}  // namespace detail

/// Unescaped UTF-8, which may hold NUL and does not end in one.
struct string_ref {
  __host__ __device__ string_ref(const char* data, int64_t size) : data(data), size(size) {}
  __host__ __device__ string_ref(const char* terminated) : data(terminated), size(0) {
    while (data[size] != 0) ++size;
  }
  string_ref(std::string_view text) : data(text.data()), size(static_cast<int64_t>(text.size())) {}
  string_ref(const std::string& text) : string_ref(std::string_view(text)) {}

  [[nodiscard]] std::string_view view() const { return {data, static_cast<std::size_t>(size)}; }

  __host__ __device__ friend bool operator==(string_ref a, string_ref b) {
    if (a.size != b.size) return false;
    for (int64_t i = 0; i < a.size; ++i) {
      if (a.data[i] != b.data[i]) return false;
    }
    return true;
  }
  __host__ __device__ friend bool operator!=(string_ref a, string_ref b) { return !(a == b); }

  const char* data;
  int64_t size;
};

/// What is not there is a `missing` value, from which every step leads to another.
class value {
  template <class T>
  using optional = cuda::std::optional<T>;

 public:
  class iterator;

  __host__ __device__ value(const detail::tape& tape, int64_t id) : tape_(tape), id_(id) {}

  /// Rises in the order of the text. -1 if it is missing.
  [[nodiscard]] __host__ __device__ int64_t id() const { return id_; }
  [[nodiscard]] __host__ __device__ bool exists() const { return id_ >= 0; }
  [[nodiscard]] __host__ __device__ json::kind kind() const {
    return static_cast<json::kind>(item());
  }

  // Each of these is empty for a value of another kind, or one that does not fit.

  [[nodiscard]] __host__ __device__ optional<bool> as_bool() const {
    if (kind() != kind::boolean) return {};
    return payload() != 0;
  }
  [[nodiscard]] __host__ __device__ optional<int64_t> as_int64() const {
    if (kind() != kind::int64) return {};
    return payload();
  }
  [[nodiscard]] __host__ __device__ optional<std::uint64_t> as_uint64() const {
    if (kind() != kind::uint64 && !(kind() == kind::int64 && payload() >= 0)) return {};
    return tape_.payloads[id_];
  }
  /// Integers are rounded to the nearest double.
  [[nodiscard]] __host__ __device__ optional<double> as_double() const {
    if (kind() == kind::int64) return static_cast<double>(payload());
    if (kind() == kind::uint64) return static_cast<double>(tape_.payloads[id_]);
    if (kind() != kind::real) return {};
    const std::uint64_t bits = tape_.payloads[id_];
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
  }
  [[nodiscard]] __host__ __device__ optional<string_ref> as_string() const {
    if (kind() != kind::string) return {};
    const int64_t* offset = tape_.string_offsets + payload();
    return string_ref(tape_.characters + offset[0], offset[1] - offset[0]);
  }
  /// Of a member of an object.
  [[nodiscard]] __host__ __device__ optional<string_ref> key() const {
    if (!exists() || detail::separator_of(tape_.tags[id_]) != detail::colon) return {};
    return value(tape_, id_ - 1).as_string();
  }

  [[nodiscard]] __host__ __device__ value parent() const {
    return {tape_, exists() ? tape_.parents[id_] : -1};
  }
  /// The children of an object are its members' values.
  [[nodiscard]] __host__ __device__ value first_child() const {
    if (!detail::opens(item()) || payload() == id_ + 1) return {tape_, -1};
    return {tape_, id_ + (kind() == kind::object ? 2 : 1)};
  }
  [[nodiscard]] __host__ __device__ value next_sibling() const {
    if (!exists()) return *this;
    const int64_t next = last_id() + 1;
    if (detail::separator_of(tape_.tags[next]) != detail::comma) return {tape_, -1};
    return {tape_, detail::separator_of(tape_.tags[id_]) == detail::colon ? next + 1 : next};
  }
  /// The ids of all that it holds lie up to this one.
  [[nodiscard]] __host__ __device__ int64_t last_id() const {
    return detail::opens(item()) ? payload() : id_;
  }

  // These walk over the children.

  [[nodiscard]] __host__ __device__ int64_t size() const {
    int64_t count = 0;
    for (value child = first_child(); child.exists(); child = child.next_sibling()) ++count;
    return count;
  }
  /// The first member with that key.
  __host__ __device__ value operator[](string_ref name) const {
    if (kind() != kind::object) return {tape_, -1};
    value child = first_child();
    while (child.exists() && *child.key() != name) child = child.next_sibling();
    return child;
  }
  __host__ __device__ value operator[](int64_t index) const { return at(index); }
  [[nodiscard]] __host__ __device__ value at(int64_t index) const {
    if (kind() != kind::array || index < 0) return {tape_, -1};
    value child = first_child();
    for (; child.exists() && index > 0; --index) child = child.next_sibling();
    return child;
  }

  [[nodiscard]] __host__ __device__ iterator begin() const;
  [[nodiscard]] __host__ __device__ iterator end() const;

  [[nodiscard]] __host__ __device__ const detail::tape& tape() const { return tape_; }

 private:
  [[nodiscard]] __host__ __device__ detail::item item() const {
    return exists() ? detail::item_of(tape_.tags[id_]) : detail::end_of_record;
  }
  [[nodiscard]] __host__ __device__ int64_t payload() const {
    return static_cast<int64_t>(tape_.payloads[id_]);
  }

  detail::tape tape_;
  int64_t id_;
};

class value::iterator {
 public:
  __host__ __device__ explicit iterator(const value& at) : at_(at) {}
  __host__ __device__ value operator*() const { return at_; }
  __host__ __device__ iterator& operator++() {
    at_ = at_.next_sibling();
    return *this;
  }
  __host__ __device__ bool operator==(const iterator& other) const {
    return at_.id() == other.at_.id();
  }
  __host__ __device__ bool operator!=(const iterator& other) const { return !(*this == other); }

 private:
  value at_;
};

__host__ __device__ inline value::iterator value::begin() const { return iterator(first_child()); }
__host__ __device__ inline value::iterator value::end() const { return iterator({tape_, -1}); }

}  // namespace anywarp::json
