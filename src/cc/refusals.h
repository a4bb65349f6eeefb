// Reports what NVIDIA's assembler would refuse, as errors where nvcc would run it.
#pragma once

#include <string>
#include <string_view>

#include "cc/options.h"

namespace anywarp::cc {

struct AssemblerInput {
  const Image& image;
  std::string_view ptx;  ///< with its final header
  std::string_view source;
  std::string_view interface = {};  ///< if there is one, it has the places of variables
};

/// Empty if the assembler takes the PTX. If `is_assembled`, these are errors. Otherwise nvcc would
/// leave the PTX to a GPU's driver, and they are warnings.
std::string describe_refusals(const Options& options, const AssemblerInput& input,
                              bool is_assembled);

}  // namespace anywarp::cc
