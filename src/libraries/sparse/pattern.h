// Where a sparse matrix has its entries, in the one form that all the arithmetic takes.
//
// That form is CSR with 32-bit indices. A line is a row or a column, whichever is compressed:
//
//     offsets  0 2 2 3        line 0 has entries 0 and 1, line 1 none, and line 2 entry 2
//     indices  0 4 1          where each entry lies in its line
//
// A program's own arrays are used in place when they have this form. Nothing in them is trusted,
// so each offset and index is tested as it is read. That costs less than a pass of its own, and
// holds even if the program changes them meanwhile.
#pragma once

#include <stdexcept>
#include <vector>

#include "libraries/sparse/numbers.h"

namespace anywarp::sparse {

/// What a body or a part throws when device memory describes no valid matrix.
struct WrongMatrix : std::runtime_error {
  using runtime_error::runtime_error;
};
/// For element `position` of an array, which should be at least `least` and at most `most`.
[[noreturn]] void out_of_range(const char* argument, const char* kind, std::int64_t position,
                               std::int64_t value, std::int64_t least, std::int64_t most);

/// As libraries::submit and its kin, where WrongMatrix becomes the device's sticky error.
void run(const Handle& handle, std::function<void(Work&)> body);
void run_and_wait(const Handle& handle, const std::function<void(Work&)>& body);
/// Puts what the body gives in `total`, if that is not null. On the host, the call waits for it.
void run_and_count(const Handle& handle, int* total, const std::function<int(Work&)>& body);

/// Refuses a size that 32-bit indices cannot count.
void require_small(std::int64_t size);

/// An array of indices in device memory.
struct Indices {
  void* data = nullptr;
  cusparseIndexType_t type = CUSPARSE_INDEX_32I;

  [[nodiscard]] std::size_t element_size() const { return type == CUSPARSE_INDEX_64I ? 8 : 4; }
  [[nodiscard]] Indices from(std::int64_t first) const {
    return {static_cast<char*>(data) + first * element_size(), type};
  }
};
inline Indices indices_at(const int* data) { return {const_cast<int*>(data)}; }

/// Names and reads elements `first` to `end`. The result is `indices` itself, or else `copy`.
const int* read_indices(Work& work, Indices indices, int first, int end, std::vector<int>& copy,
                        const char* argument);
/// A copy that counts from 0, and whose elements are known to be below `limit`.
std::vector<int> checked_indices(Work& work, Indices indices, int count, int base, int limit,
                                 const char* argument);
void write_indices(Work& work, std::span<const int> from, int base, Indices to,
                   const char* argument);

struct Stretch {
  int first;
  int end;
};

/// A loop takes a copy of this, which the compiler can keep in registers.
struct Lines {
  const char* argument = "";
  int count = 0;
  int width = 0;
  int base = 0;
  Stretch entries{0, 0};
  const int* offsets = nullptr;
  const int* indices = nullptr;

  [[nodiscard]] Stretch line(int number) const {
    const int first = offsets[number];
    const int end = offsets[number + 1];
    const int least = entries.first + base;
    const int most = entries.end + base;
    if (first < least || first > most) out_of_range(argument, "offset", number, first, least, most);
    if (end < first || end > most) out_of_range(argument, "offset", number + 1, end, first, most);
    return {first - base, end - base};
  }
  [[nodiscard]] int index(int entry) const {
    const int stored = indices[entry];
    const unsigned value = static_cast<unsigned>(stored) - base;
    if (value >= static_cast<unsigned>(width)) {
      out_of_range(argument, "index", entry, stored, base, width - 1 + base);
    }
    return static_cast<int>(value);
  }
  [[nodiscard]] std::int64_t size() const { return entries.end - entries.first; }
};

/// Names and reads the offsets of lines with at most `entries`. They have no indices yet.
Lines offsets_only(Work& work, Indices offsets, int count, int entries, int base,
                   std::vector<int>& copy, const char* argument);
std::vector<int> line_of_each_entry(const Lines& lines);

/// Lines, with those of their arrays that are not the program's.
struct Pattern : Lines {
  Pattern() = default;
  Pattern(Pattern&&) = default;
  Pattern& operator=(Pattern&&) = default;
  /// From arrays that count from 0.
  Pattern(const char* argument, int width, std::vector<int> offsets, std::vector<int> indices);

  /// Where an entry's value lies in the program's array.
  [[nodiscard]] int position(int entry) const {
    return positions.empty() ? entry : positions[entry];
  }

  std::vector<int> own_offsets;
  std::vector<int> own_indices;
  std::vector<int> positions;  ///< empty where the entries are in the program's order
};

struct Entry {
  int line;
  int index;
  int position;
};
std::vector<Entry> entries_of(const Pattern& pattern);
/// The entries of a line keep their order.
Pattern pattern_from(const char* argument, int count, int width, std::span<const Entry> entries);
/// Its indices are sorted.
Pattern transposed(const Pattern& pattern);
/// Turns the length of line i, in element i + 1, into offsets.
void add_up(std::vector<int>& lengths);

/// For name_rows, and empty unless the work is checked.
std::vector<int> indices_in_use(const Work& work, const Lines& lines);
std::vector<int> lines_in_use(const Work& work, const Lines& lines);

}  // namespace anywarp::sparse
