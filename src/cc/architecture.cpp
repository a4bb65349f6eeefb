#include "cc/architecture.h"

#include <cuda.h>

#include <algorithm>
#include <array>

#include "cc/error.h"
#include "support/os.h"

namespace anywarp::cc {
namespace {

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

std::string_view suffix_of(abi::Reach reach) {
  if (reach == abi::Reach::kAllLater) return "";
  return reach == abi::Reach::kFamily ? "f" : "a";
}

/// Null if there is none. Under `anywarp run`, the CPU device answers to its name.
void* gpu_driver() {
  std::string ignored;
  void* library = os::load_library("libcuda.so.1", ignored);
  const bool is_nvidias =
      library != nullptr && os::find_symbol(library, "anywarp_cpu_info") == nullptr;
  return is_nvidias ? library : nullptr;
}

}  // namespace

std::string Architecture::name() const { return fmt::format("sm_{}{}", number, suffix_of(reach)); }

unsigned Architecture::ptx_version() const {
  const unsigned version = std::ranges::find(kKnown, number, &Known::number)->ptx_version;
  return reach == abi::Reach::kFamily ? std::max(version, kFamilyPtxVersion) : version;
}

Architecture parse_architecture(std::string_view name) {
  for (const Known& known : kKnown) {
    for (const abi::Reach reach :
         {abi::Reach::kAllLater, abi::Reach::kFamily, abi::Reach::kExact}) {
      if (known.suffixes.find(suffix_of(reach)) == std::string_view::npos) continue;
      for (const char* prefix : {"sm", "compute", "lto"}) {
        if (name != fmt::format("{}_{}{}", prefix, known.number, suffix_of(reach))) continue;
        return {.number = std::max(known.number, kOldestArchitecture), .reach = reach};
      }
    }
  }
  throw Error("unknown GPU architecture '{}'; write one such as sm_80 or compute_80", name);
}

std::vector<Architecture> current_architectures() {
  constexpr unsigned kRenamed = 101;
  std::vector<Architecture> current;
  for (const Known& known : kKnown) {
    if (known.number >= kTuring.number && known.number != kRenamed)
      current.push_back({known.number});
  }
  return current;
}

bool has_gpu_driver() { return gpu_driver() != nullptr; }

std::vector<Architecture> architectures_of_gpus() {
  void* driver = gpu_driver();
  if (driver == nullptr) return {};
  const auto start = reinterpret_cast<decltype(&cuInit)>(os::find_symbol(driver, "cuInit"));
  const auto count_devices =
      reinterpret_cast<decltype(&cuDeviceGetCount)>(os::find_symbol(driver, "cuDeviceGetCount"));
  const auto ask = reinterpret_cast<decltype(&cuDeviceGetAttribute)>(
      os::find_symbol(driver, "cuDeviceGetAttribute"));
  int count = 0;
  if (start == nullptr || count_devices == nullptr || ask == nullptr || start(0) != CUDA_SUCCESS ||
      count_devices(&count) != CUDA_SUCCESS) {
    return {};
  }
  std::vector<Architecture> found;
  for (int device = 0; device < count; ++device) {
    int major = 0;
    int minor = 0;
    ask(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    ask(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    const unsigned number = std::max<unsigned>(major * 10 + minor, kOldestArchitecture);
    found.push_back({std::ranges::upper_bound(kKnown, number, {}, &Known::number)[-1].number});
  }
  return found;
}

}  // namespace anywarp::cc
