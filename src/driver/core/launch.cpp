// Launching a kernel: checking its shape, gathering its arguments, and submitting its grid.
#include <algorithm>
#include <cstring>

#include "cpu/observer.h"
#include "cpu/schedule/grid.h"
#include "driver/core/module.h"
#include "driver/graph/capture.h"
#include "driver/graph/graph.h"
#include "support/os.h"

namespace anywarp::driver {
namespace {

void gather(std::span<std::byte> parameters, const ptx::KernelLayout& layout, void** arguments) {
  for (std::size_t i = 0; i < layout.parameters.size(); ++i) {
    require(arguments != nullptr && arguments[i] != nullptr);
    const auto [offset, size] = layout.parameters[i];
    std::memcpy(parameters.data() + offset, arguments[i], size);
  }
}

/// `extra` is a list of keys and values that names a buffer with the parameters already in place.
void copy_packed(std::span<std::byte> parameters, void** extra) {
  const std::byte* buffer = nullptr;
  std::size_t bytes = 0;
  for (; *extra != CU_LAUNCH_PARAM_END; extra += 2) {
    if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer = static_cast<const std::byte*>(extra[1]);
    } else {
      require(*extra == CU_LAUNCH_PARAM_BUFFER_SIZE);
      bytes = out(static_cast<std::size_t*>(extra[1]));
    }
  }
  require(parameters.empty() || (buffer != nullptr && bytes >= parameters.size()));
  std::copy_n(buffer, parameters.size(), parameters.begin());
}

/// The other attributes are hints, and only checked.
bool is_cooperative(const CUlaunchConfig& config) {
  require(config.numAttrs == 0 || config.attrs != nullptr);
  bool cooperative = false;
  for (const auto& [id, value] : std::span(config.attrs, config.numAttrs)) {
    if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) {
      cooperative = value.cooperative != 0;
    } else if (id == CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW) {
      check_window(value.accessPolicyWindow);
    } else {
      require(id == CU_LAUNCH_ATTRIBUTE_IGNORE || id == CU_LAUNCH_ATTRIBUTE_PRIORITY ||
              id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
    }
  }
  return cooperative;
}

void launch(Context& context, const CUlaunchConfig& config, CUfunction handle, void** arguments,
            void** extra) {
  const std::shared_ptr<cpu::Function> function = context.function(handle);
  const cpu::LaunchShape shape{{config.gridDimX, config.gridDimY, config.gridDimZ},
                               {config.blockDimX, config.blockDimY, config.blockDimZ},
                               config.sharedMemBytes,
                               is_cooperative(config)};
  check_launch(context, *function, shape);
  const StreamPtr stream = context.find_stream(config.hStream);
  require(&stream->context == &context, CUDA_ERROR_INVALID_HANDLE);
  if (is_captured(*stream)) {
    CUgraphNodeParams node{.type = CU_GRAPH_NODE_TYPE_KERNEL};
    node.kernel = {handle,           config.gridDimX,
                   config.gridDimY,  config.gridDimZ,
                   config.blockDimX, config.blockDimY,
                   config.blockDimZ, config.sharedMemBytes,
                   arguments,        extra,
                   nullptr,          nullptr};
    capture_node(*stream, node, &config);
    return;
  }
  std::vector<std::byte> parameters(function->layout().parameter_bytes);
  gather_arguments(parameters, *function, arguments, extra);
  std::shared_ptr<cpu::Grid> grid = cpu::Grid::create(*function, shape, parameters);
  os::watch_faults();
  const cpu::TaskPtr task = cpu::make_task(std::move(grid));
  context.scheduler.submit(stream, task);
  wait_if_launches_block(context, task);
}

}  // namespace

void check_launch(Context& context, const cpu::Function& function, const cpu::LaunchShape& shape) {
  if (const auto reason = cpu::reason_to_refuse(function, shape)) {
    if (cpu::observer != nullptr) cpu::observer->refuse(function, *reason);
    throw cpu::Error(CUDA_ERROR_INVALID_VALUE);
  }
  if (!shape.is_cooperative) return;
  const std::uint64_t resident =
      function.resident_blocks(shape.block.threads(), shape.dynamic_shared_bytes);
  require(shape.blocks() <= resident * context.device.multiprocessors(),
          CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
}

void wait_if_launches_block(Context& context, const cpu::TaskPtr& launch) {
  if (!context.device.machine().launches_block) return;
  context.scheduler.wait(launch);
  context.report();
}

void gather_arguments(std::span<std::byte> parameters, const cpu::Function& function,
                      void** arguments, void** extra) {
  require(arguments == nullptr || extra == nullptr);
  if (extra != nullptr) {
    copy_packed(parameters, extra);
  } else {
    gather(parameters, function.layout(), arguments);
  }
}

extern "C" {

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments,
                          void** extra) {
  return with_context(
      [&](Context& context) { launch(context, out(config), function, arguments, extra); });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void** extra) {
  const CUlaunchConfig config{grid_x,  grid_y,       grid_z, block_x, block_y,
                              block_z, shared_bytes, stream, nullptr, 0};
  return cuLaunchKernelEx(&config, function, arguments, extra);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                   unsigned grid_z, unsigned block_x, unsigned block_y,
                                   unsigned block_z, unsigned shared_bytes, CUstream stream,
                                   void** arguments) {
  CUlaunchAttribute cooperative{CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {.cooperative = 1}};
  const CUlaunchConfig config{grid_x,  grid_y,       grid_z, block_x,      block_y,
                              block_z, shared_bytes, stream, &cooperative, 1};
  return cuLaunchKernelEx(&config, function, arguments, nullptr);
}

}  // extern "C"
}  // namespace anywarp::driver
