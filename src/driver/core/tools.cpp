#include "driver/core/tools.h"

#include <fmt/format.h>

#include <cstdlib>

#include "abi/host_watch.h"
#include "abi/tool_request.h"
#include "check/checker.h"
#include "cpu/error.h"
#include "cpu/observed.h"
#include "profile/profiler.h"

namespace anywarp::driver {
namespace {

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

[[gnu::destructor]] void end_tool() {
  if (cpu::observer != nullptr) cpu::observer->process_ends();
}

}  // namespace

void start_requested_tool() {
  const std::string tool = setting(abi::kToolVariable);
  if (tool.empty()) return;
  const std::string folder = setting(abi::kToolFolderVariable);
  try {
    if (tool == "check") {
      cpu::observer = &check::make_checker(
          folder, std::strtoul(setting(abi::kToolSeedVariable).c_str(), nullptr, 10));
    } else if (tool == "profile") {
      cpu::observer = &profile::make_profiler(folder);
    } else {
      throw std::invalid_argument("there is no such tool");
    }
  } catch (const std::bad_alloc&) {
    throw cpu::Error(
        CUDA_ERROR_OUT_OF_MEMORY,
        fmt::format(
            "{} needs 16 TiB of address space; lift `ulimit -v`, and let the system overcommit",
            tool));
  } catch (const std::exception& error) {
    throw cpu::Error(CUDA_ERROR_NOT_INITIALIZED,
                     fmt::format("cannot start {}: {}", tool, error.what()));
  }
  // A child has its parent's allocations, and must not report them again.
  os::on_fork_in_child([] { cpu::observer = nullptr; });
}

}  // namespace anywarp::driver

const anywarp::abi::HostWatch* anywarp_cpu_host_watch() {
  using anywarp::cpu::observer;
  return observer != nullptr ? observer->host_watch() : nullptr;
}
