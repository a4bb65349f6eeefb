// Finds the values that a pointer leads to.
//
// Each step lists the children of the values so far as ragged rows, in one pass over the tape, so
// neither one long array nor many short ones is slow.
#pragma once

#include "../detail/selection.cuh"
#include "../for_each.cuh"
#include "document.cuh"
#include "pointer.cuh"

namespace anywarp::json {

/// What to do with a value of the wrong kind. One that is absent or null always gives a null.
enum class on_mismatch { fail, null };

/// What one `*` made of each value that it met, in Arrow's layout.
struct list_level {
  [[nodiscard]] int64_t size() const { return offsets.size() - 1; }

  buffer<int64_t> offsets;    // into the next level, or into the values
  buffer<unsigned> validity;  // a bit for each list, which is 0 if it is null
};

/// In a batch there is a row for each record, and each `*` makes a level of lists. In a single
/// document, the first `*` makes the rows; with none there is one row.
struct matches {
  [[nodiscard]] int64_t row_count() const { return lists.empty() ? ids.size() : lists[0].size(); }

  std::vector<list_level> lists;  // the outermost first
  buffer<int64_t> ids;            // for `document_view::with_id`; -1 where nothing is
};

namespace detail {

using namespace anywarp::detail;

/// Bit i of the result is `holds(i)`.
template <class Holds>
buffer<unsigned> make_bitmap(int64_t count, Holds holds, cudaStream_t stream) {
  buffer<unsigned> bitmap(divide_up(count, kWarp));
  for_each_index(bitmap.size() * kWarp, stream, [=, words = bitmap.data()] __device__(int64_t i) {
    const unsigned word = __ballot_sync(kAllLanes, i < count && holds(i));
    if (lane_in_warp() == 0) words[i / kWarp] = word;
  });
  return bitmap;
}

/// Throws if some `ids[i]` is a value other than null for which `fits` is false.
template <class Fits>
void refuse_mismatches(const document& parsed, const buffer<int64_t>& ids, Fits fits,
                       const std::string& complaint, const workspace& work) {
  scratch memory(work);
  const document_view view = parsed.view();
  const auto first = first_position::make(memory);
  for_each_index(ids.size(), work.stream(), [=, all = ids.data()] __device__(int64_t i) {
    const value found = view.with_id(all[i] < 0 ? -1 : all[i]);
    if (found.exists() && found.kind() != kind::null && !fits(found)) first.report(i);
  });
  const int64_t at = first.get(work.stream());
  if (at < 0) return;
  auto* facts = memory.take<int64_t>(2);
  for_each_index(1, work.stream(), [=, all = ids.data()] __device__(int64_t) {
    const auto starts_before = [&](int64_t record) { return view.record(record).id() <= all[at]; };
    facts[0] = static_cast<int64_t>(view.with_id(all[at]).kind());
    facts[1] = view.line_of(partition_point(0, view.record_count(), starts_before) - 1);
  });
  const std::vector<int64_t> found = download(facts, 2, work.stream());
  const char* const names[] = {
      "",         "",         "a boolean", "an integer", "an integer of 2^63 or more",
      "a double", "a string", "an array",  "an object"};
  throw invalid_input(complaint + ", but finds " + names[found[0]] +
                      (parsed.is_lines() ? " in line " + std::to_string(found[1])
                                         : " in match " + std::to_string(at)));
}

// On the way, a row that has found nothing holds the complement of its last id. So the rows stay
// in the order of the text, which is also that of their children.

struct child_rows {
  [[nodiscard]] auto view() const {
    return ragged_view(unchecked, static_cast<const int64_t*>(ids.data()),
                       static_cast<const int64_t*>(offsets.data()), offsets.size() - 1, 0,
                       ids.size());
  }

