// Reads the processes' findings, finds the user's lines in their host stacks, and merges repeats.
#include <algorithm>
#include <map>
#include <set>

#include "cc/installation.h"
#include "cc/words.h"
#include "report/findings.h"
#include "report/library_code.h"
#include "support/demangle.h"
#include "support/files.h"
#include "support/process.h"

namespace anywarp::report {
namespace {

/// The source frames of code addresses, innermost first.
class Symbols {
 public:
  static std::string key_of(const Json& frame) {
    return fmt::format("\"{}\" {:#x}", frame["image"].get<std::string>(),
                       frame["offset"].get<std::uint64_t>());
  }

  void want(const Json& frame) { frames_.try_emplace(key_of(frame)); }

  void look_up(const std::string& folder) {
    if (frames_.empty()) return;
    const std::string answers = folder + "/symbols";
    support::Child symbolizer(
        {cc::llvm_tool("llvm-symbolizer"), "--output-style=JSON", "--no-debuginfod",
         "--no-demangle"},
        {.piped_input = true, .error_file = "/dev/null", .output_file = answers});
    std::string questions;
    for (const auto& [key, frames] : frames_) questions += key + "\n";
    symbolizer.feed(questions);
    symbolizer.wait();
    const std::string text = support::read_file(answers).value_or("");
    auto next = frames_.begin();
    for (const std::string_view line : cc::split_lines(text)) {
      const Json answer = Json::parse(line, nullptr, false);
      if (next != frames_.end())
        (next++)->second =
            answer.is_object() ? answer.value("Symbol", Json::array()) : Json::array();
    }
  }

  void find_users_frame(const Json& stack, Location& location) const {
    for (const Json& address : stack) {
      const auto known = frames_.find(key_of(address));
      if (known == frames_.end()) continue;
      for (const Json& frame : known->second) {
        const std::string file = frame["FileName"];
        const std::string function = frame["FunctionName"];
        const bool has_line = frame["Line"] != 0;
        if (is_library_function(function) || is_library_file(address["image"]) ||
            (has_line ? is_library_file(file) : function.empty()))
          continue;
        if (has_line) {
          location.file = file;
          location.line = frame["Line"];
          location.column = frame["Column"];
        } else {
          location.function = support::demangle(function);
        }
        return;
      }
    }
  }

 private:
  std::map<std::string, Json> frames_;
};

Finding finding_of(const Json& record, const Symbols& symbols) {
  Finding finding{.kind = record["kind"],
                  .kernel = short_kernel_name(record["kernel"].get<std::string>()),
                  .message = record["message"],
                  .advice = record["advice"],
                  .reach = record["reach"],
                  .is_note = record["note"]};
  bool blames_user = false;
  for (const Json& place : record["locations"]) {
    Location location{.is_culprit = place["role"] == "culprit",
                      .label = place["label"],
                      .file = place["file"],
                      .line = place["line"],
                      .column = place["column"]};
    if (location.file.empty()) symbols.find_users_frame(place["host"], location);
    if (place["role"] == "launch") {
      if (blames_user) continue;
      location.is_culprit = true;
    }
    blames_user |= location.is_culprit && location.line != 0 && !is_library_file(location.file);
    if (!location.file.empty()) location.file = support::short_path(location.file);
    finding.locations.push_back(std::move(location));
  }
  std::ranges::stable_partition(finding.locations, &Location::is_culprit);
  return finding;
}

std::string places_of(const Finding& finding) {
  std::set<std::string> places;
  for (const Location& location : finding.locations) {
    if (location.is_culprit)
      places.insert(fmt::format("{}:{}:{}", location.file, location.line, location.function));
  }
  return fmt::format("{}\n{}", finding.kind, fmt::join(places, "\n"));
}

}  // namespace

std::vector<Finding> gather_findings(const std::string& folder) {
  const std::vector<std::vector<Json>> processes = read_results(folder);
  Symbols symbols;
  for (const std::vector<Json>& records : processes) {
    for (const Json& record : records) {
      for (const Json& location : record.value("locations", Json::array())) {
        for (const Json& frame : location["host"]) symbols.want(frame);
      }
    }
  }
  symbols.look_up(folder);

  std::vector<Finding> merged;
  std::map<std::string, std::size_t> by_places;
  for (const std::vector<Json>& records : processes) {
    std::vector<Finding> own;
    for (const Json& record : records) {
      if (record.contains("number")) {
        own.at(record["number"]).count = record["count"];
      } else {
        own.push_back(finding_of(record, symbols));
      }
    }
    for (Finding& finding : own) {
      if (finding.count == 0) continue;
      const auto [place, is_new] = by_places.try_emplace(places_of(finding), merged.size());
      if (is_new) {
        merged.push_back(std::move(finding));
        continue;
      }
      // A failure takes the place of a note.
      Finding& known = merged[place->second];
      if (std::pair(!known.is_note, known.reach) < std::pair(!finding.is_note, finding.reach))
        std::swap(known, finding);
      if (known.is_note == finding.is_note) known.count += finding.count;
    }
  }
  return merged;
}

}  // namespace anywarp::report
