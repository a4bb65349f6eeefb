#include "libraries/sparse/pattern.h"

#include <climits>
#include <string>

#include "libraries/common/call.h"

namespace anywarp::sparse {
namespace {

/// Leaves room for the base, and for the last offset.
constexpr std::int64_t kLargestSize = INT_MAX - 1;

void run_body(Work& work, const std::function<void(Work&)>& body) {
  try {
    body(work);
  } catch (const WrongMatrix& wrong) {
    work.fail(wrong.what());
  }
}

}  // namespace

void out_of_range(const char* argument, const char* kind, std::int64_t position, std::int64_t value,
                  std::int64_t least, std::int64_t most) {
  using std::to_string;
  throw WrongMatrix(std::string(kind) + " " + to_string(position) + " of " + argument + " is " +
                    to_string(value) + ", which is not between " + to_string(least) + " and " +
                    to_string(most));
}

void run(const Handle& handle, std::function<void(Work&)> body) {
  libraries::submit(handle.stream, [body = std::move(body)](Work& work) { run_body(work, body); });
}

void run_and_wait(const Handle& handle, const std::function<void(Work&)>& body) {
  libraries::submit_and_wait(handle.stream, [&](Work& work) { run_body(work, body); });
}

void run_and_count(const Handle& handle, int* total, const std::function<int(Work&)>& body) {
  if (total != nullptr && !handle.has_device_scalars()) {
    return run_and_wait(handle, [&](Work& work) { *total = body(work); });
  }
  run(handle, [=](Work& work) {
    const int count = body(work);
    if (total != nullptr) write_indices(work, {&count, 1}, 0, {total}, "nnzTotalDevHostPtr");
  });
}

void require_small(std::int64_t size) {
  if (size > kLargestSize) libraries::unsupported("a size or a number of entries over 2147483646");
}

const int* read_indices(Work& work, Indices indices, int first, int end, std::vector<int>& copy,
                        const char* argument) {
  work.reads(libraries::bytes_of(indices.from(first).data, (end - first) * indices.element_size()),
             argument);
  if (indices.type == CUSPARSE_INDEX_32I) return static_cast<const int*>(indices.data);
  copy.resize(end);
  share(work, end - first, end - first, [&](std::size_t from, std::size_t to) {
    const auto* const wide = static_cast<const std::int64_t*>(indices.data);
    for (std::size_t i = first + from; i < first + to; ++i) {
      copy[i] = static_cast<int>(wide[i]);
      if (copy[i] != wide[i]) out_of_range(argument, "index or offset", i, wide[i], 0, INT_MAX);
    }
  });
  return copy.data();
}

std::vector<int> checked_indices(Work& work, Indices indices, int count, int base, int limit,
                                 const char* argument) {
  std::vector<int> checked(count);
  const Lines line{.argument = argument,
                   .width = limit,
                   .base = base,
                   .indices = read_indices(work, indices, 0, count, checked, argument)};
  share(work, count, count, [&](int first, int end) {
    for (int i = first; i < end; ++i) checked[i] = line.index(i);
  });
  return checked;
}

void write_indices(Work& work, std::span<const int> from, int base, Indices to,
                   const char* argument) {
  work.writes(libraries::bytes_of(to.data, from.size() * to.element_size()), argument);
  const auto add_base = [base](int index) { return index + base; };
  if (to.type == CUSPARSE_INDEX_32I) {
    std::ranges::transform(from, static_cast<int*>(to.data), add_base);
  } else {
    std::ranges::transform(from, static_cast<std::int64_t*>(to.data), add_base);
  }
}

Lines offsets_only(Work& work, Indices offsets, int count, int entries, int base,
                   std::vector<int>& copy, const char* argument) {
  Lines lines{.argument = argument, .count = count, .base = base};
  lines.offsets = read_indices(work, offsets, 0, count + 1, copy, argument);
  const auto offset = [&](int number, int least) {
    const int value = lines.offsets[number];
    if (value < least + base || value > entries + base) {
      out_of_range(argument, "offset", number, value, least + base, entries + base);
    }
    return value - base;
  };
  const int first = offset(0, 0);
  lines.entries = {first, offset(count, first)};
  return lines;
}

std::vector<int> line_of_each_entry(const Lines& lines) {
  std::vector<int> numbers(lines.size());
  for (int line = 0; line < lines.count; ++line) {
    const auto [first, end] = lines.line(line);
    std::fill_n(numbers.begin() + (first - lines.entries.first), end - first, line);
  }
  return numbers;
}

Pattern::Pattern(const char* argument, int width, std::vector<int> offsets,
                 std::vector<int> indices)
    : Lines{.argument = argument,
            .count = static_cast<int>(offsets.size() - 1),
            .width = width,
            .entries = {0, offsets.back()},
            .offsets = offsets.data(),
            .indices = indices.data()},
      own_offsets(std::move(offsets)),
      own_indices(std::move(indices)) {}

std::vector<Entry> entries_of(const Pattern& pattern) {
  std::vector<Entry> entries;
  entries.reserve(pattern.size());
  for (int line = 0; line < pattern.count; ++line) {
    for (auto [entry, end] = pattern.line(line); entry < end; ++entry) {
      entries.push_back({line, pattern.index(entry), pattern.position(entry)});
    }
  }
  return entries;
}

Pattern pattern_from(const char* argument, int count, int width, std::span<const Entry> entries) {
  std::vector<int> next(count + 1);
  for (const Entry& entry : entries) ++next[entry.line + 1];
  add_up(next);
  Pattern pattern(argument, width, next, std::vector<int>(entries.size()));
  pattern.positions.resize(entries.size());
  for (const Entry& entry : entries) {
    const int place = next[entry.line]++;
    pattern.own_indices[place] = entry.index;
    pattern.positions[place] = entry.position;
  }
  return pattern;
}

Pattern transposed(const Pattern& pattern) {
  std::vector<Entry> entries = entries_of(pattern);
  for (Entry& entry : entries) std::swap(entry.line, entry.index);
  return pattern_from(pattern.argument, pattern.width, pattern.count, entries);
}

void add_up(std::vector<int>& lengths) {
  std::int64_t total = 0;
  for (int& length : lengths) {
    total += length;
    if (total > kLargestSize) throw std::overflow_error("the result has over 2147483646 entries");
    length = static_cast<int>(total);
  }
}

std::vector<int> indices_in_use(const Work& work, const Lines& lines) {
  std::vector<int> used;
  if (!work.is_checked()) return used;
  for (auto [entry, end] = lines.entries; entry < end; ++entry) used.push_back(lines.index(entry));
  return used;
}

std::vector<int> lines_in_use(const Work& work, const Lines& lines) {
  std::vector<int> used;
  if (!work.is_checked()) return used;
  for (int line = 0; line < lines.count; ++line) {
    if (const auto [first, end] = lines.line(line); first < end) used.push_back(line);
  }
  return used;
}

}  // namespace anywarp::sparse