  buffer<int64_t> ids;
  buffer<int64_t> offsets;
};

/// The elements of the rows that are arrays, and with `members`, the values in objects.
inline child_rows find_children(const document& parsed, const buffer<int64_t>& rows, bool members,
                                const workspace& work) {
  scratch memory(work);
  const tape from = parsed.view().with_id(-1).tape();
  const int64_t* row_ids = rows.data();
  const int64_t row_count = rows.size();
  auto* is_row = memory.take_filled<unsigned>(divide_up(parsed.id_count(), kWarp), 0);
  for_each_index(row_count, work.stream(), [=] __device__(int64_t row) {
    if (const int64_t id = row_ids[row]; id >= 0) atomicOr(is_row + id / kWarp, 1U << id % kWarp);
  });
  const selection children = select_indices(
      parsed.id_count(),
      [=] __device__(int64_t id) -> bool {
        const int64_t parent = from.parents[id];
        if (parent < 0 || !has_bit(is_row[parent / kWarp], parent % kWarp)) return false;
        if (item_of(from.tags[parent]) == array_item) return !closes(item_of(from.tags[id]));
        return members && separator_of(from.tags[id]) == colon;
      },
      memory);
  child_rows found{buffer<int64_t>(children.size), buffer<int64_t>(row_count + 1)};
  for_each_index(parsed.id_count(), work.stream(),
                 [=, to = found.ids.data()] __device__(int64_t id) {
                   if (children.contains(id)) to[children.count_before(id)] = id;
                 });
  for_each_index(
      row_count + 1, work.stream(), [=, to = found.offsets.data()] __device__(int64_t row) {
        to[row] = row == row_count
                      ? children.size
                      : children.count_before(row_ids[row] < 0 ? ~row_ids[row] : row_ids[row]);
      });
  return found;
}

inline void follow_key(const document& parsed, const buffer<int64_t>& rows,
                       const pointer::step& step, const workspace& work) {
  const child_rows children = find_children(parsed, rows, true, work);
  scratch memory(work);
  const auto length = static_cast<int64_t>(step.key.size());
  char* name = memory.take<char>(length);
  copy_async(name, step.key.data(), length, work.stream());
  auto* found = memory.take_filled<unsigned long long>(rows.size(), 0xff);
  const document_view view = parsed.view();
  const auto lists = children.view();
  const int64_t index = step.index;
  anywarp::for_each(
      lists,
      [=] __device__(int64_t row, int64_t rank) {
        const value child = view.with_id(lists[row][rank]);
        const auto key = child.key();
        if (key ? *key == string_ref(name, length) : rank == index) {
          first_position{found + row}.report(child.id());
        }
      },
      work);
  for_each_index(rows.size(), work.stream(), [=, ids = rows.data()] __device__(int64_t row) {
    const auto id = static_cast<int64_t>(found[row]);
    if (ids[row] >= 0) ids[row] = id >= 0 ? id : ~ids[row];
  });
  work.wait();
}

inline list_level follow_star(const document& parsed, buffer<int64_t>& rows, const pointer& path,
                              on_mismatch mismatch, const workspace& work) {
  const auto is_array = [] __device__(const value& found) -> bool {
    return found.kind() == kind::array;
  };
  if (mismatch == on_mismatch::fail) {
    refuse_mismatches(parsed, rows, is_array, "a * in '" + path.text() + "' needs an array", work);
  }
  const document_view view = parsed.view();
  buffer<unsigned> validity = make_bitmap(
      rows.size(),
      [=, ids = rows.data()] __device__(int64_t row) -> bool {
        return is_array(view.with_id(ids[row]));
      },
      work.stream());
  child_rows children = find_children(parsed, rows, false, work);
  work.wait();
  rows = std::move(children.ids);
  return {std::move(children.offsets), std::move(validity)};
}

}  // namespace detail

/// Of members with the same key, the first counts. Waits for the stream.
inline matches select(const document& parsed, const pointer& path,
                      on_mismatch mismatch = on_mismatch::fail, const workspace& work = {}) {
  using namespace detail;
  matches found{{}, buffer<int64_t>(parsed.record_count())};
  for_each_index(found.ids.size(), work.stream(),
                 [view = parsed.view(), ids = found.ids.data()] __device__(int64_t record) {
                   ids[record] = view.record(record).id();
                 });
  for (const pointer::step& step : path.steps()) {
    if (step.every) {
      found.lists.push_back(follow_star(parsed, found.ids, path, mismatch, work));
    } else if (found.ids.size() > 0) {
      follow_key(parsed, found.ids, step, work);
    }
  }
  for_each_index(found.ids.size(), work.stream(), [ids = found.ids.data()] __device__(int64_t i) {
    if (ids[i] < 0) ids[i] = -1;
  });
  work.wait();
  if (!parsed.is_lines() && !found.lists.empty()) {
    // No rows at all would look like an empty array.
    if (found.lists[0].size() == 0 || found.lists[0].validity.to_host()[0] == 0) {
      throw invalid_input("there is no array for the first * in '" + path.text() + "'");
    }
    found.lists.erase(found.lists.begin());
  }
  return found;
}

}  // namespace anywarp::json
