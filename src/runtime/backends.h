// What each kind of device offers on this machine, whichever ANYWARP_DEVICE picks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "abi/block.h"
#include "abi/cpu_info.h"

namespace anywarp::runtime {

/// Empty without NVIDIA's driver or a GPU.
std::vector<std::string> gpu_names();
/// Nothing, after a message, if the CPU device cannot start.
std::optional<abi::CpuInfo> cpu_info();
/// See abi/explanation.h.
bool explain_on_cpu(const std::string& ptx_text, const std::string& name,
                    const std::optional<abi::BlockShape>& block);
/// Where NVIDIA's toolkit may keep its libraries, each with a slash at its end.
std::vector<std::string> toolkit_library_folders();
/// Null if the runtime API uses a GPU, or will. It starts CUDA only where nothing else can tell,
/// since a program may fork after ncclGetUniqueId. Throws Failure.
void* cpu_library_in_use();
/// Whether the runtime API uses a GPU in this process.
bool uses_gpu();

}  // namespace anywarp::runtime
