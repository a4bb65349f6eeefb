#include "explain/report.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>

#include "explain/loop_heads.h"
#include "support/files.h"
#include "support/source_file.h"

namespace anywarp::explain {

using llvm::StringRef;

namespace {

constexpr std::array kSpreadNames{"uniform", "strided", "varying"};
/// So many lines without code are quoted between two with code.
constexpr unsigned kMaxGap = 3;
constexpr std::size_t kMaxQuotedBytes = 400;

/// As wide as the text before a column, which counts bytes from 1.
std::string indent_to(StringRef line, unsigned column) {
  std::string indent;
  const std::size_t bytes =
      column == 0 || column > line.size() ? line.size() - line.ltrim().size() : column - 1;
  line = line.take_front(bytes);
  for (const char byte : line) {
    const bool continues_character = (byte & 0xc0) == 0x80;
    if (!continues_character) indent += byte == '\t' ? '\t' : ' ';
  }
  return indent;
}

}  // namespace

std::string Place::seen_from(const Place& viewer) const {
  if (line == 0) return "an unknown line";
  if (file == viewer.file) return fmt::format("line {}", line);
  return fmt::format("{}:{}", support::short_path(file), line);
}

void Report::mark(const Place& place, Spread spread) {
  if (place.line == 0) return;
  std::optional<Spread>& known = files_[place.file][place.line].spread;
  known = std::max(known.value_or(spread), spread);
}

void Report::mark_test(const Place& place, Test test, Spread spread) {
  if (place.line == 0) return;
  Spread& known = files_[place.file][place.line].tests[{test, place.column}];
  known = std::max(known, spread);
}

std::optional<Spread> Report::Line::shown_spread(StringRef source) const {
  // The test of such a loop is on a later line.
  if (source.trim().rtrim("{ ") == "do") return std::nullopt;
  std::vector<LoopHead> heads = find_loop_heads(source);
  // A statement that starts with a loop's exit and does not end is a macro for a loop's head.
  const unsigned start = source.size() - source.ltrim().size() + 1;
  if (heads.empty() && !source.contains(';') && tests.contains({Test::kLoopExit, start}))
    heads.push_back({start, start});
  if (heads.empty()) return spread;

  const auto dearest = [&](const LoopHead& head, Test kind) {
    std::optional<Spread> found;
    for (const auto& [key, of_test] : tests) {
      if (key.first == kind && head.contains(key.second))
        found = std::max(found.value_or(of_test), of_test);
    }
    return found;
  };
  Spread shown = Spread::kUniform;
  for (const LoopHead& head : heads) {
    // A loop that was unrolled has no exit, and if its count was a constant, no test at all.
    const Spread without_exit = dearest(head, Test::kOther).value_or(Spread::kUniform);
    shown = std::max(shown, dearest(head, Test::kLoopExit).value_or(without_exit));
  }
  return shown;
}

void Report::note(const Place& place, std::string text) {
  if (place.line == 0) {
    unplaced_.insert(std::move(text));
  } else {
    files_[place.file][place.line].notes.emplace(place.column, std::move(text));
  }
}

std::string Report::text_of(const std::string& file, const Lines& lines) {
  const std::vector<std::string> source = support::read_source_lines(file);
  const auto source_line = [&](unsigned number) {
    return number <= source.size()
               ? StringRef(source[number - 1]).rtrim().take_front(kMaxQuotedBytes)
               : "";
  };
  std::string text = support::short_path(file) + "\n";
  const auto row = [&](const std::string& number, std::string_view spread, StringRef content) {
    text += StringRef(fmt::format("{:>5} {:7} | {}", number, spread, content.str())).rtrim();
    text += '\n';
  };
  unsigned next = lines.begin()->first;
  for (const auto& [number, line] : lines) {
    if (number - next > kMaxGap) {
      row("...", "", "");
      next = number;
    }
    for (; next < number; ++next) row(std::to_string(next), "", source_line(next));
    const std::optional<Spread> spread = line.shown_spread(source_line(number));
    row(std::to_string(number), spread ? kSpreadNames[static_cast<int>(*spread)] : "",
        source_line(next++));
    for (const auto& [column, note] : line.notes)
      row("", "", indent_to(source_line(number), column) + "^ " + note);
  }
  return text;
}

std::string Report::text() const {
  std::string text;
  for (const auto& [file, lines] : files_) text += text_of(file, lines);
  for (const std::string& note : unplaced_) text += fmt::format("at no known line: {}\n", note);
  return text;
}

}  // namespace anywarp::explain
