// Finds where the documents start in a text that has several in a row.
//
// The text is first checked as one document. Each item that follows a complete value then has the
// fault `after_root`, so those faults mark the starts, and the ones at values are withdrawn. What
// is left is what a reader of documents in a row would find, up to its first fault.
#pragma once

#include "../../detail/selection.cuh"
#include "grammar.cuh"

namespace anywarp::json::detail {

/// The first stretch of a text that holds only whole, good documents.
struct whole_documents {
  int64_t count;
  int64_t end;       // in `text::bytes`
  int64_t end_item;  // the first on the tape that is not theirs
  int64_t newlines;  // before `end`
};

/// Lives in scratch memory. A stray comma or bracket between documents counts as a start too, so
/// that the document before it is seen to be whole.
struct document_starts {
  /// Of `items.size` each, in the order of the text.
  int64_t* indices;
  unsigned long long* positions;
  selection items;
  selection newlines;
};

inline selection find_newlines(const text& input, scratch& memory) {
  return select_by_words(
      input.end,
      [=] __device__(int64_t word) -> unsigned {
        return bit_planes(input, word * kWarp).equal('\n');
      },
      memory);
}

/// Withdraws the faults that are none here, and tells `any` if others are left.
inline document_starts find_document_starts(const text& input, int64_t tile_count,
                                            const tile_start* tiles, const unsigned char* tags,
                                            int64_t item_count, context* faults, first_position any,
                                            scratch& memory) {
  const selection items = select_indices(
      item_count,
      [=] __device__(int64_t index) -> bool {
        return index == kFirstItem || (index > kFirstItem && faults[index] == after_root);
      },
      memory);
  const document_starts starts{memory.take<int64_t>(items.size),
                               memory.take_filled<unsigned long long>(items.size, 0xff), items,
                               find_newlines(input, memory)};
  visit_tokens(input, tile_count, tiles, memory.stream(), [=] __device__(const token& own) {
    if (!items.contains(own.item)) return;
    first_position{starts.positions + items.count_before(own.item)}.report(own.position);
  });
  for_each_index(item_count - kFirstItem, memory.stream(), [=] __device__(int64_t rank) {
    const int64_t index = kFirstItem + rank;
    if (items.contains(index)) {
      starts.indices[items.count_before(index)] = index;
      // Each is judged as the first of a text, so its fault is the same wherever a chunk ends.
      faults[index] =
          has_tag(tags_allowed(after_record, true), tags[index]) ? no_fault : after_record;
    }
    if (faults[index] != no_fault) any.report(0);
  });
  return starts;
}

/// `first_fault` is -1 if there is none. With `more_follows`, a number or a word that touches the
/// end of the text may go on, so it is not whole.
inline whole_documents find_whole_documents(const text& input, const document_starts& starts,
                                            int64_t item_count, int64_t first_fault,
                                            bool more_follows, scratch& memory) {
  auto* result = memory.take<whole_documents>(1);
  for_each_index(1, memory.stream(), [=] __device__(int64_t) {
    const bool may_go_on = more_follows && !is_delimiter(input.at(input.end - 1));
    // The last item is the end of the text, which is also the one start in a blank text.
    const int64_t last_item = item_count - 1;
    whole_documents whole{last_item == kFirstItem ? 0 : starts.items.size, input.end, last_item, 0};
    if (first_fault >= 0 || may_go_on) {
      const auto doubtful =
          static_cast<unsigned long long>(first_fault >= 0 ? first_fault : input.end - 1);
      const auto starts_by_then = [&](int64_t rank) { return starts.positions[rank] <= doubtful; };
      whole.count = partition_point(1, starts.items.size, starts_by_then) - 1;
      whole.end = static_cast<int64_t>(starts.positions[whole.count]);
      whole.end_item = starts.indices[whole.count];
    }
    whole.newlines = starts.newlines.count_before(whole.end);
    *result = whole;
  });
  return download(result, memory.stream());
}

/// Makes records of the whole documents, and ends the tape after them.
inline void list_documents(const tape& to, const document_starts& starts, whole_documents whole,
                           int64_t first_line, int64_t* roots, int64_t* lines,
                           cudaStream_t stream) {
  for_each_index(whole.count + 1, stream, [=] __device__(int64_t rank) {
    if (rank < whole.count) {
      roots[rank] = starts.indices[rank];
      lines[rank] =
          first_line + starts.newlines.count_before(static_cast<int64_t>(starts.positions[rank]));
    } else {
      to.tags[whole.end_item] = end_of_record;
      to.payloads[whole.end_item] = 0;
      to.parents[whole.end_item] = -1;
    }
  });
}

}  // namespace anywarp::json::detail
