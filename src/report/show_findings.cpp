// A finding as text, as JSON and as SARIF.
#include <filesystem>

#include "report/findings.h"
#include "report/library_code.h"

namespace anywarp::report {
namespace {

std::string place_of(const Location& location) {
  if (location.line != 0) return fmt::format("{}:{}", location.file, location.line);
  return location.function.empty()
             ? "(no source line)"
             : fmt::format("in {} (build with -g for the line)", location.function);
}

/// The line, and a caret under the column.
std::string quotation(const Location& location) {
  constexpr std::size_t kMaxBytes = 240;
  const std::vector<std::string>& lines = source_lines(location.file);
  if (location.line == 0 || location.line > lines.size()) return "";
  std::string line = lines[location.line - 1].substr(0, kMaxBytes);
  // Control characters would command the terminal.
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
  std::string text = fmt::format("{:>6} | {}\n", location.line, line);
  if (location.column == 0 || location.column > line.size()) return text;
  const auto characters = std::count_if(line.begin(), line.begin() + location.column - 1,
                                        [](char byte) { return (byte & 0xc0) != 0x80; });
  return text + fmt::format("       | {:{}}^\n", "", characters);
}

std::string uri_of(const std::string& path) {
  std::string uri = std::filesystem::path(path).is_absolute() ? "file://" : "";
  for (const unsigned char byte : path) {
    const bool is_plain = byte < 0x80 && (std::isalnum(byte) != 0 ||
                                          std::string_view("/-._~").find(static_cast<char>(byte)) !=
                                              std::string_view::npos);
    uri += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

Json sarif_place(const std::string& file, unsigned line) {
  return {{"artifactLocation", {{"uri", uri_of(file)}}}, {"region", {{"startLine", line}}}};
}

/// For a finding with no line of the user's. GitHub refuses a whole file if one result has no
/// place.
Json sarif_stand_in(const Finding& finding, const std::string& program) {
  Json place{{"physicalLocation", sarif_place(program, 1)}};
  for (const Location& location : finding.locations) {
    if (location.function.empty()) continue;
    place["logicalLocations"] =
        Json::array({{{"fullyQualifiedName", location.function}, {"kind", "function"}}});
    place["message"] = {{"text", fmt::format("{}: {}", place_of(location), location.label)}};
    break;
  }
  return place;
}

Json sarif_result(const Finding& finding, const std::string& program) {
  Json result{
      {"ruleId", finding.kind},
      {"level", finding.is_note ? "note" : "error"},
      {"message", {{"text", fmt::format("{}. Likely fix: {}.", finding.message, finding.advice)}}},
      {"occurrenceCount", finding.count},
      {"locations", Json::array()},
      {"relatedLocations", Json::array()}};
  for (int id = 0; const Location& location : finding.locations) {
    if (location.line == 0) continue;
    const bool is_main = result["locations"].empty() && !is_library_file(location.file);
    result[is_main ? "locations" : "relatedLocations"].push_back(
        {{"id", id++},
         {"physicalLocation", sarif_place(location.file, location.line)},
         {"message", {{"text", location.label}}}});
  }
  if (result["locations"].empty()) result["locations"].push_back(sarif_stand_in(finding, program));
  return result;
}

}  // namespace

std::string as_text(const Finding& finding) {
  const auto is_users = [](const Location& location) {
    return location.line != 0 && !is_library_file(location.file);
  };
  const auto first = std::ranges::find_if(finding.locations, is_users);
  std::string text = fmt::format("{}: {}: {} [{}]\n",
                                 first != finding.locations.end() ? place_of(*first) : "anywarp",
                                 finding.is_note ? "note" : "error", finding.message, finding.kind);
  if (!finding.kernel.empty()) text += fmt::format("  in kernel {}\n", finding.kernel);
  for (const Location& location : finding.locations)
    text += fmt::format("  {}: {}\n{}", place_of(location), location.label, quotation(location));
  if (finding.count > 1)
    text += fmt::format("  seen {} times; this was the first\n", finding.count);
  return text +
         fmt::format("  {}: {}\n", finding.is_note ? "advice" : "likely fix", finding.advice);
}

Json as_json(const Finding& finding) {
  Json locations = Json::array();
  for (const Location& location : finding.locations) {
    locations.push_back({{"file", location.file},
                         {"line", location.line},
                         {"column", location.column},
                         {"label", location.label}});
    if (!location.function.empty()) locations.back()["function"] = location.function;
  }
  return {{"kind", finding.kind},     {"kernel", finding.kernel}, {"message", finding.message},
          {"advice", finding.advice}, {"count", finding.count},   {"locations", locations}};
}

Json as_sarif(const std::vector<Finding>& findings, const std::string& program) {
  Json results = Json::array();
  for (const Finding& finding : findings) results.push_back(sarif_result(finding, program));
  const Json run{{"tool", {{"driver", {{"name", "anywarp check"}, {"version", ANYWARP_VERSION}}}}},
                 {"results", results}};
  return {{"version", "2.1.0"}, {"runs", Json::array({run})}};
}

}  // namespace anywarp::report
