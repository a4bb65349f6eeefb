// Matches brackets at any depth.
#pragma once

#include <string>

#include "detail/stack_walk.cuh"
#include "ragged_array.cuh"

namespace anywarp {

/// Classifies characters: `()`, `[]` and `{}` are three kinds of bracket.
struct text_brackets {
  __host__ __device__ int operator()(int character) const {
    // The square and the curly ones differ in one bit.
    const int curly = character | 0x20;
    const int step = (character == '(' || curly == '{') - (character == ')' || curly == '}');
    return step * (character >> 5);
  }
};

/// Device arrays with an element for each of the input's. Any may be null.
template <class Index>
struct bracket_links {
  /// The opener that encloses the element, or -1. A closer has the parent of its opener.
  Index* parent = nullptr;
  /// The other bracket of the pair, or -1.
  Index* partner = nullptr;
  /// The number of openers that enclose the element.
  Index* depth = nullptr;
};

/// The first fault that a reader from left to right would meet.
struct bracket_balance {
  enum fault_kind { none, stray_closer, wrong_closer, never_closed };

  [[nodiscard]] bool balanced() const { return fault == none; }
  [[nodiscard]] std::string message() const {
    const std::string where = " at position " + std::to_string(position);
    if (fault == stray_closer) return "the bracket" + where + " has nothing to close";
    if (fault == wrong_closer) return "the bracket" + where + " closes one of another kind";
    if (fault == never_closed) return "the bracket" + where + " is never closed";
    return "the brackets are balanced";
  }

  fault_kind fault = none;
  /// Of the closer, or of the outermost opener that stays open.
  int64_t position = -1;
};

namespace detail {

template <class Iterator, class Classify, class LeftOpen, class Visit>
bracket_balance visit_brackets(Iterator first, int64_t size, Classify classify,
                               LeftOpen on_left_open, Visit visit, const workspace& work) {
  if (size < 0) throw invalid_input("the range of brackets ends before it starts");
  if (size == 0) return {};
  scratch memory(work);
  const auto kind = [=] __device__(int64_t i) -> int { return classify(element_at(first, i)); };
  const stack_tiles tiles = summarize_stack(size, kind, on_left_open, memory);
  const auto bad_closer = first_position::make(memory);
  walk_stack(
      size, tiles,
      [=] __device__(int64_t i, const stack_state& state) {
        if (state.closes && (state.top_before < 0 || kind(state.top_before) != -kind(i))) {
          bad_closer.report(2 * i + (state.top_before < 0 ? 0 : 1));
        }
        visit(i, state);
      },
      work.stream());

  auto* balance = memory.take<bracket_balance>(1);
  for_each_index(1, work.stream(), [=] __device__(int64_t) {
    const auto found = static_cast<int64_t>(*bad_closer.least);
    if (found >= 0) {
      *balance = {found % 2 == 0 ? bracket_balance::stray_closer : bracket_balance::wrong_closer,
                  found / 2};
    } else if (tiles.before[tiles.count].pushes > 0) {
      *balance = {bracket_balance::never_closed,
                  stack_tiles::cursor(tiles.count).opener_at(tiles, 0)};
    } else {
      *balance = {};
    }
  });
  return download(balance, work.stream());
}

}  // namespace detail

/// `classify(element)` is k for an opener of kind k, -k for its closer, and 0 for anything else.
/// The links are whole even if the brackets are not balanced: a closer pairs with the innermost
/// opener of any kind. Waits for the stream.
template <class Iterator, class Index, class Classify = text_brackets>
bracket_balance match_brackets(Iterator first, Iterator last, bracket_links<Index> links,
                               Classify classify = {}, const workspace& work = {}) {
  static_assert(std::is_signed_v<Index>, "links need a signed type, since -1 stands for none");
  if (last - first > 0) detail::check_fits<Index>(last - first);
  return detail::visit_brackets(
      first, last - first, classify,
      [=] __device__(int64_t i) {
        if (links.partner != nullptr) links.partner[i] = -1;
      },
      [=] __device__(int64_t i, const detail::stack_state& state) {
        if (links.parent != nullptr) links.parent[i] = static_cast<Index>(state.parent());
        if (links.depth != nullptr) links.depth[i] = static_cast<Index>(state.depth);
        if (links.partner == nullptr || state.opens) return;
        const int64_t opener = state.closes ? state.top_before : -1;
        links.partner[i] = static_cast<Index>(opener);
        if (opener >= 0) links.partner[opener] = static_cast<Index>(i);
      },
      work);
}

}  // namespace anywarp
