// Compares the results of random kernels between SIMD widths and tiers, and with a GPU's.
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "device.h"
#include "generator.h"
#include "trials.h"

namespace anywarp::random {

namespace {

constexpr const char* kUsage = R"(usage: random_kernels COMMAND
  compare DRIVER FIRST COUNT    each seed in the reference build and in one other, in rotation
  sweep   DRIVER FIRST COUNT    each seed at every width and in every tier
  record  DRIVER FIRST COUNT    each seed that suits a GPU, once; prints a file of answers
  replay  DRIVER ANSWERS COUNT  the first answers, each in one build, in rotation
  check   DRIVER FILE...        saved cases at every width and in every tier
  shrink  DRIVER CASE BUILD     print the least of a seed or file that still fails in that build
  print   SEED
DRIVER is the path of libanywarp_cpu.so, or libcuda.so.1. A BUILD is TIER:WIDTH, as in tuned:8.
Width 0 is the default width. The reference is plain:1.)";

using Words = std::vector<std::string>;

constexpr std::array kTiers{"quick", "plain", "tuned", "merged"};
constexpr Build kReference{1, "plain"};

std::vector<Build> every_build() {
  std::vector<Build> builds{kReference, {0, "quick"}, {0, "merged"}, {8, "merged"}, {1, "tuned"}};
  for (const unsigned width : {2, 4, 8, 16, 32})
    builds.insert(builds.end(), {{width, "plain"}, {width, "tuned"}});
  return builds;
}

/// Half of the turns go to the width that users run. The two periods have no common factor.
Build build_in_turn(std::uint64_t seed) {
  constexpr std::array kWidths{0U, 32U, 0U, 8U, 0U, 4U, 0U, 32U, 0U, 16U, 0U, 2U};
  constexpr std::array kUsualTiers{"plain", "tuned", "plain", "tuned", "quick"};
  // Merged launches are tuned to the first one's arguments, and then to ranges.
  constexpr std::array kIndexTiers{"merged", "tuned", "merged", "plain",
                                   "merged", "tuned", "quick"};
  // A duel may find scalar code the fastest.
  if (seed % 23 == 0) return {1, "merged"};
  return {kWidths[seed % kWidths.size()], seed >= kFirstIndexSeed
                                              ? kIndexTiers[seed % kIndexTiers.size()]
                                              : kUsualTiers[seed % kUsualTiers.size()]};
}

Build named_build(const std::string& name) {
  for (const char* tier : kTiers) {
    const std::string start = std::string(tier) + ':';
    if (name.starts_with(start))
      return {static_cast<unsigned>(std::stoul(name.substr(start.size()))), tier};
  }
  throw std::runtime_error(kUsage);
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  return (std::ostringstream() << file.rdbuf()).str();
}

Trial seeded(std::uint64_t seed, std::vector<Build> builds) {
  return {std::to_string(seed), generate(seed), std::move(builds)};
}

int report(std::size_t count, const std::function<Trial(std::size_t)>& make) {
  const std::size_t failures = run_trials(count, make);
  fmt::print(stderr, "{} of {} kernels passed\n", count - failures, count);
  return failures == 0 ? 0 : 1;
}

int record(std::uint64_t first, std::size_t count) {
  std::vector<Trial> trials;
  for (std::uint64_t seed = first; seed < first + count; ++seed)
    trials.push_back(seeded(seed, {Build{}}));
  std::erase_if(
      trials, [](const Trial& trial) { return trial.ptx.find(kCpuOnlyMark) != std::string::npos; });
  return report(trials.size(), [&](std::size_t number) { return trials[number]; });
}

int replay(const std::string& path, std::size_t count) {
  std::istringstream answers(read_file(path));
  std::vector<Trial> trials;
  while (trials.size() < count) {
    std::uint64_t seed = 0;
    std::uint64_t text = 0;
    std::uint64_t result = 0;
    if (!(answers >> std::dec >> seed >> std::hex >> text >> result))
      throw std::runtime_error(fmt::format("{} has only {} answers", path, trials.size()));
    Trial& trial = trials.emplace_back(seeded(seed, {build_in_turn(seed)}));
    if (hash_of(trial.ptx) != text)
      throw std::runtime_error("the generator has changed; record " + path + " again on a GPU");
    trial.expected = result;
  }
  return report(count, [&](std::size_t number) { return trials[number]; });
}

int run(const Words& words) {
  if (words.size() == 2 && words[0] == "print") {
    fmt::print("{}", generate(std::stoull(words[1])));
    return 0;
  }
  if (words.size() < 3) throw std::runtime_error(kUsage);
  const std::string& command = words[0];
  // No kernel comes twice, so a cache would only fill up.
  setenv("ANYWARP_CACHE_DIR", "/dev/null/none", 1);
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  load_driver(words[1]);
  if (command == "check") {
    std::vector<Trial> trials;
    for (const std::string& path : Words(words.begin() + 2, words.end()))
      trials.push_back({path, read_file(path), every_build()});
    return report(trials.size(), [&](std::size_t number) { return trials[number]; });
  }
  if (words.size() != 4) throw std::runtime_error(kUsage);
  if (command == "shrink") {
    const bool is_seed = words[2].find_first_not_of("0123456789") == std::string::npos;
    const std::string ptx = is_seed ? generate(std::stoull(words[2])) : read_file(words[2]);
    fmt::print("{}", shrink({words[2], ptx, {kReference, named_build(words[3])}}));
    return 0;
  }
  const auto number = static_cast<unsigned>(std::stoul(words[3]));
  if (command == "replay") return replay(words[2], number);
  if (command != "compare" && command != "sweep" && command != "record")
    throw std::runtime_error(kUsage);
  const std::uint64_t first = std::stoull(words[2]);
  if (command == "record") return record(first, number);
  return report(number, [&](std::size_t offset) {
    const std::uint64_t seed = first + offset;
    return seeded(
        seed, command == "sweep" ? every_build() : std::vector{kReference, build_in_turn(seed)});
  });
}

}  // namespace

}  // namespace anywarp::random

int main(int argc, char** argv) {
  try {
    return anywarp::random::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
