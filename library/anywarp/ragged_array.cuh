// Rows of any length that own their memory.
#pragma once

#include <limits>
#include <vector>

#include "ragged_view.cuh"

namespace anywarp {

template <class T, class Offset = int64_t>
class ragged;

namespace detail {

/// How a ragged array keeps elements of type T.
template <class T>
struct storage_of {
  using owner = buffer<T>;
  using on_host = T;
  static T* handle(const owner& values) { return values.data(); }
};
template <class T, class Offset>
struct storage_of<ragged<T, Offset>> {
  using owner = ragged<T, Offset>;
  using on_host = std::vector<typename storage_of<T>::on_host>;
  static auto handle(const owner& values) { return values.view(); }
};

template <class Values>
struct storage_of<row_view<Values>> {
  static_assert(sizeof(Values) == 0,
                "the elements are rows of another array; map them to values, or work on the "
                "inner array");
};

template <class Offset>
void check_fits(int64_t count) {
  if (static_cast<std::uint64_t>(count) > std::uint64_t{std::numeric_limits<Offset>::max()}) {
    throw invalid_input(std::to_string(count) + " elements are too many for indices of " +
                        std::to_string(8 * sizeof(Offset)) + " bits");
  }
}

}  // namespace detail

/// T is trivially copyable, or is another `ragged`.
template <class T, class Offset>
class ragged {
  using storage = detail::storage_of<T>;

 public:
  using values_type = typename storage::owner;
  using host_type = std::vector<std::vector<typename storage::on_host>>;

  ragged() = default;

  explicit ragged(const host_type& rows) {
    std::vector<typename storage::on_host> values;
    std::vector<Offset> offsets{0};
    for (const auto& row : rows) {
      values.insert(values.end(), row.begin(), row.end());
      detail::check_fits<Offset>(static_cast<int64_t>(values.size()));
      offsets.push_back(static_cast<Offset>(values.size()));
    }
    values_ = values_type(values);
    offsets_ = buffer<Offset>(offsets);
    range_ = {0, values_.size()};
  }

  explicit ragged(std::initializer_list<typename host_type::value_type> rows)
      : ragged(host_type(rows)) {}

  /// Takes the buffers over, unless the offsets are wrong. There is one more offset than rows.
  ragged(values_type&& values, buffer<Offset>&& offsets, const workspace& work = {})
      : range_(detail::check_offsets(offsets.data(), std::max<int64_t>(offsets.size() - 1, 0),
                                     values.size(), work)),
        values_(std::move(values)),
        offsets_(std::move(offsets)) {}

  /// The offsets must rise from 0 to the number of values.
  ragged(unchecked_t, values_type&& values, buffer<Offset>&& offsets)
      : range_{0, values.size()}, values_(std::move(values)), offsets_(std::move(offsets)) {}

  /// The number of rows.
  [[nodiscard]] int64_t size() const { return std::max<int64_t>(offsets_.size() - 1, 0); }
  [[nodiscard]] int64_t element_count() const { return view().element_count(); }
  [[nodiscard]] const values_type& values() const { return values_; }
  [[nodiscard]] const buffer<Offset>& offsets() const { return offsets_; }

  /// What lambdas and kernels capture.
  [[nodiscard]] auto view() const& {
    const detail::value_range range = size() == 0 ? detail::value_range{} : range_;
    return ragged_view(unchecked, storage::handle(values_),
                       static_cast<const Offset*>(offsets_.data()), size(), range.first,
                       range.last);
  }
  template <class Other>
  [[nodiscard]] auto with_values(Other other) const& {
    return view().with_values(other);
  }
  [[nodiscard]] auto indices() const& { return view().indices(); }
  // A view of a temporary would outlive its memory.
  void view() && = delete;
  template <class Other>
  void with_values(Other) && = delete;
  void indices() && = delete;

  /// Waits for the stream.
  [[nodiscard]] host_type to_host(cudaStream_t stream = nullptr) const {
    const auto values = values_.to_host(stream);
    const auto offsets = offsets_.to_host(stream);
    host_type rows;
    for (int64_t row = 0; row < size(); ++row) {
      rows.emplace_back(values.begin() + offsets[row], values.begin() + offsets[row + 1]);
    }
    return rows;
  }

 private:
  detail::value_range range_{};
  values_type values_;
  buffer<Offset> offsets_;
};

/// The result would outlive the array. Give that a name first.
template <class T, class Offset, class Function>
void map(ragged<T, Offset>&&, Function) = delete;

namespace detail {

template <class T, class View>
ragged<T> collect_rows(const View& rows, const workspace& work) {
  buffer<T> values(rows.element_count());
  buffer<int64_t> offsets(rows.size() + 1);
  for_each_index(values.size(), work.stream(), [rows, to = values.data()] __device__(int64_t i) {
    to[i] = element_at(rows.values(), rows.first_offset() + i);
  });
  for_each_index(offsets.size(), work.stream(), [rows, to = offsets.data()] __device__(int64_t r) {
    to[r] = r == 0 ? 0 : rows.offset(r) - rows.first_offset();
  });
  return {unchecked, std::move(values), std::move(offsets)};
}

}  // namespace detail

/// Stores the rows, with offsets that start at 0. This is how a `map` becomes an array.
template <class T = void, class Rows>
auto collect(const Rows& rows, const workspace& work = {}) {
  return detail::collect_rows<detail::named_or_element_t<T, detail::values_t<Rows>>>(rows.view(),
                                                                                     work);
}

}  // namespace anywarp
