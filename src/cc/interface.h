// Compares what the host's pass and the device's believe about the symbols that they share. Each
// parses the source anew, with other macros, and a launch goes by nothing but a kernel's name and
// the bytes of its arguments. So a disagreement would run the wrong code, or on the wrong data.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cc/device_passes.h"

namespace anywarp::cc {

/// Whether the symbols that both have are the same in both.
bool agree(const CompiledImage& one, const CompiledImage& other);

/// Where the source defines a symbol, or empty if `interface` does not have it.
std::string_view place_of(std::string_view symbol, std::string_view interface);

/// An error message for each disagreement. `host` is a file as in abi/interface_file.h.
std::string describe_disagreements(std::string_view host, const std::vector<CompiledImage>& images);

}  // namespace anywarp::cc
