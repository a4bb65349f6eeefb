// anywarp info: the devices, the cache and the versions.
#include "cli/info.h"

#include <cuda_runtime_api.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cc/installation.h"
#include "cc/toolkit.h"
#include "runtime/backends.h"
#include "support/disk_cache.h"

namespace anywarp::cli {
namespace {

constexpr unsigned kMebibyteShift = 20;

void row(std::string_view label, std::string_view text) { fmt::print("{:<10}{}\n", label, text); }

bool show_device_in_use() {
  cudaDeviceProp device{};
  if (const cudaError_t error = cudaGetDeviceProperties(&device, 0); error != cudaSuccess) {
    row("Device", fmt::format("none: {}", cudaGetErrorString(error)));
    return false;
  }
  int count = 0;
  cudaGetDeviceCount(&count);
  row("Device", fmt::format("{}, compute capability {}.{}, {} multiprocessors, {} MiB",
                            runtime::uses_gpu() ? "GPU" : "CPU", device.major, device.minor,
                            device.multiProcessorCount, device.totalGlobalMem >> kMebibyteShift));
  row("Devices", fmt::format("{}", count));
  return true;
}

void show_guards(const abi::CpuInfo& cpu) {
  if (cpu.guards_against_host && cpu.guards_against_peers && cpu.guards_against_overruns)
    row("Guards", "all");
  if (!cpu.guards_against_host)
    row("Unguarded", "the host's use of device memory: the system has no protection keys");
  if (!cpu.guards_against_peers)
    row("Unguarded", "a kernel's use of another device's memory: too few protection keys");
  if (!cpu.guards_against_overruns)
    row("Unguarded", "overruns into the host's memory: the address space is limited");
}

}  // namespace

int info() {
  row("anywarp", ANYWARP_VERSION);
  row("CUDA", fmt::format("{}.{}", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10));
  row("Clang", cc::llvm_tool("clang"));
  row("Toolkit", cc::toolkit_path());
  const bool has_device = show_device_in_use();

  const std::vector<std::string> gpus = runtime::gpu_names();
  row("GPUs", gpus.empty() ? "none" : fmt::format("{}", fmt::join(gpus, ", ")));
  if (const std::optional<abi::CpuInfo> cpu = runtime::cpu_info()) {
    row("CPU", cpu->cpu);
    row("SIMD", fmt::format("{} lanes of 32 bits", cpu->simd_lanes));
    row("Threads", fmt::format("{}", cpu->threads));
    row("LLVM", cpu->llvm_version);
    show_guards(*cpu);
  }

  const std::string cache = support::cache_folder();
  row("Cache", cache.empty() ? "none: set ANYWARP_CACHE_DIR"
                             : fmt::format("{} ({} of {} MiB)", cache,
                                           support::cache_bytes() >> kMebibyteShift,
                                           support::kCacheLimitBytes >> kMebibyteShift));
  return has_device ? 0 : 1;
}

}  // namespace anywarp::cli
