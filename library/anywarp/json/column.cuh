// Extracts a typed column, in Arrow's layout in device memory.
#pragma once

#include "../expand.cuh"
#include "select.cuh"

namespace anywarp::json {
namespace detail {

template <class T>
struct column_type;

template <>
struct column_type<int64_t> {
  using values = buffer<int64_t>;
  static constexpr const char* kName = "integers";
  static constexpr const char* kArrowFormat = "l";
  __device__ static auto read(const value& from) { return from.as_int64(); }
};
template <>
struct column_type<double> {
  using values = buffer<double>;
  static constexpr const char* kName = "numbers";
  static constexpr const char* kArrowFormat = "g";
  __device__ static auto read(const value& from) { return from.as_double(); }
};
template <>
struct column_type<bool> {
  using values = buffer<unsigned>;
  static constexpr const char* kName = "booleans";
  static constexpr const char* kArrowFormat = "b";
  __device__ static auto read(const value& from) { return from.as_bool(); }
};
template <>
struct column_type<std::string> {
  using values = ragged<char>;
  static constexpr const char* kName = "strings";
  static constexpr const char* kArrowFormat = "U";
  __device__ static auto read(const value& from) { return from.as_string(); }
};

/// Null values are zero, false or empty.
template <class T>
void read_values(document_view view, const buffer<int64_t>& ids, buffer<T>& values,
                 const workspace& work) {
  values = buffer<T>(ids.size());
  for_each_index(ids.size(), work.stream(),
                 [=, from = ids.data(), to = values.data()] __device__(int64_t i) {
                   to[i] = column_type<T>::read(view.with_id(from[i])).value_or(0);
                 });
}

inline void read_values(document_view view, const buffer<int64_t>& ids, buffer<unsigned>& bits,
                        const workspace& work) {
  bits = make_bitmap(
      ids.size(),
      [=, from = ids.data()] __device__(int64_t i) -> bool {
        return view.with_id(from[i]).as_bool().value_or(false);
      },
      work.stream());
}

inline void read_values(document_view view, const buffer<int64_t>& ids, ragged<char>& strings,
                        const workspace& work) {
  strings = expand<char>(
      ids.begin(), ids.end(),
      [=] __device__(int64_t id) -> int64_t {
        const auto text = view.with_id(id).as_string();
        return text ? text->size : 0;
      },
      [=] __device__(int64_t id, int64_t rank) -> char {
        return view.with_id(id).as_string()->data[rank];
      },
      work);
}

}  // namespace detail

/// T is int64_t, double, bool or std::string. Rows and lists are as in `matches`.
template <class T>
struct column {
  [[nodiscard]] int64_t row_count() const { return lists.empty() ? value_count : lists[0].size(); }

  std::vector<list_level> lists;
  int64_t value_count = 0;
  /// A buffer of numbers, a buffer of words with a bit for each boolean, or a `ragged<char>`.
  typename detail::column_type<T>::values values;
  buffer<unsigned> validity;
};

/// A column of doubles takes integers too. Waits for the stream.
template <class T>
column<T> extract(const document& parsed, const pointer& path,
                  on_mismatch mismatch = on_mismatch::fail, const workspace& work = {}) {
  using type = detail::column_type<T>;
  matches found = select(parsed, path, mismatch, work);
  const auto fits = [] __device__(const value& from) -> bool {
    return type::read(from).has_value();
  };
  if (mismatch == on_mismatch::fail) {
    detail::refuse_mismatches(parsed, found.ids, fits,
                              "'" + path.text() + "' should lead to " + type::kName, work);
  }
  const document_view view = parsed.view();
  column<T> result{std::move(found.lists), found.ids.size(), {}, {}};
  result.validity = detail::make_bitmap(
      found.ids.size(),
      [=, ids = found.ids.data()] __device__(int64_t i) -> bool {
        return fits(view.with_id(ids[i]));
      },
      work.stream());
  detail::read_values(view, found.ids, result.values, work);
  work.wait();
  return result;
}

}  // namespace anywarp::json
