#include "device.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "generator.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace anywarp::random {

namespace {

using Address = std::uint64_t;

constexpr int kJitOptimizationLevel = 7;

void* driver = nullptr;

template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, name));
  if (function == nullptr) throw std::runtime_error(fmt::format("the driver has no {}", name));
  if (const int error = function(arguments...))
    throw std::runtime_error(fmt::format("{} gave error {}", name, error));
}

const std::string& input_bytes() {
  static const std::string bytes = [] {
    std::vector<std::uint64_t> words(kInputBytes / sizeof(std::uint64_t));
    std::uint64_t state = 0;
    for (std::uint64_t& word : words) word = next_random(state);
    return std::string(reinterpret_cast<const char*>(words.data()), kInputBytes);
  }();
  return bytes;
}

/// Gives the input.
Address start_device() {
  constexpr int kStackLimit = 0;
  constexpr std::size_t kStackBytes = 4096;
  void* context = nullptr;
  call("cuInit", 0U);
  call("cuDevicePrimaryCtxRetain", &context, 0);
  call("cuCtxSetCurrent", context);
  call("cuCtxSetLimit", kStackLimit, kStackBytes);
  Address input = 0;
  call("cuMemAlloc_v2", &input, kInputBytes);
  call("cuMemcpyHtoD_v2", input, input_bytes().data(), kInputBytes);
  return input;
}

struct Launch {
  std::array<unsigned, 3> grid{1, 1, 1};
  std::vector<std::string> arguments;
};

/// What a case's first lines say.
struct Heading {
  std::array<unsigned, 3> block{};
  std::string output;
  std::vector<Launch> launches;
};

Heading read_heading(const std::string& ptx) {
  Heading heading;
  std::istringstream lines(ptx);
  std::string word;
  lines >> word >> word;
  const bool has_one_launch = word == "launch";
  if (has_one_launch)
    lines >>
        heading.launches.emplace_back(Launch{.arguments = {"input+0", "output+0", "0"}}).grid[0];
  std::size_t bytes = 0;
  if (!(lines >> heading.block[0] >> heading.block[1] >> heading.block[2] >> bytes))
    throw std::runtime_error("the case does not start with its launch");
  while (!has_one_launch && heading.output.size() < bytes) heading.output += input_bytes();
  heading.output.resize(bytes);
  for (std::string line; std::getline(lines >> std::ws, line) && line.starts_with("// grid ");) {
    Launch& launch = heading.launches.emplace_back();
    std::istringstream words(line);
    words >> word >> word >> launch.grid[0] >> launch.grid[1] >> launch.grid[2];
    while (words >> word) launch.arguments.push_back(word);
  }
  if (heading.launches.empty()) throw std::runtime_error("the case has no grid");
  return heading;
}

std::uint64_t value_of(const std::string& argument, Address input, Address output) {
  const std::size_t sign = argument.find_first_not_of("inputoutput");
  const Address start = sign == 0 ? 0 : argument.starts_with("input") ? input : output;
  return start + std::stoll(argument.substr(sign));
}

}  // namespace

void load_driver(const std::string& library) {
  driver = dlopen(library.c_str(), RTLD_NOW);
  if (driver == nullptr) throw std::runtime_error(dlerror());
}

std::uint64_t hash_of(const std::string& bytes) { return XXH64(bytes.data(), bytes.size(), 0); }

std::uint64_t run_case(const std::string& ptx, Build build) {
  static Address input = start_device();
  const auto [block, first_output, launches] = read_heading(ptx);
  setenv("ANYWARP_WIDTH", build.width == 0 ? "" : std::to_string(build.width).c_str(), 1);
  setenv("ANYWARP_TIER", build.tier, 1);
  void* module = nullptr;
  void* kernel = nullptr;
  // NVIDIA's optimiser miscompiles some loops that count down, and crashes on some recursion.
  int option = kJitOptimizationLevel;
  void* level = nullptr;
  call("cuModuleLoadDataEx", &module, ptx.c_str(), 1U, &option, &level);
  call("cuModuleGetFunction", &kernel, module, kKernel);
  const std::size_t bytes = first_output.size();
  Address output = 0;
  call("cuMemAlloc_v2", &output, bytes);
  call("cuMemcpyHtoD_v2", output, first_output.data(), bytes);
  std::string result;
  for (const auto& [grid, arguments] : launches) {
    std::vector<std::uint64_t> values;
    std::vector<void*> parameters;
    values.reserve(arguments.size());
    parameters.reserve(arguments.size());
    for (const std::string& argument : arguments)
      parameters.push_back(&values.emplace_back(value_of(argument, input, output)));
    void* const none = nullptr;
    call("cuLaunchKernel", kernel, grid[0], grid[1], grid[2], block[0], block[1], block[2], 0U,
         none, parameters.data(), none);
    call("cuCtxSynchronize");
    result.resize(result.size() + bytes);
    call("cuMemcpyDtoH_v2", &result[result.size() - bytes], output, bytes);
  }
  call("cuMemFree_v2", output);
  call("cuModuleUnload", module);
  return hash_of(result);
}

}  // namespace anywarp::random
