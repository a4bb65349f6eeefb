// GPU architectures, and which of them a program gets PTX for.
#include "cc/architecture.h"

#include <algorithm>
#include <array>

#include "cc/error.h"

namespace anywarp::cc {
namespace {

constexpr unsigned kCpuArchitecture = 80;

struct Known {
  unsigned number;
  unsigned ptx_version;
  std::string_view suffixes = {};
};

// Each gets the oldest PTX version that has it, so that old drivers can load the result.
constexpr auto kKnown = std::to_array<Known>({
    {30, 80},        {32, 80},        {35, 80},        {37, 80},        {50, 80},
    {52, 80},        {53, 80},        {60, 80},        {61, 80},        {62, 80},
    {70, 80},        {72, 80},        {75, 80},        {80, 80},        {86, 80},
    {87, 80},        {88, 90},        {89, 80},        {90, 80, "a"},   {100, 86, "af"},
    {101, 86, "af"}, {103, 88, "af"}, {110, 90, "af"}, {120, 87, "af"}, {121, 88, "af"},
});
constexpr unsigned kFamilyPtxVersion = 88;
/// The headers need this one; a request for an older one gets it.
constexpr unsigned kOldestArchitecture = 50;

}  // namespace

std::string Architecture::name() const { return fmt::format("sm_{}{}", number, suffix); }

unsigned Architecture::ptx_version() const {
  const unsigned version = std::ranges::find(kKnown, number, &Known::number)->ptx_version;
  return suffix == "f" ? std::max(version, kFamilyPtxVersion) : version;
}

Architecture parse_architecture(std::string_view name) {
  if (name == "native" || name == "all" || name == "all-major") return {.number = kCpuArchitecture};
  for (const Known& known : kKnown) {
    for (const char* prefix : {"sm", "compute", "lto"}) {
      const std::string stem = fmt::format("{}_{}", prefix, known.number);
      if (!name.starts_with(stem)) continue;
      const std::string_view suffix = name.substr(stem.size());
      if (suffix.size() <= 1 && known.suffixes.find(suffix) != std::string_view::npos) {
        return {.number = std::max(known.number, kOldestArchitecture),
                .suffix = std::string(suffix)};
      }
    }
  }
  throw Error("unknown GPU architecture '{}'; write one such as sm_80 or compute_80", name);
}

std::string architecture_names(std::string_view prefix) {
  constexpr unsigned kOldestListed = 75;
  constexpr unsigned kRenamed = 101;
  std::string names;
  for (const Known& known : kKnown) {
    if (known.number < kOldestListed || known.number == kRenamed) continue;
    names += fmt::format("{}{}\n", prefix, known.number);
  }
  return names;
}

std::vector<Architecture> embedded_architectures(const std::vector<Architecture>& requested) {
  const Architecture cpu{.number = kCpuArchitecture};
  if (requested.empty()) return {cpu};
  const Architecture& highest = *std::ranges::max_element(requested);
  if (highest.number > cpu.number) return {highest, cpu};
  return {highest};
}

Architecture image_architecture(const std::vector<Architecture>& requested) {
  std::vector<Architecture> sorted = requested;
  if (sorted.empty()) return {.number = kCpuArchitecture};
  std::ranges::sort(sorted);
  const auto above = std::ranges::upper_bound(sorted, kCpuArchitecture, {}, &Architecture::number);
  return above == sorted.begin() ? sorted.front() : above[-1];
}

}  // namespace anywarp::cc
