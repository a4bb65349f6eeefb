// GPU architectures, by their names in nvcc's flags.
#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

#include "abi/bundle.h"
#include "abi/device_model.h"

namespace anywarp::cc {

struct Architecture {
  unsigned number = 80;  ///< as in sm_80
  abi::Reach reach = abi::Reach::kAllLater;

  [[nodiscard]] std::string name() const;
  /// The oldest PTX ISA version that has it, times ten.
  [[nodiscard]] unsigned ptx_version() const;
  auto operator<=>(const Architecture&) const = default;
};

constexpr Architecture kCpuArchitecture{.number = abi::kDefaultDeviceModel.architecture};
/// The oldest that CUDA 13 serves.
constexpr Architecture kTuring{.number = 75};

/// Reads sm_NN, compute_NN or lto_NN.
Architecture parse_architecture(std::string_view name);

/// Those of CUDA 13.0, in ascending order.
std::vector<Architecture> current_architectures();

/// Whether NVIDIA's driver is installed. It does not start the driver, which is slow.
bool has_gpu_driver();
/// For each of this machine's GPUs, the newest architecture that it runs.
std::vector<Architecture> architectures_of_gpus();

}  // namespace anywarp::cc
