// Runs the passes over text that is in device memory, or on its way there.
#pragma once

#include <cassert>
#include <optional>
#include <string_view>

#include "concatenated.cuh"
#include "grammar.cuh"
#include "records.cuh"
#include "survey.cuh"

namespace anywarp::json::detail {

/// Loses the contents. An array that has to grow again gets some to spare.
template <class T>
void reserve(buffer<T>& array, int64_t size) {
  if (array.size() >= size) return;
  const int64_t spare = array.size() == 0 ? 0 : size / 8;
  array = {};
  array = buffer<T>(size + spare);
}

/// The length of the byte order mark. Four bytes are enough to tell.
inline int check_encoding(std::string_view head) {
  const std::string_view two = head.substr(0, 2);
  if (two == "\xff\xfe" || two == "\xfe\xff" ||
      (two.size() == 2 && two.find('\0') != std::string_view::npos &&
       head.substr(0, 4).find_first_not_of('\0') != std::string_view::npos)) {
    throw parse_error(cause::utf16, 0, 1);
  }
  return head.substr(0, 3) == "\xef\xbb\xbf" ? 3 : 0;
}

struct fault {
  cause why;
  remedy cure;
  int64_t position;  // in `text::bytes`
  int64_t line;      // from 0, and 0 in a single document
};

class passes {
 public:
  /// How far past a tile the passes may read.
  static constexpr int kReadAhead = kLongestNumber + 1;

  passes(cudaStream_t stream, bool big_integers_as_doubles, bool allow_nan)
      : work_(stream),
        powers_(make_powers_of_five()),
        numbers_{powers_.data(), big_integers_as_doubles, allow_nan} {}

  [[nodiscard]] const workspace& work() const { return work_; }
  [[nodiscard]] int64_t bytes() const {
    return work_.bytes() + starts_.size() * int64_t{sizeof(tile_start)} +
           powers_.size() * int64_t{sizeof(power_of_five)} +
           8 * (faults_.size() + line_positions_.size() + line_items_.size());
  }

  static void clear(document& parsed) { parsed.sizes_ = {}; }

  /// The document is empty from here until `finish` has found no fault.
  void start(const text& input, document& into, bool with_values) {
    input_ = input;
    into_ = &into;
    with_values_ = with_values;
    clear(into);
    into.is_lines_ = input.lines;
    surveyed_ = 0;
    reserve(starts_, tile_count() + 1);
    fill_bytes(starts_.data(), 0, 1, work_.stream());
    reserve_lines(1);
  }

  /// Does what it can with the bytes that have arrived. It never waits, so that copies go on.
  void advance(int64_t arrived) {
    const int64_t tiles =
        arrived == input_.end ? tile_count() : (arrived - kReadAhead) / kTileBytes;
    if (tiles <= surveyed_) return;
    survey(input_, surveyed_, tiles - surveyed_, starts_.data(), with_values_, work_);
    // A reused document most likely has room.
    if (!input_.lines) emit(surveyed_, tiles - surveyed_);
    surveyed_ = tiles;
  }

  /// Returns the first fault of each line.
  std::vector<fault> finish(int64_t first_line = 1) {
    const tape_sizes written = complete_tape();
    scratch memory(work_);
    const context* grammar_faults = check_order(written.items, log().any, memory);
    if (std::vector<fault> found = find_faults(grammar_faults); !found.empty()) return found;
    if (with_values_) {
      reserve(into_->roots_, line_count_);
      reserve(into_->lines_, line_count_);
      const int64_t records = list_records(into_->tags_.data(), lines(), line_count_, first_line,
                                           into_->roots_.data(), into_->lines_.data(), work_);
      into_->sizes_ = {written.items, written.strings, written.characters, records};
    }
    return {};
  }

  struct concatenated_result {
    whole_documents whole;
    std::optional<fault> first_fault;
  };

  /// In place of `finish`, for documents in a row. The whole ones before any fault become the
  /// records. With `more_follows`, a fault that more text might mend is not reported.
  concatenated_result finish_concatenated(int64_t first_line, bool more_follows) {
    assert(!input_.lines);
    const tape_sizes written = complete_tape();
    scratch memory(work_);
    context* grammar_faults = check_order(written.items, first_position::make(memory), memory);
    const document_starts starts =
        find_document_starts(input_, tile_count(), starts_.data(), into_->tags_.data(),
                             written.items, grammar_faults, log().any, memory);
    const std::vector<fault> found = find_faults(grammar_faults);
    const whole_documents whole =
        find_whole_documents(input_, starts, written.items, found.empty() ? -1 : found[0].position,
                             more_follows, memory);
    if (with_values_) {
      reserve(into_->roots_, whole.count);
      reserve(into_->lines_, whole.count);
      list_documents(into_->tape(), starts, whole, first_line, into_->roots_.data(),
                     into_->lines_.data(), work_.stream());
      work_.wait();
      into_->sizes_ = {whole.end_item + 1, written.strings, written.characters, whole.count};
      into_->is_lines_ = true;
    }
    if (found.empty() || (more_follows && found[0].position + kReadAhead >= input_.end)) {
      return {whole, std::nullopt};
    }
    return {whole, found[0]};
  }

