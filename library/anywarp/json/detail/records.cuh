// The kernels that deal with lines as such.
#pragma once

#include "../../for_each.cuh"
#include "emit.cuh"

namespace anywarp::json::detail {

/// Writes what stands before the first record.
inline void start_records(const tape& to, line_starts lines, bool with_values,
                          cudaStream_t stream) {
  for_each_index(1, stream, [=] __device__(int64_t) {
    to.tags[0] = end_of_record;
    if (with_values) to.payloads[0] = 0;
    lines.positions[0] = 0;
    lines.items[0] = kFirstItem;
  });
}

/// Lists the lines that are not blank, and returns their number.
inline int64_t list_records(const unsigned char* tags, line_starts lines, int64_t count,
                            int64_t first_line, int64_t* roots, int64_t* numbers,
                            const workspace& work) {
  scratch memory(work);
  auto* total = memory.take<int64_t>(1);
  scan_items<int64_t>(
      count, cuda::std::plus<>{},
      [=] __device__(int64_t line) -> int64_t {
        return item_of(tags[lines.items[line]]) == end_of_record ? 0 : 1;
      },
      [=] __device__(int64_t line, int64_t before, int64_t own) {
        if (own != 0) {
          roots[before] = lines.items[line];
          numbers[before] = first_line + line;
        }
        if (line == count - 1) *total = before + own;
      },
      work);
  return download(total, work.stream());
}

inline void blank_bad_lines(unsigned char* bytes, int64_t size, line_starts lines, int64_t count,
                            fault_log faults, const workspace& work) {
  visit_elements(
      ragged_view(unchecked, index_sequence{}, static_cast<const int64_t*>(lines.positions), count,
                  0, size),
      [=] __device__(int64_t line, int64_t, int64_t position) {
        if (faults.by_line[line] != fault_log::kClean && bytes[position] != '\n') {
          bytes[position] = ' ';
        }
      },
      work);
}

/// From 1.
inline int64_t line_of(const text& input, int64_t position, const workspace& work) {
  constexpr int kShare = 128;
  scratch memory(work);
  auto* count = memory.take_filled<unsigned long long>(1, 0);
  for_each_index(divide_up(position, kShare), work.stream(), [=] __device__(int64_t share) {
    unsigned long long found = 0;
    for (int64_t at = share * kShare; at < min((share + 1) * kShare, position); ++at) {
      found += input.at(at) == '\n' ? 1 : 0;
    }
    if (found != 0) atomicAdd(count, found);
  });
  return static_cast<int64_t>(download(count, work.stream())) + 1;
}

}  // namespace anywarp::json::detail
