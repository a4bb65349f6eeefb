// The end of `anywarp profile`: totals, the things to fix, the table and the output files.
#include <map>

#include "cc/error.h"
#include "cc/installation.h"
#include "report/files.h"
#include "report/report.h"
#include "support/files.h"

namespace anywarp::report {
namespace {

constexpr int kProfileVersion = 1;
constexpr double kLanes = 32;
constexpr double kSectorBytes = 32;
constexpr std::size_t kMaxKernelsShown = 24;
constexpr std::size_t kMaxAdviceShown = 5;

void add_counts(Json& totals, const Json& counts) {
  for (const auto& [name, count] : counts.items())
    totals[name] = totals.value(name, std::uint64_t{0}) + count.get<std::uint64_t>();
}

double count(const Json& counts, const char* name) { return counts.value(name, 0.0); }
double sum(const Json& counts, const char* one, const char* other) {
  return count(counts, one) + count(counts, other);
}
double sectors(const Json& counts) {
  return sum(counts, "global_load_sectors", "global_store_sectors");
}
double requests(const Json& counts) {
  return sum(counts, "global_load_requests", "global_store_requests");
}
double conflicts(const Json& counts) {
  return sum(counts, "shared_load_conflicts", "shared_store_conflicts");
}
double active_lanes(const Json& counts) {
  return count(counts, "thread_instructions") / std::max(1.0, count(counts, "instructions"));
}

/// With the counts of all processes.
Json gather_kernels(const std::string& folder) {
  Json kernels = Json::object();
  for (const std::vector<Json>& records : read_results(folder)) {
    for (const Json& record : records) {
      if (record.contains("function")) continue;
      const std::string signature = record["name"];
      Json& kernel = kernels[signature];
      kernel["name"] = short_kernel_name(signature);
      kernel["signature"] = signature;
      add_counts(kernel, {{"launches", record["launches"]}});
      std::map<std::pair<std::string, unsigned>, Json> lines;
      for (const Json& line : kernel.value("lines", Json::array()))
        lines[{line["file"], line["line"]}] = line;
      for (const Json& line : record["lines"]) {
        const std::string file = support::short_path(line["file"]);
        Json& known = lines[{file, line["line"]}];
        if (known.is_null())
          known = {{"file", file}, {"line", line["line"]}, {"samples", line["samples"]}};
        add_counts(known, line["counts"]);
        add_counts(kernel, line["counts"]);
      }
      kernel["lines"] = Json::array();
      for (auto& [place, line] : lines) kernel["lines"].push_back(std::move(line));
    }
  }
  Json list = Json::array();
  for (Json& kernel : kernels) list.push_back(std::move(kernel));
  return list;
}

Json gather_library_calls(const std::string& folder) {
  std::map<std::string, Json> functions;
  for (const std::vector<Json>& records : read_results(folder)) {
    for (const Json& record : records) {
      if (!record.contains("function")) continue;
      Json& function = functions[record["function"]];
      function["function"] = record["function"];
      add_counts(function, record["counts"]);
    }
  }
  Json list = Json::array();
  for (auto& [name, function] : functions) list.push_back(std::move(function));
  return list;
}

/// What a line wastes, in warp instructions, passes and sectors, which are of one order of cost.
void advise(const Json& kernel, const Json& line, std::vector<Json>& advice) {
  constexpr double kLeastShare = 0.03;
  const auto add = [&](double waste, const std::string& problem, const char* remedy) {
    if (waste < kLeastShare * (count(kernel, "instructions") + sectors(kernel) + conflicts(kernel)))
      return;
    advice.push_back({{"kernel", kernel["name"]},
                      {"file", line["file"]},
                      {"line", line["line"]},
                      {"waste", waste},
                      {"problem", problem},
                      {"remedy", remedy}});
  };
  const double ideal = count(line, "global_ideal_sectors");
  if (sectors(line) > 1.3 * ideal) {
    add(sectors(line) - ideal,
        fmt::format(
            "a request touches {:.1f} sectors of global memory, where {:.1f} could hold its data",
            sectors(line) / requests(line), ideal / requests(line)),
        "let neighbouring threads use neighbouring elements, or stage the data in shared memory");
  }
  if (conflicts(line) > 0) {
    add(conflicts(line),
        fmt::format(
            "bank conflicts make a shared access take {:.1f} passes",
            1 + (conflicts(line) / sum(line, "shared_load_requests", "shared_store_requests"))),
        "let neighbouring threads use neighbouring words, or pad each row by one element");
  }
  if (count(line, "instructions") > 0 && active_lanes(line) < 0.6 * kLanes) {
    add(count(line, "instructions") * (1 - (active_lanes(line) / kLanes)),
        fmt::format("only {:.1f} of a warp's 32 lanes are active", active_lanes(line)),
        "give the work to neighbouring threads, so that whole warps take it or skip it");
  }
  if (const double waits = count(line, "atomic_conflicts"); waits > 0) {
    add(waits,
        fmt::format("{:.1f} lanes of an atomic wait for another at the same address",
                    waits / count(line, "atomic_requests")),
        "combine the values in the warp or block first, and make one atomic");
  }
  if (const double replays = count(line, "constant_replays"); replays > 0) {
    add(replays,
        fmt::format("a warp reads {:.1f} addresses of constant memory, one after another",
                    1 + (replays / count(line, "constant_requests"))),
        "keep a table that is indexed by thread in shared or global memory");
  }
}

std::vector<Json> advice_for(const Json& kernels) {
  std::vector<Json> advice;
  for (const Json& kernel : kernels) {
    for (const Json& line : kernel["lines"]) advise(kernel, line, advice);
  }
  std::ranges::stable_sort(advice, std::greater(),
                           [](const Json& one) { return count(one, "waste"); });
  return advice;
}

std::string rounded(double number) {
  constexpr std::array kUnits{"", "k", "M", "G", "T", "P"};
  std::size_t unit = 0;
  for (; number >= 9999.5 && unit + 1 < kUnits.size(); ++unit) number /= 1000;
  return fmt::format("{:.0f}{}", number, kUnits[unit]);
}

std::string ratio(double part, double whole, const char* unit = "") {
  return whole == 0 ? "-" : fmt::format("{:.1f}{}", part / whole, unit);
}

void print_table(const Json& kernels) {
  std::vector<const Json*> shown;
  for (const Json& kernel : kernels) shown.push_back(&kernel);
  if (shown.size() > kMaxKernelsShown) {
    std::ranges::stable_sort(shown, std::greater(),
                             [](const Json* kernel) { return count(*kernel, "instructions"); });
    shown.resize(kMaxKernelsShown);
  }
  const auto row = [](const auto&... cells) {
    fmt::print(stderr, "{:>8} {:>7} {:>6} {:>9} {:>8} {:>9} {:>9} {:>8} {:>6}  {}\n", cells...);
  };
  fmt::print(stderr, "\n");
  row("", "warp", "active", "divergent", "sectors/", "bank", "atomic", "", "flops/", "");
  row("launches", "instr.", "lanes", "branches", "request", "conflicts", "conflicts", "barriers",
      "byte", "kernel");
  for (const Json* pointer : shown) {
    const Json& kernel = *pointer;
    row(rounded(count(kernel, "launches")), rounded(count(kernel, "instructions")),
        fmt::format("{:.1f}", active_lanes(kernel)),
        ratio(100 * count(kernel, "divergent_branches"), count(kernel, "branches"), "%"),
        ratio(sectors(kernel), requests(kernel)), rounded(conflicts(kernel)),
        rounded(count(kernel, "atomic_conflicts")), rounded(count(kernel, "barriers")),
        ratio(count(kernel, "float_operations"), kSectorBytes * sectors(kernel)),
        kernel["name"].get<std::string>());
  }
  if (kernels.size() > shown.size())
    fmt::print(stderr, "and {} smaller kernels\n", kernels.size() - shown.size());
}

void print_library_calls(const Json& functions) {
  constexpr double kNanosecondsInMillisecond = 1e6;
  const auto row = [](const auto&... cells) {
    fmt::print(stderr, "{:>8} {:>10} {:>13} {:>10}  {}\n", cells...);
  };
  fmt::print(stderr, "\n");
  row("calls", "bytes read", "bytes written", "ms here", "library function");
  for (const Json& function : functions) {
    row(rounded(count(function, "calls")), rounded(count(function, "bytes_read")),
        rounded(count(function, "bytes_written")),
        ratio(count(function, "nanoseconds"), kNanosecondsInMillisecond),
        function["function"].get<std::string>());
  }
}

void print_advice(const std::vector<Json>& advice) {
  fmt::print(stderr, "\n{}\n", advice.empty() ? "No line wastes much." : "To fix first:");
  for (std::size_t index = 0; index < std::min(advice.size(), kMaxAdviceShown); ++index) {
    const auto text = [&](const char* key) { return advice[index][key].get<std::string>(); };
    fmt::print(stderr, "{}. {}:{}, in {}: {}\n   {}\n", index + 1, text("file"),
               advice[index]["line"].get<unsigned>(), text("kernel"), text("problem"),
               text("remedy"));
  }
}

std::string page_of(Json profile) {
  constexpr std::string_view kPlaceholder = "\"the profile\"";
  const std::string path = cc::installed_path("lib/anywarp/profile.html");
  std::string page = support::read_file(path).value_or("");
  const std::size_t place = page.find(kPlaceholder);
  if (place == std::string::npos)
    throw cc::Error("{} is missing or damaged; install anywarp again", path);
  Json sources = Json::object();
  for (const Json& kernel : profile["kernels"]) {
    for (const Json& line : kernel["lines"]) {
      const std::string file = line["file"];
      if (!sources.contains(file)) sources[file] = source_lines(file);
    }
  }
  profile["sources"] = std::move(sources);
  // Only a `<` could end the script element that holds it.
  std::string data;
  for (const char byte : to_text(profile)) data += byte == '<' ? "\\u003c" : std::string(1, byte);
  return page.replace(place, kPlaceholder.size(), data);
}

}  // namespace

void report_profile(const std::string& folder, const Outputs& outputs) {
  const Json kernels = gather_kernels(folder);
  const std::vector<Json> advice = advice_for(kernels);
  const Json calls = gather_library_calls(folder);
  if (kernels.empty() && calls.empty())
    fmt::print(stderr, "anywarp profile: no kernel finished in a process that ended normally\n");
  if (!kernels.empty()) print_table(kernels);
  if (!calls.empty()) print_library_calls(calls);
  if (!kernels.empty()) print_advice(advice);
  const Json profile{{"version", kProfileVersion},
                     {"kernels", kernels},
                     {"library_calls", calls},
                     {"advice", advice}};
  if (!outputs.json.empty()) write_output(outputs.json, to_text(profile) + "\n");
  if (!outputs.html.empty()) write_output(outputs.html, page_of(profile));
}

}  // namespace anywarp::report
