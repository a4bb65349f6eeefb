// GPU architectures, and which of them a program gets PTX for.
#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

namespace anywarp::cc {

struct Architecture {
  unsigned number = 80;  ///< as in sm_80
  std::string suffix;    ///< "a" or "f", for features that later GPUs may lack

  [[nodiscard]] std::string name() const;
  /// The PTX ISA version to write, times ten.
  [[nodiscard]] unsigned ptx_version() const;
  auto operator<=>(const Architecture&) const = default;
};

/// Reads sm_NN, compute_NN, lto_NN, native, all or all-major.
Architecture parse_architecture(std::string_view name);

/// Those of CUDA 13.0, one to a line, each as its number after `prefix`.
std::string architecture_names(std::string_view prefix);

/// The highest one asked for, then the CPU device's if it cannot run that one.
std::vector<Architecture> embedded_architectures(const std::vector<Architecture>& requested);

/// For a file that holds one PTX: the highest that the CPU device runs, or else the lowest.
Architecture image_architecture(const std::vector<Architecture>& requested);

}  // namespace anywarp::cc
