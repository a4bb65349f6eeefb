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

/// Gives the input.
Address start_device() {
  constexpr int kStackLimit = 0;
  constexpr std::size_t kStackBytes = 4096;
  void* context = nullptr;
  call("cuInit", 0U);
  call("cuDevicePrimaryCtxRetain", &context, 0);
  call("cuCtxSetCurrent", context);
  call("cuCtxSetLimit", kStackLimit, kStackBytes);
  std::vector<std::uint64_t> words(kInputBytes / sizeof(std::uint64_t));
  std::uint64_t state = 0;
  for (std::uint64_t& word : words) word = next_random(state);
  Address input = 0;
  call("cuMemAlloc_v2", &input, kInputBytes);
  call("cuMemcpyHtoD_v2", input, words.data(), kInputBytes);
  return input;
}

}  // namespace

void load_driver(const std::string& library) {
  driver = dlopen(library.c_str(), RTLD_NOW);
  if (driver == nullptr) throw std::runtime_error(dlerror());
}

std::uint64_t hash_of(const std::string& bytes) { return XXH64(bytes.data(), bytes.size(), 0); }

std::uint64_t run_case(const std::string& ptx, unsigned width) {
  static Address input = start_device();
  std::string word;
  unsigned blocks = 0;
  std::array<unsigned, 3> block{};
  std::size_t bytes = 0;
  if (!(std::istringstream(ptx) >> word >> word >> blocks >> block[0] >> block[1] >> block[2] >>
        bytes))
    throw std::runtime_error("the case does not start with its launch");

  setenv("ANYWARP_WIDTH", width == 0 ? "" : std::to_string(width).c_str(), 1);
  void* module = nullptr;
  void* kernel = nullptr;
  // NVIDIA's optimiser miscompiles some loops that count down, and crashes on some recursion.
  int option = kJitOptimizationLevel;
  void* level = nullptr;
  call("cuModuleLoadDataEx", &module, ptx.c_str(), 1U, &option, &level);
  call("cuModuleGetFunction", &kernel, module, kKernel);
  std::string result(bytes, '\0');
  Address output = 0;
  std::uint32_t zero = 0;
  call("cuMemAlloc_v2", &output, bytes);
  call("cuMemcpyHtoD_v2", output, result.data(), bytes);
  std::array<void*, 3> parameters{&input, &output, &zero};
  void* const none = nullptr;
  call("cuLaunchKernel", kernel, blocks, 1U, 1U, block[0], block[1], block[2], 0U, none,
       parameters.data(), none);
  call("cuCtxSynchronize");
  call("cuMemcpyDtoH_v2", result.data(), output, bytes);
  call("cuMemFree_v2", output);
  call("cuModuleUnload", module);
  return hash_of(result);
}

}  // namespace anywarp::random
