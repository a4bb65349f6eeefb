#include "json_tool/advice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>
#include <vector>

namespace anywarp::json_tool {
namespace {

struct Attempt {
  Dialect dialect;
  std::optional<Fault> fault;
};

/// Returns whether that is a change.
bool allow_token(Dialect& dialect, Fault::Remedy remedy) {
  if (remedy == Fault::Remedy::kAllowNan) return !std::exchange(dialect.allow_nan, true);
  return remedy == Fault::Remedy::kRoundBigIntegers &&
         !std::exchange(dialect.big_integers_as_doubles, true);
}

Attempt allow_tokens(Attempt attempt, const Trial& trial) {
  while (attempt.fault && allow_token(attempt.dialect, attempt.fault->remedy)) {
    attempt.fault = trial(attempt.dialect);
  }
  return attempt;
}

Attempt try_layout(Dialect dialect, Layout layout, const Trial& trial) {
  dialect.layout = layout;
  return allow_tokens({dialect, trial(dialect)}, trial);
}

/// JSON Lines are documents in a row too, but read as lines, they can have bad records skipped.
Attempt try_both_layouts(const Attempt& single, const Trial& trial) {
  Attempt lines = try_layout(single.dialect, Layout::kLines, trial);
  if (!lines.fault) return lines;
  Attempt in_a_row = try_layout(lines.dialect, Layout::kConcatenated, trial);
  if (!in_a_row.fault || lines.fault->offset <= single.fault->offset) return in_a_row;
  // A line that is cut short may take the next as a value, so its fault shows only in the third.
  constexpr int kLinesAfterCut = 2;
  return in_a_row.fault->line <= lines.fault->line + kLinesAfterCut ? lines : in_a_row;
}

std::string options_between(const Dialect& given, const Dialect& needed) {
  std::vector<const char*> options;
  if (needed.layout != given.layout) {
    options.push_back(needed.layout == Layout::kLines ? kLinesOption : kConcatenatedOption);
  }
  if (needed.allow_nan != given.allow_nan) options.push_back(kAllowNanOption);
  if (needed.big_integers_as_doubles != given.big_integers_as_doubles) {
    options.push_back(kRoundBigIntegersOption);
  }
  return fmt::format("{}", fmt::join(options, " "));
}

std::string recommend(const Dialect& given, const Dialect& needed) {
  const char* purpose = needed.layout == given.layout     ? "to read it"
                        : needed.layout == Layout::kLines ? "for JSON Lines"
                                                          : "for documents in a row";
  return fmt::format("{}, pass {}", purpose, options_between(given, needed));
}

}  // namespace

std::string advise_on_token(const Fault& fault) {
  Dialect needed;
  return allow_token(needed, fault.remedy) ? "; " + recommend({}, needed) : "";
}

std::string advise_on_text(const Fault& fault, const Dialect& given, const Trial& trial) {
  Attempt best = allow_tokens({given, fault}, trial);
  if (best.fault && best.fault->remedy == Fault::Remedy::kOtherLayout &&
      given.layout == Layout::kSingle) {
    Attempt records = try_both_layouts(best, trial);
    if (!records.fault || records.fault->offset > best.fault->offset) best = std::move(records);
  }
  if (!best.fault) return "; " + recommend(given, best.dialect);
  if (best.fault->offset <= fault.offset) return "";
  return fmt::format("; with {}, the next fault is at {}", options_between(given, best.dialect),
                     best.fault->message);
}

std::string advise_against_lines(const Dialect& given, const Trial& trial) {
  const Attempt in_a_row = try_layout(given, Layout::kConcatenated, trial);
  if (in_a_row.fault) return "";
  return "the documents are not one to a line; " + recommend(given, in_a_row.dialect);
}

}  // namespace anywarp::json_tool