  /// After `finish`: with the text after the last newline, even if there is none.
  [[nodiscard]] int64_t line_count() const { return line_count_; }

  [[nodiscard]] int64_t line_of(int64_t position) const {
    return detail::line_of(input_, position, work_);
  }

  /// After `finish`, for text that the parser owns.
  void blank_bad_lines(unsigned char* bytes) const {
    detail::blank_bad_lines(bytes, input_.end, lines(), line_count_, log(), work_);
  }

 private:
  /// The end of the text is an item too.
  [[nodiscard]] int64_t tile_count() const { return input_.end / kTileBytes + 1; }
  [[nodiscard]] fault_log log() const { return {{faults_.data()}, faults_.data() + 1}; }
  [[nodiscard]] line_starts lines() const { return {line_positions_.data(), line_items_.data()}; }

  [[nodiscard]] tape_sizes room() const {
    const document& into = *into_;
    if (!with_values_) return {into.tags_.size()};
    return {std::min({into.tags_.size(), into.payloads_.size(), into.parents_.size()}),
            into.string_offsets_.size() - 1, into.characters_.size()};
  }

  void reserve_lines(int64_t count) {
    reserve(faults_, count + 1);
    reserve(line_positions_, count + 1);
    reserve(line_items_, count + 1);
    fill_bytes(faults_.data(), 0xff, count + 1, work_.stream());
  }

  void make_room(const tape_sizes& needed) {
    reserve_lines(needed.records);
    reserve(into_->tags_, needed.items);
    if (!with_values_) return;
    reserve(into_->payloads_, needed.items);
    reserve(into_->parents_, needed.items);
    reserve(into_->characters_, needed.characters);
    reserve(into_->string_offsets_, needed.strings + 1);
  }

  void emit(int64_t first_tile, int64_t count) {
    const emit_target target{into_->tape(), room(), lines(), log(), numbers_};
    launch(with_values_ ? emit_tiles<true> : emit_tiles<false>, count, kThreads, work_.stream(),
           input_, first_tile, starts_.data(), target);
  }

  /// Writes what `advance` had no room for, and returns the tape's sizes.
  tape_sizes complete_tape() {
    const tally<int64_t> total = download(&starts_.data()[tile_count()].before, work_.stream());
    const tape_sizes needed{kFirstItem + total.items, total.strings, total.characters, total.lines};
    line_count_ = total.lines;
    if (input_.lines || !fits(total, room(), with_values_)) {
      make_room(needed);
      emit(0, tile_count());
    }
    start_records(into_->tape(), lines(), with_values_, work_.stream());
    return needed;
  }

  /// Returns the grammar's fault at each item.
  context* check_order(int64_t items, first_position any, scratch& memory) {
    auto* faults = memory.take<context>(items);
    (with_values_ ? check_grammar<true> : check_grammar<false>)(into_->tape(), items, input_.lines,
                                                                faults, any, work_);
    return faults;
  }

  [[nodiscard]] std::vector<fault> find_faults(const context* grammar_faults) const {
    if (log().any.get(work_.stream()) < 0) return {};
    locate_faults(input_, tile_count(), starts_.data(), into_->tags_.data(), grammar_faults, log(),
                  work_.stream());
    std::vector<fault> found;
    int64_t line = 0;
    for (const unsigned long long first : download(log().by_line, line_count_, work_.stream())) {
      if (first != fault_log::kClean) {
        found.push_back({fault_log::cause_of(first), fault_log::remedy_of(first),
                         fault_log::position_of(first), line});
      }
      ++line;
    }
    if (found.empty()) throw error("internal error: a fault has no place in the text");
    return found;
  }

  workspace work_;
  buffer<power_of_five> powers_;
  number_rules numbers_;
  buffer<tile_start> starts_;
  buffer<unsigned long long> faults_;
  buffer<int64_t> line_positions_;
  buffer<int64_t> line_items_;

  text input_{};
  document* into_ = nullptr;
  bool with_values_ = false;
  int64_t surveyed_ = 0;
  int64_t line_count_ = 0;
};

}  // namespace anywarp::json::detail
