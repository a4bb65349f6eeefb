// Numba, which compiles through libNVVM and links through the driver or nvJitLink.
#pragma once

#include <string_view>

#include "producers/mangled_name.h"
#include "ptx/link.h"

namespace anywarp::producers::numba {

/// Numba mangles a function's Python module as its namespaces, so this holds for the functions of
/// its own package, wherever that is installed.
inline bool owns(std::string_view function) {
  const std::vector<std::string_view> names = leading_names(function);
  return names.size() > 1 && names.front() == "numba";
}

/// Whether the program calls the grid barrier, which Numba expects from NVIDIA's device runtime.
bool needs_device_runtime(const ptx::Linked& program);
/// PTX that defines it.
std::string_view device_runtime();

}  // namespace anywarp::producers::numba
