// Checks the order of the items on the tape, and links them.
//
// Once brackets are matched, an item and its parent tell what may come next, so all items are
// checked at once. Up to a record's first fault, that is what a reader from the left would decide,
// whatever brackets an earlier record left open.
#pragma once

#include "../../detail/stack_walk.cuh"
#include "emit.cuh"

namespace anywarp::json::detail {

/// What came last. The tape notes it for each item that may not follow.
enum context : unsigned char {
  no_fault,
  after_record,
  after_root,
  after_key,
  after_array_start,
  after_object_start,
  after_element,
  after_member,
};

/// A bit for each tag.
__device__ inline uint64_t tags_allowed(context last, bool lines) {
  constexpr uint64_t kValue = (uint64_t{2} << object_item) - (uint64_t{1} << null_item);
  constexpr int kAfterComma = make_tag(0, comma);
  constexpr uint64_t kString = 1 << string_item;
  constexpr uint64_t kEnd = 1 << end_of_record;
  const uint64_t closer =
      last == after_array_start || last == after_element ? 1 << array_end : 1 << object_end;
  const uint64_t start = closer == 1 << array_end ? kValue : kString;
  return last >= after_element       ? closer | start << kAfterComma
         : last >= after_array_start ? closer | start
         : last == after_key         ? kValue << make_tag(0, colon)
         : last == after_root        ? kEnd
                                     : kValue | (lines ? kEnd : 0);
}

__device__ inline bool has_tag(uint64_t tags, unsigned tag) { return (tags >> tag & 1) != 0; }

__device__ inline context context_after(const unsigned char* tags, int64_t index,
                                        const stack_state& stack) {
  const unsigned tag = tags[index];
  if (item_of(tag) == end_of_record) return after_record;
  if (stack.opens) return item_of(tag) == array_item ? after_array_start : after_object_start;
  const int64_t first = stack.closes ? stack.top_before : index;
  if (stack.top_after < 0 || item_of(tags[first - 1]) == end_of_record) return after_root;
  if (item_of(tags[stack.top_after]) == array_item) return after_element;
  return item_of(tag) == string_item && separator_of(tag) != colon ? after_key : after_member;
}

/// Fills `faults` for all items but the first, and with `kValues`, parents and partners.
template <bool kValues>
void check_grammar(const tape& to, int64_t items, bool lines, context* faults, first_position any,
                   const workspace& work) {
  scratch memory(work);
  const stack_tiles tiles = summarize_stack(
      items,
      [tags = to.tags] __device__(int64_t index) -> int {
        const item type = item_of(tags[index]);
        return closes(type) ? -1 : opens(type) ? 1 : 0;
      },
      [] __device__(int64_t) {}, memory);
  walk_stack(
      items, tiles,
      [=] __device__(int64_t index, const stack_state& stack) {
        if (index + 1 < items) {
          const context last = context_after(to.tags, index, stack);
          const bool allowed = has_tag(tags_allowed(last, lines), to.tags[index + 1]);
          faults[index + 1] = allowed ? no_fault : last;
          if (!allowed) any.report(0);
        }
        if (!kValues) return;
        to.parents[index] = stack.parent();
        if (stack.closes && stack.top_before >= 0) {
          to.payloads[index] = stack.top_before;
          to.payloads[stack.top_before] = index;
        }
      },
      work.stream());
}

struct diagnosis {
  cause why;
  bool at_separator;
};

__device__ inline diagnosis diagnose(context last, unsigned tag) {
  const item next = item_of(tag);
  const separator before = separator_of(tag);
  const bool in_list = last == after_element || last == after_member;
  const separator wanted = last == after_key ? colon : in_list ? comma : no_separator;
  const cause missing_separator = last == after_key ? cause::expected_colon : cause::expected_comma;
  const bool in_object = last == after_object_start || last == after_member;
  const cause missing_item = last == after_root ? cause::trailing_content
                             : in_object        ? cause::expected_key
                                                : cause::expected_value;
  if (before != no_separator && before != wanted) {
    return {wanted == no_separator ? missing_item : missing_separator, true};
  }
  if (next == end_of_record)
    return {last == after_record ? cause::empty : cause::unexpected_end, false};
  if (closes(next) && last >= after_array_start) {
    const bool matches = next == (in_object ? object_end : array_end);
    return {matches ? cause::trailing_comma : cause::wrong_closer, false};
  }
  return {before != wanted ? missing_separator : missing_item, false};
}

/// An item or a separator in the text.
struct token {
  int64_t item;  // its own index on the tape, or for a separator, that of the next item
  int64_t position;
  int64_t line;  // as `fault_log` counts them
  bool is_separator;
};

template <class Visit>
__global__ void __launch_bounds__(kThreads)
    visit_tile_tokens(text input, const tile_start* starts, Visit visit) {
  __shared__ tile_scans scans;
  const tile_start start = starts[blockIdx.x];
  const placed_word word(input, blockIdx.x, start, false, scans);
  const token_word& tokens = word.tokens;
  for (unsigned rest = tokens.items | tokens.separators; rest != 0; rest &= rest - 1) {
    const int bit = lowest_bit(rest);
    visit(token{
        kFirstItem + start.before.items + word.before.items + __popc(tokens.items & low_bits(bit)),
        word.position + bit,
        start.before.lines + word.before.lines + __popc(tokens.record_ends & low_bits(bit)),
        has_bit(tokens.separators, bit)});
  }
}

/// The tape has no positions, so whatever needs them reads the text once more.
template <class Visit>
void visit_tokens(const text& input, int64_t tile_count, const tile_start* starts,
                  cudaStream_t stream, Visit visit) {
  launch(visit_tile_tokens<Visit>, tile_count, kThreads, stream, input, starts, visit);
}

inline void locate_faults(const text& input, int64_t tile_count, const tile_start* starts,
                          const unsigned char* tags, const context* faults, fault_log log,
                          cudaStream_t stream) {
  visit_tokens(input, tile_count, starts, stream, [=] __device__(const token& own) {
    if (faults[own.item] == no_fault) return;
    const diagnosis found = diagnose(faults[own.item], tags[own.item]);
    if (found.at_separator == own.is_separator) log.report(own.line, own.position, found.why);
  });
}

}  // namespace anywarp::json::detail
