// Chooses the driver by ANYWARP_DEVICE, and loads it.
#include "runtime/driver_table.h"

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "abi/explanation.h"
#include "runtime/backends.h"
#include "runtime/checked.h"
#include "runtime/registry.h"
#include "support/os.h"

// See anywarp/linkage.h.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak, gnu::visibility("hidden")]] const char* __anywarp_linkage_header;
// The same in objects from anywarp 0.1.
extern "C" [[gnu::weak, gnu::visibility("hidden")]] const char* __anywarp_header;
extern "C" [[gnu::visibility("default")]] const char __cuda_source_needs_anywarp_runtime = 0;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace anywarp::runtime {
namespace {

constexpr const char* kGpuLibrary = "libcuda.so.1";
constexpr const char* kCpuLibrary = "libanywarp_cpu.so";
/// The first that reads the PTX which anywarp-cc writes.
constexpr int kOldestDriver = 12000;

std::atomic<bool> forked = false;

thread_local const char* last_missing = nullptr;

/// Stands for a function that an older driver lacks. `Name` is the type of a lambda that names it.
template <class Name, class... Arguments>
CUresult missing(Arguments... /*arguments*/) {
  last_missing = Name()();
  return CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER;
}

template <class Name, class... Arguments>
void find(void* library, Name name, CUresult (*&function)(Arguments...)) {
  void* symbol = os::find_symbol(library, name());
  function = symbol != nullptr ? reinterpret_cast<CUresult (*)(Arguments...)>(symbol)
                               : missing<Name, Arguments...>;
}

struct Attempt {
  Driver driver;
  cudaError_t error = cudaSuccess;
};

/// On the loader's search path, or else in the installation that the program was built with.
void* load_cpu_library(std::string& reason) {
  void* library = os::load_library(kCpuLibrary, reason);
  const char* const* recorded =
      &__anywarp_linkage_header != nullptr ? &__anywarp_linkage_header : &__anywarp_header;
  if (library != nullptr || recorded == nullptr) return library;
  const std::string header = *recorded;
  if (!header.starts_with('/')) return nullptr;
  const std::string path = header.substr(0, header.rfind('/')) + "/../../../" + kCpuLibrary;
  return os::load_library(path.c_str(), reason);
}

/// On failure, `reason` says why.
Attempt open(const char* name, std::string& reason) {
  void* library = name == kCpuLibrary ? load_cpu_library(reason) : os::load_library(name, reason);
  if (library == nullptr) return {.error = cudaErrorInsufficientDriver};
  Driver table;
// The second macro lets cuda.h add the revision to the name first.
#define ANYWARP_TEXT(name) #name
#define ANYWARP_FUNCTION(name) find(library, [] { return ANYWARP_TEXT(name); }, table.name);
#include "abi/driver_functions.inc"
#undef ANYWARP_TEXT

  int version = 0;
  CUresult result = table.cuInit(0);
  if (result == CUDA_SUCCESS) result = table.cuDriverGetVersion(&version);
  if (result == CUDA_SUCCESS) result = table.cuDeviceGetCount(&table.device_count);
  if (result == CUDA_SUCCESS && table.device_count == 0) result = CUDA_ERROR_NO_DEVICE;
  if (result != CUDA_SUCCESS) {
    const char* description = nullptr;
    table.cuGetErrorString(result, &description);
    reason = std::string(name) + ": " + (description != nullptr ? description : "unknown error");
    return {.error = to_runtime(result)};
  }
  if (version < kOldestDriver) {
    reason = "the driver is older than CUDA 12.0";
    return {.error = cudaErrorInsufficientDriver};
  }
  table.is_gpu = os::find_symbol(library, "anywarp_cpu_info") == nullptr;
  if (!table.is_gpu) connect_to_checker(library);
  return {table};
}

bool can_run_program(const Driver& gpu) {
  for (int device = 0; device < gpu.device_count; ++device) {
    if (registry().has_use_for_gpu(architecture_of(gpu, device))) return true;
  }
  return false;
}

/// The CPU device, if it starts.
Attempt instead_of(const Attempt& gpu) {
  std::string reason;
  const Attempt cpu = open(kCpuLibrary, reason);
  if (cpu.error != cudaSuccess) return gpu;
  const std::string name = "sm_" + std::to_string(architecture_of(gpu.driver, 0));
  complain("running on the CPU, since the program has no code for this GPU, which is " + name +
           "; to use it, rebuild with -arch=" + name);
  return cpu;
}

std::string wanted_device() {
  const char* setting = std::getenv("ANYWARP_DEVICE");
  return setting != nullptr && *setting != '\0' ? setting : "auto";
}

Attempt choose() {
  os::on_fork_in_child([] { forked = true; });
  const std::string wanted = wanted_device();
  if (wanted != "auto" && wanted != "cpu" && wanted != "gpu") {
    complain("ANYWARP_DEVICE is '" + wanted + "'; it must be auto, cpu or gpu");
    return {.error = cudaErrorInitializationError};
  }

  std::string reason;
  if (wanted != "cpu") {
    const Attempt gpu = open(kGpuLibrary, reason);
    if (gpu.error == cudaSuccess && gpu.driver.is_gpu) {
      return wanted == "gpu" || can_run_program(gpu.driver) ? gpu : instead_of(gpu);
    }
    if (gpu.error == cudaSuccess) reason = std::string(kGpuLibrary) + " is anywarp's own";
    if (wanted == "gpu") {
      complain("ANYWARP_DEVICE is gpu, but no GPU can be used: " + reason);
      return {.error = cudaErrorNoDevice};
    }
  }
  const Attempt cpu = open(kCpuLibrary, reason);
  if (cpu.error != cudaSuccess) complain("the CPU device cannot start: " + reason);
  if (cpu.error == cudaErrorInsufficientDriver) {
    complain("install anywarp on this machine, and put its lib folder on LD_LIBRARY_PATH");
  }
  return cpu;
}

/// Null after a message.
template <class Function>
Function* cpu_function(const char* name) {
  std::string reason = std::string(kCpuLibrary) + " lacks " + name;
  void* library = load_cpu_library(reason);
  void* function = library != nullptr ? os::find_symbol(library, name) : nullptr;
  if (function == nullptr) complain("the CPU device cannot start: " + reason);
  return reinterpret_cast<Function*>(function);
}

}  // namespace

void complain(const std::string& message) {
  std::fprintf(stderr, "anywarp: %s\n", message.c_str());
}

unsigned architecture_of(const Driver& cu, int device) {
  int major = 0;
  int minor = 0;
  check(cu.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  check(cu.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
  return major * 10 + minor;
}

const char* last_missing_function() { return last_missing; }

bool is_forked_child() { return forked; }

const Driver& driver() {
  if (forked) {
    static std::atomic_flag told;
    if (!told.test_and_set()) {
      complain(
          "CUDA cannot be used in a child that was forked after CUDA had started; "
          "fork before the first CUDA call, or exec");
    }
    throw Failure{cudaErrorInitializationError};
  }
  static const Attempt chosen = choose();
  require(chosen.error == cudaSuccess, chosen.error);
  return chosen.driver;
}

std::vector<std::string> gpu_names() {
  std::string reason;
  const Driver gpu = open(kGpuLibrary, reason).driver;
  std::vector<std::string> names;
  for (int device = 0; gpu.is_gpu && device < gpu.device_count; ++device) {
    std::array<char, 256> name{};
    gpu.cuDeviceGetName(name.data(), name.size(), device);
    names.emplace_back(name.data());
  }
  return names;
}

std::optional<abi::CpuInfo> cpu_info() {
  auto* describe = cpu_function<decltype(anywarp_cpu_info)>("anywarp_cpu_info");
  abi::CpuInfo info{};
  return describe != nullptr && describe(&info) ? std::optional(info) : std::nullopt;
}

bool explain_on_cpu(const std::string& ptx_text, const std::string& name,
                    const std::optional<abi::BlockShape>& block) {
  auto* explain = cpu_function<decltype(anywarp_cpu_explain)>("anywarp_cpu_explain");
  return explain != nullptr && explain(ptx_text.c_str(), name.c_str(), block ? &*block : nullptr);
}

std::vector<std::string> toolkit_library_folders() {
  std::vector<std::string> toolkits;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const char* folder = std::getenv(variable)) toolkits.emplace_back(folder);
  }
  toolkits.insert(toolkits.end(), {"/usr/local/cuda", "/opt/cuda", "/usr"});
  std::vector<std::string> folders;
  for (const std::string& toolkit : toolkits) {
    for (const char* folder : {"/lib64/", "/lib/", "/lib/x86_64-linux-gnu/"})
      folders.push_back(toolkit + folder);
  }
  return folders;
}

void* cpu_library_in_use() {
  const std::string wanted = wanted_device();
  std::string reason;
  void* gpu = wanted == "cpu" ? nullptr : os::load_library(kGpuLibrary, reason);
  const bool may_have_gpu = gpu != nullptr && os::find_symbol(gpu, "anywarp_cpu_info") == nullptr;
  if (!forked && may_have_gpu && wanted == "gpu") return nullptr;
  if (!forked && !may_have_gpu && (wanted == "cpu" || wanted == "auto")) {
    if (void* cpu = load_cpu_library(reason)) return cpu;
  }
  return driver().is_gpu ? nullptr : load_cpu_library(reason);
}

bool uses_gpu() {
  try {
    return driver().is_gpu;
  } catch (const Failure&) {
    return false;
  }
}

}  // namespace anywarp::runtime
