// The end of `anywarp check`: suppressions, the summary and the output files.
#include <fnmatch.h>

#include <filesystem>

#include "cc/error.h"
#include "findings/finding.h"
#include "report/findings.h"
#include "report/report.h"

namespace anywarp::report {
namespace {

constexpr int kFormatVersion = 1;
constexpr std::size_t kMaxShown = 30;
constexpr const char* kBlanks = " \t";

bool matches(const Suppression& rule, const Finding& finding) {
  const auto fits = [&](const std::string& text) {
    return fnmatch(rule.pattern.c_str(), text.c_str(), 0) == 0;
  };
  const auto fits_place = [&](const Location& location) {
    const std::string name = std::filesystem::path(location.file).filename();
    return location.is_culprit && (fits(location.file) || fits(name) || fits(location.function) ||
                                   fits(fmt::format("{}:{}", location.file, location.line)) ||
                                   fits(fmt::format("{}:{}", name, location.line)));
  };
  return (rule.kind == "*" || rule.kind == finding.kind) &&
         (fits(finding.kernel) || std::ranges::any_of(finding.locations, fits_place));
}

/// A thread that leaves its part of an array lands in another's, and so may race with that one
/// before any thread leaves the array. The overrun is the cause, and should be read first.
void put_overruns_before_races(std::vector<Finding>& findings) {
  const auto last =
      std::ranges::find(findings.rbegin(), findings.rend(), "out-of-bounds", &Finding::kind);
  std::stable_partition(findings.begin(), last.base(),
                        [](const Finding& finding) { return finding.kind != "race"; });
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

std::vector<Suppression> read_suppressions(const std::string& path) {
  if (!std::filesystem::is_regular_file(path))
    throw cc::Error("cannot read the suppressions in {}", path);
  std::vector<Suppression> rules;
  for (unsigned number = 0; std::string_view line : source_lines(path)) {
    ++number;
    const auto skip_blanks = [&] {
      line.remove_prefix(std::min(line.size(), line.find_first_not_of(kBlanks)));
    };
    skip_blanks();
    if (line.empty() || line.starts_with('#')) continue;
    const std::string kind(line.substr(0, line.find_first_of(kBlanks)));
    line.remove_prefix(kind.size());
    skip_blanks();
    if (kind != "*" && std::ranges::count(findings::kKindNames, kind) == 0)
      throw cc::Error("{}:{}: '{}' is not * or one of {}", path, number, kind,
                      fmt::join(findings::kKindNames, ", "));
    if (line.empty())
      throw cc::Error("{}:{}: a kernel, a file or a file:line must follow '{}'; * is any", path,
                      number, kind);
    rules.push_back({kind, std::string(line.substr(0, line.find_last_not_of(kBlanks) + 1))});
  }
  return rules;
}

bool report_findings(const std::string& folder, const std::vector<Suppression>& suppressions,
                     const Outputs& outputs, const std::string& program) {
  std::vector<Finding> findings = gather_findings(folder);
  const std::size_t suppressed = std::erase_if(findings, [&](const Finding& finding) {
    return std::ranges::any_of(suppressions,
                               [&](const Suppression& rule) { return matches(rule, finding); });
  });
  put_overruns_before_races(findings);
  const std::size_t notes =
      std::ranges::stable_partition(findings, std::not_fn(&Finding::is_note)).size();
  const std::size_t failures = findings.size() - notes;

  Json whole{{"version", kFormatVersion},
             {"findings", Json::array()},
             {"notes", Json::array()},
             {"suppressed", suppressed}};
  for (std::size_t shown = 0; const Finding& finding : findings) {
    if (shown++ < kMaxShown) fmt::print(stderr, "\n{}", as_text(finding));
    whole[finding.is_note ? "notes" : "findings"].push_back(as_json(finding));
  }
  std::string summary = failures == 0 ? "no findings" : counted(failures, "finding");
  if (notes > 0) summary += ", " + counted(notes, "note");
  if (suppressed > 0) summary += fmt::format(", {} suppressed", suppressed);
  if (findings.size() > kMaxShown)
    summary += fmt::format("; the first {} are shown, and --json has all", kMaxShown);
  fmt::print(stderr, "{}anywarp check: {}\n", findings.empty() ? "" : "\n", summary);

  if (!outputs.json.empty()) write_output(outputs.json, to_text(whole, 2) + "\n");
  if (!outputs.sarif.empty())
    write_output(outputs.sarif, to_text(as_sarif(findings, program), 2) + "\n");
  return failures > 0;
}

}  // namespace anywarp::report
